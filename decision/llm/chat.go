package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// complete makes the call through the API that the server takes.
func (x *exchange) complete(ctx context.Context, req *Request, reply *Reply) error {
	x.chatted, x.outputMax, x.bytesMax = true, x.client.opts.MaxTokens, bodyBytesMax
	send := x.chat
	if x.dialect.responses {
		send = x.respond
	}
	if err := send(ctx, req, x.plan(req), reply); err != nil {
		return err
	}
	reply.Model, reply.Adaptations = x.server.Model, x.adaptations(req)
	reply.IgnoresEffort = x.server.ignoresEffort || x.dialect.noEffort
	return nil
}

// plan settles which parts of the request are sent, and returns its messages as the server takes them.
func (x *exchange) plan(req *Request) []Message {
	d, messages := x.dialect, req.Messages
	x.midTask = slices.ContainsFunc(messages, func(m Message) bool { return len(m.Calls) > 0 })
	// The last step keeps its tools, since the history refers to them.
	x.usedTools = len(req.Tools) > 0 && !d.noTools && !x.toolless && (!req.Final || !d.noToolChoice)
	x.usedToolChoice = x.usedTools && req.Final
	if !d.noEffort {
		x.effort = x.client.opts.Effort
		if x.usedTools && d.toolsUnreasoned {
			x.effort = openai.ReasoningEffortNone
		}
	}
	x.usedEffort, x.unreasoned = x.effort != "", x.effort == openai.ReasoningEffortNone
	x.usedTemperature = x.server.sendsTemperature && !d.noTemperature && (x.unreasoned || !d.noTemperatureReasoning)
	// Where a format may silence the tools, it waits until an answer is due: at the last step, or
	// when one has to be repaired.
	last := len(messages) - 1
	repairing := last > 0 && messages[last].Role == User && messages[last-1].Role == Assistant
	besideTools := !d.noFormatWithTools && (x.server.formatWithTools || req.Final || repairing)
	x.usedFormat = req.Schema != nil && d.format != formatNone && (!x.usedTools || besideTools)
	if !x.usedTools {
		messages = withoutCalls(messages)
	}
	if d.noSystem {
		messages = withoutSystem(messages)
	}
	return messages
}

func (x *exchange) chat(ctx context.Context, req *Request, messages []Message, reply *Reply) error {
	resp, err := x.api().CreateChatCompletion(ctx, x.chatRequest(req, messages))
	if err != nil {
		return err
	}
	if len(resp.Choices) == 0 {
		return x.unreadable()
	}
	choice, mask := resp.Choices[0], x.server.replySecrets.String
	finish := strings.ToLower(string(choice.FinishReason))
	if slices.Contains([]string{"error", "insufficient_system_resource", "aborted"}, finish) {
		return &fault{text: "the server gave up on the reply: " + finish, transient: true}
	}
	for _, part := range choice.Message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			choice.Message.Content += part.Text
		}
	}
	reply.Finish, reply.Refusal = mask(finish), mask(choice.Message.Refusal)
	reply.Message = Message{
		Role: Assistant, Content: mask(choice.Message.Content), Thinking: mask(choice.Message.ReasoningContent),
	}
	if details := gjson.GetBytes(x.body, "choices.0.message.reasoning_details"); details.IsArray() {
		reply.Message.ThinkingDetails = x.server.replySecrets.JSON([]byte(details.Raw))
	}
	if len(choice.Message.ToolCalls) > 0 {
		reply.Message.Calls = x.toolCalls(choice.Message.ToolCalls)
	}
	return nil
}

// toolCalls reads the calls, with the signatures that go-openai drops.
func (x *exchange) toolCalls(wire []openai.ToolCall) []ToolCall {
	raw := gjson.GetBytes(x.body, "choices.0.message.tool_calls").Array()
	calls, mask := make([]ToolCall, len(wire)), x.server.replySecrets.String
	for i, c := range wire {
		calls[i] = ToolCall{ID: mask(c.ID), Name: mask(c.Function.Name), Arguments: mask(c.Function.Arguments)}
		if len(raw) == len(wire) && raw[i].Get("extra_content").Exists() {
			calls[i].Extra = json.RawMessage(raw[i].Get("extra_content").Raw)
		}
	}
	return calls
}

