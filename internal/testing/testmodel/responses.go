package testmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// IsResponse reports whether the call came through the Responses API.
func (r Request) IsResponse() bool {
	path, _, _ := strings.Cut(r.Path, "?")
	return strings.HasSuffix(path, "/responses")
}

// readResponseRequest reads a call to the Responses API as the chat that it stands for.
func (r *Request) readResponseRequest() {
	body := gjson.Parse(r.Body)
	r.Model, r.Effort = body.Get("model").Str, body.Get("reasoning.effort").Str
	r.MaxCompletionTokens, r.ToolChoice = int(body.Get("max_output_tokens").Int()), body.Get("tool_choice").Value()
	r.Format.Type, r.Format.Schema.Strict = body.Get("text.format.type").Str, body.Get("text.format.strict").Bool()
	if temperature := body.Get("temperature"); temperature.Exists() {
		r.Temperature = new(temperature.Float())
	}
	for _, tool := range body.Get("tools").Array() {
		r.Tools = append(r.Tools, json.RawMessage(tool.Raw))
	}
	var thinking json.RawMessage
	for _, item := range body.Get("input").Array() {
		switch id := item.Get("call_id").Str; item.Get("type").Str {
		case "reasoning":
			thinking = json.RawMessage(item.Raw)
		case "function_call":
			if r.Last().Role != "assistant" {
				r.Messages = append(r.Messages, Message{Role: "assistant"})
			}
			last := &r.Messages[len(r.Messages)-1]
			last.Calls, last.Details = append(last.Calls, SentCall{ID: id}), thinking
		case "function_call_output":
			r.Messages = append(r.Messages, Message{Role: "tool", CallID: id, Content: item.Get("output").Str})
		default:
			content := cmp.Or(item.Get("content").Str, item.Get("content.0.text").Str)
			r.Messages = append(r.Messages, Message{Role: item.Get("role").Str, Content: content})
		}
	}
}

func (r Reply) encodeResponse(req Request, input, output int) string {
	items := []object{{"type": "reasoning", "id": "rs_1", "summary": []object{}, "encrypted_content": "sealed"}}
	part := object{"type": "output_text", "text": r.Content}
	if r.Refusal != "" {
		part = object{"type": "refusal", "refusal": r.Refusal}
	}
	if r.Content+r.Refusal != "" {
		items = append(items, object{"type": "message", "role": "assistant", "content": []object{part}})
	}
	for i, c := range r.Calls {
		items = append(items, object{
			"type": "function_call", "id": "fc_1", "call_id": fmt.Sprintf("call_%d_%d", req.N, i),
			"name": c.Name, "arguments": c.Arguments,
		})
	}
	response := object{
		"model": req.Model, "status": "completed", "error": nil, "output": items,
		"usage": object{"input_tokens": input, "output_tokens": output, "total_tokens": input + output},
	}
	reasons := map[string]string{"length": "max_output_tokens", "content_filter": "content_filter"}
	if reason := reasons[r.Finish]; reason != "" {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	text, _ := json.Marshal(response)
	return string(text)
}

// newestOpenAI takes tools while it reasons only through the Responses API. Asked to store
// nothing, it needs its reasoning back whole, and knows no id.
func newestOpenAI(script Script) Script {
	return func(r Request) Reply {
		body := gjson.Parse(r.Body)
		switch {
		case !r.IsResponse() && len(r.Tools) > 0 && r.Effort != "none":
			return refuse("Function tools with reasoning_effort are not supported for " + r.Model +
				" in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.")
		case !r.IsResponse():
		case body.Get("store").Type != gjson.False || len(body.Get("input.#.id").Array()) > 0:
			return refuse("Items are not persisted when `store` is set to false.")
		case len(r.Tools) > 0 && (!body.Get("tools.0.name").Exists() || body.Get("tools.0.strict").Type != gjson.False):
			return refuse("Invalid schema for function: 'required' must include every key in properties.")
		}
		return reasoning(openAI(script))(r)
	}
}
