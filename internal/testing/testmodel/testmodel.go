// Package testmodel is an OpenAI-compatible server on loopback that a test
// scripts. It records what it is sent, and can play each vendor's quirks.
package testmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Request is one call, as it arrived.
type Request struct {
	// N counts the calls before this one.
	N      int         `json:"-"`
	Path   string      `json:"-"`
	Header http.Header `json:"-"`
	Body   string      `json:"-"`

	Model               string            `json:"model"`
	Messages            []Message         `json:"messages"`
	Temperature         *float64          `json:"temperature"`
	MaxTokens           int               `json:"max_tokens"`
	MaxCompletionTokens int               `json:"max_completion_tokens"`
	Effort              string            `json:"reasoning_effort"`
	Tools               []json.RawMessage `json:"tools"`
	ToolChoice          any               `json:"tool_choice"`
	Format              struct {
		Type   string `json:"type"`
		Schema struct {
			Strict bool `json:"strict"`
		} `json:"json_schema"`
	} `json:"response_format"`
	// Input holds the texts of a call for embeddings.
	Input []string `json:"input"`
}

// Message is one turn of a Request.
type Message struct {
	Role     string          `json:"role"`
	Content  string          `json:"content"`
	Thinking string          `json:"reasoning_content"`
	Details  json.RawMessage `json:"reasoning_details"`
	CallID   string          `json:"tool_call_id"`
	Calls    []SentCall      `json:"tool_calls"`
}

// SentCall is a tool call in a Request's history.
type SentCall struct {
	ID    string          `json:"id"`
	Extra json.RawMessage `json:"extra_content"`
}

// Prompt returns the text of all the messages.
func (r Request) Prompt() string {
	var texts []string
	for _, m := range r.Messages {
		texts = append(texts, m.Content)
	}
	return strings.Join(texts, "\n\n")
}

// Last returns the newest message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Reply is what the server sends back.
type Reply struct {
	Content string
	Calls   []Call
	// Finish is by default "stop", or "tool_calls" beside calls.
	Finish   string
	Refusal  string
	Thinking string
	// Details is the thinking as OpenRouter gives it.
	Details json.RawMessage
	// Signature is attached to each call, as Gemini does.
	Signature string
	// Vectors answers a call for embeddings.
	Vectors [][]float32
	// The usage is by default a token for every four bytes.
	InputTokens, OutputTokens int

	// Status, when set, sends Body as it is in place of all the above.
	Status int
	Body   string
	Header map[string]string
	// Delay holds the reply back, for as long as the caller waits.
	Delay time.Duration
}

// Call asks for a tool.
type Call struct{ Name, Arguments string }

// Script answers a request. Calls may arrive side by side.
type Script func(Request) Reply

// Decide returns a valid decision.
func Decide(action string, confidence int, reasoning string) Reply {
	text, _ := json.Marshal(map[string]any{
		"action": action, "confidence": confidence, "reasoning": reasoning, "pattern": "scripted",
	})
	return Reply{Content: string(text)}
}

// Use returns a call of one tool.
func Use(tool, arguments string) Reply { return Reply{Calls: []Call{{tool, arguments}}} }

// Fail returns an error in OpenAI's shape.
func Fail(status int, code, message string) Reply {
	body, _ := json.Marshal(map[string]any{
		"error": map[string]string{"message": message, "type": "invalid_request_error", "code": code},
	})
	return Reply{Status: status, Body: string(body)}
}

// InTurn gives the replies in order, and then the last one for ever.
func InTurn(replies ...Reply) Script {
	return func(r Request) Reply { return replies[min(r.N, len(replies)-1)] }
}

// Server is a running test server.
type Server struct {
	// URL is the base URL, with its /v1.
	URL string

	script   Script
	mu       sync.Mutex
	requests []Request
	closing  chan struct{}
}

// Start starts a server, and stops it when the test ends.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script, closing: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Requests returns every call so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Prompts returns the text of every call so far.
func (s *Server) Prompts() []string {
	var prompts []string
	for _, r := range s.Requests() {
		prompts = append(prompts, r.Prompt())
	}
	return prompts
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	req := Request{Path: r.URL.RequestURI(), Header: r.Header, Body: string(body)}
	known := strings.HasSuffix(r.URL.Path, "/chat/completions") || strings.HasSuffix(r.URL.Path, "/embeddings")
	if req.IsResponse() {
		req.readResponseRequest()
	} else if err := json.Unmarshal(body, &req); err != nil || !known {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	req.N = len(s.requests)
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	reply := s.script(req)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context().Done():
	case <-s.closing:
	}
	w.Header().Set("Content-Type", "application/json")
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
		fmt.Fprint(w, reply.Body)
		return
	}
	fmt.Fprint(w, reply.encode(req))
}

type object = map[string]any

func (r Reply) encode(req Request) string {
	input, output := cmp.Or(r.InputTokens, len(req.Body)/4), cmp.Or(r.OutputTokens, len(r.Content)/4)
	if req.IsResponse() {
		return r.encodeResponse(req, input, output)
	}
	response := object{
		"model": req.Model, "usage": object{
			"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output,
		},
	}
	var calls, vectors []object
	finish := "stop"
	for i, c := range r.Calls {
		call := object{
			"id": fmt.Sprintf("call_%d_%d", req.N, i), "type": "function",
			"function": object{"name": c.Name, "arguments": c.Arguments},
		}
		if r.Signature != "" {
			call["extra_content"] = object{"google": object{"thought_signature": r.Signature}}
		}
		calls, finish = append(calls, call), "tool_calls"
	}
	for i, vector := range r.Vectors {
		vectors = append(vectors, object{"index": i, "embedding": vector})
	}
	if req.Input != nil {
		response["data"] = vectors
	} else {
		response["choices"] = []object{{"finish_reason": cmp.Or(r.Finish, finish), "message": object{
			"role": "assistant", "content": r.Content, "refusal": r.Refusal,
			"reasoning_content": r.Thinking, "reasoning_details": r.Details, "tool_calls": calls,
		}}}
	}
	text, _ := json.Marshal(response)
	return string(text)
}
