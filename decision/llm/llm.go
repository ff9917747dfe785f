// Package llm talks to OpenAI-compatible servers. It adapts to what each one
// refuses, retries what may pass, falls back to other models, and pays for
// every call out of a budget.
package llm

import (
	"context"
	"encoding/json"

	"zqagent/trade"
)

// The roles of a Message.
const (
	System    = "system"
	User      = "user"
	Assistant = "assistant"
	ToolRole  = "tool"
)

// Message is one turn of a chat.
type Message struct {
	Role    string     `json:"role"`
	Content string     `json:"content"`
	Calls   []ToolCall `json:"calls,omitempty"`
	// CallID names the call that a tool's message answers.
	CallID string `json:"call_id,omitempty"`
	// Thinking and ThinkingDetails are kept where another turn follows, since DeepSeek
	// demands the first back, and OpenRouter and the Responses API the second.
	Thinking        string          `json:"thinking,omitempty"`
	ThinkingDetails json.RawMessage `json:"thinking_details,omitempty"`
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments should be a JSON object, and may be anything.
	Arguments string `json:"arguments"`
	// Extra is Gemini's signature, which it demands back.
	Extra json.RawMessage `json:"extra,omitempty"`
}

// Tool describes a tool to a model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// Request asks for a chat's next message. Its JSON is a fit key for a cache.
type Request struct {
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools,omitempty"`
	// Final forbids further calls of the tools.
	Final bool `json:"final,omitempty"`
	// Schema, if set, is the JSON Schema that the reply should follow. Not
	// every server enforces it.
	Schema json.RawMessage `json:"schema,omitempty"`
}

// Reply is what came of a Request. Its JSON restores it.
type Reply struct {
	Model   string  `json:"model,omitempty"`
	Message Message `json:"message,omitzero"`
	// Finish is the server's finish_reason.
	Finish  string `json:"finish,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	// Attempts lists every call that was made, failed ones included.
	Attempts []Attempt `json:"attempts,omitempty"`
	// Adaptations says how the call that was answered differed from the request and
	// the settings, because its server had refused them.
	Adaptations []string `json:"adaptations,omitempty"`
	// IgnoresEffort is set where no reasoning effort would change how long the model thinks.
	IgnoresEffort bool `json:"ignores_effort,omitempty"`
}

// Attempt is one call to a server.
type Attempt struct {
	Model        string       `json:"model"`
	InputTokens  int          `json:"input_tokens,omitempty"`
	OutputTokens int          `json:"output_tokens,omitempty"`
	Cost         trade.Amount `json:"cost,omitzero"`
	Error        string       `json:"error,omitempty"`
	// Adapted says what was changed for later calls because of the error.
	Adapted string `json:"adapted,omitempty"`
}

// Transport answers requests. A cache can stand in front of one.
type Transport interface {
	// Name is the model that is asked first.
	Name() string
	// Complete returns the next message. Beside an error, the reply still
	// lists the attempts. It is safe for concurrent use.
	Complete(ctx context.Context, req *Request) (Reply, error)
}

// Bytes is the size of the text that a model reads: messages, tools and schema.
func (r *Request) Bytes() int {
	n := len(r.Schema)
	for _, m := range r.Messages {
		n += len(m.Content)
	}
	for _, t := range r.Tools {
		n += len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	return n
}