func (x *exchange) chatRequest(req *Request, messages []Message) openai.ChatCompletionRequest {
	d := x.dialect
	wire := openai.ChatCompletionRequest{
		Model: x.server.Model, Messages: wireMessages(messages), ReasoningEffort: x.effort,
	}
	if d.completionTokens {
		wire.MaxCompletionTokens = x.outputMax
	} else {
		wire.MaxTokens = x.outputMax //nolint:staticcheck // Ollama silently ignores its successor
	}
	if x.usedTools {
		for _, t := range req.Tools {
			wire.Tools = append(wire.Tools, openai.Tool{Type: openai.ToolTypeFunction,
				Function: &openai.FunctionDefinition{
					Name: t.Name, Description: t.Description, Parameters: t.Parameters,
				}})
		}
	}
	if x.usedToolChoice {
		wire.ToolChoice = "none"
	}
	if x.usedFormat {
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatType(formats[d.format]),
		}
		if d.format != formatObject {
			wire.ResponseFormat.JSONSchema = &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply",
				Schema: req.Schema, Strict: true}
		}
	}
	x.amend = func(body []byte) ([]byte, error) {
		if x.usedTemperature { // go-openai leaves out a temperature of 0
			body = append(fmt.Appendf(nil, `{"temperature":%g,`, x.client.opts.Temperature), body[1:]...)
		}
		return withThinking(body, messages, x.usedTools && d.thinkingAlways)
	}
	return wire
}

// wireContent is the content as it is sent: servers refuse a message that has nothing at all.
func (m *Message) wireContent() string {
	if strings.TrimSpace(m.Content) == "" && len(m.Calls) == 0 {
		return "(empty)"
	}
	return m.Content
}

// wireArguments are the arguments as they are sent back: servers refuse a history that they cannot parse.
func (c *ToolCall) wireArguments() string {
	if !json.Valid([]byte(c.Arguments)) {
		return "{}"
	}
	return c.Arguments
}

func wireMessages(messages []Message) []openai.ChatCompletionMessage {
	wire := make([]openai.ChatCompletionMessage, len(messages))
	for i, m := range messages {
		wire[i] = openai.ChatCompletionMessage{
			Role: m.Role, Content: m.wireContent(), ToolCallID: m.CallID, ReasoningContent: m.Thinking,
		}
		for _, c := range m.Calls {
			wire[i].ToolCalls = append(wire[i].ToolCalls, openai.ToolCall{ID: c.ID, Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: c.Name, Arguments: c.wireArguments()}})
		}
	}
	return wire
}

// withoutCalls retells tool calls and their results as plain turns, for a
// server that takes no tools.
func withoutCalls(messages []Message) []Message {
	var retold []Message
	for _, m := range messages {
		for _, c := range m.Calls {
			m.Content += fmt.Sprintf("\n(I called %s with %s.)", c.Name, c.Arguments)
		}
		if m.Role == ToolRole {
			m.Role, m.Content = User, "Result: "+m.Content
		}
		retold = joined(retold, Message{Role: m.Role, Content: m.Content})
	}
	return retold
}

func withoutSystem(messages []Message) []Message {
	var retold []Message
	for _, m := range messages {
		if m.Role == System {
			m.Role = User
		}
		retold = joined(retold, m)
	}
	return retold
}

// joined appends a message. Two in a row from the user become one, since some
// chat templates insist on turns that alternate.
func joined(messages []Message, m Message) []Message {
	if last := len(messages) - 1; last >= 0 && m.Role == User && messages[last].Role == User {
		messages[last].Content += "\n\n" + m.Content
		return messages
	}
	return append(messages, m)
}

// withThinking puts back into an encoded request what servers demand of a model's earlier
// turns. With always, one that had no thinking gets some.
func withThinking(body []byte, messages []Message, always bool) (_ []byte, err error) {
	set := func(value json.RawMessage, path string, places ...any) {
		if value != nil && err == nil {
			body, err = sjson.SetRawBytes(body, fmt.Sprintf(path, places...), value)
		}
	}
	for i, m := range messages {
		if !isReasoningItems(m.ThinkingDetails) {
			set(m.ThinkingDetails, "messages.%d.reasoning_details", i)
		}
		if always && m.Role == Assistant && m.Thinking == "" {
			set(json.RawMessage(`"(none)"`), "messages.%d.reasoning_content", i)
		}
		for j, c := range m.Calls {
			set(c.Extra, "messages.%d.tool_calls.%d.extra_content", i, j)
		}
	}
	return body, err
}
