package chain_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	gethrpc "github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/require"

	"zqagent/chain/rpc"
)

// quick keeps retries from slowing tests down.
var quick = rpc.Options{Backoff: time.Millisecond}

type rpcCall struct {
	ID     json.RawMessage   `json:"id"`
	Method string            `json:"method"`
	Params []json.RawMessage `json:"params"`
}

// mentions reports whether the call's parameters hold the text.
func (c rpcCall) mentions(text string) bool {
	for _, param := range c.Params {
		if bytes.Contains(bytes.ToLower(param), bytes.ToLower([]byte(text))) {
			return true
		}
	}
	return false
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

// answerer gives a call's result, or a *rpcError.
type answerer func(rpcCall) any

// gate may answer a whole HTTP request, and says whether it did.
type gate func(w http.ResponseWriter, r *http.Request, calls []rpcCall) bool

// mockNode is a JSON-RPC server on loopback whose answers a test can change.
type mockNode struct {
	*httptest.Server
	honest answerer

	mu       sync.Mutex
	answer   answerer
	gate     gate
	requests [][]rpcCall
}

func newMock(t testing.TB, honest answerer) *mockNode {
	m := &mockNode{honest: honest, answer: honest}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

// newRelay is a mock in front of a real node.
func newRelay(t testing.TB, upstream *gethrpc.Client) *mockNode {
	return newMock(t, func(c rpcCall) any {
		args := make([]any, len(c.Params))
		for i := range args {
			args[i] = c.Params[i]
		}
		var result json.RawMessage
		err := upstream.CallContext(context.Background(), &result, c.Method, args...)
		if err == nil {
			return result
		}
		refusal := &rpcError{Code: -32000, Message: err.Error()}
		if coded, ok := errors.AsType[gethrpc.Error](err); ok {
			refusal.Code = coded.ErrorCode()
		}
		if detailed, ok := errors.AsType[gethrpc.DataError](err); ok {
			refusal.Data = detailed.ErrorData()
		}
		return refusal
	})
}

// on replaces the answers to one method, and undoes any earlier replacement.
func (m *mockNode) on(method string, answer answerer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answer = func(c rpcCall) any {
		if c.Method == method {
			return answer(c)
		}
		return m.honest(c)
	}
}

func (m *mockNode) always(method string, result any) {
	m.on(method, func(rpcCall) any { return result })
}

// refuse answers each of some methods with an error.
func (m *mockNode) refuse(refusal *rpcError, methods ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answer = func(c rpcCall) any {
		if slices.Contains(methods, c.Method) {
			return refusal
		}
		return m.honest(c)
	}
}

// edit changes the honest answers to a method that returns an object.
func (m *mockNode) edit(method string, change func(map[string]any)) {
	m.on(method, func(c rpcCall) any {
		var object map[string]any
		if raw, ok := m.honest(c).(json.RawMessage); ok && json.Unmarshal(raw, &object) == nil && object != nil {
			change(object)
		}
		return object
	})
}

func (m *mockNode) guard(g gate) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gate = g
}

func (m *mockNode) heal() {
	m.on("", nil)
	m.guard(nil)
}

// seen returns the HTTP requests since it was last called.
func (m *mockNode) seen() [][]rpcCall {
	m.mu.Lock()
	defer m.mu.Unlock()
	requests := m.requests
	m.requests = nil
	return requests
}

func (m *mockNode) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	batch := bytes.HasPrefix(body, []byte("["))
	if !batch {
		body = []byte("[" + string(body) + "]")
	}
	var calls []rpcCall
	if err := json.Unmarshal(body, &calls); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	m.requests = append(m.requests, calls)
	answer, gate := m.answer, m.gate
	m.mu.Unlock()
	if gate != nil && gate(w, r, calls) {
		return
	}
	replies := make([]any, len(calls))
	for i, c := range calls {
		replies[i] = reply(c.ID, answer(c))
	}
	if batch {
		_ = json.NewEncoder(w).Encode(replies)
	} else {
		_ = json.NewEncoder(w).Encode(replies[0])
	}
}

func reply(id json.RawMessage, outcome any) map[string]any {
	if refusal, ok := outcome.(*rpcError); ok {
		return map[string]any{"jsonrpc": "2.0", "id": id, "error": refusal}
	}
	return map[string]any{"jsonrpc": "2.0", "id": id, "result": outcome}
}

func status(code int) gate {
	return func(w http.ResponseWriter, _ *http.Request, _ []rpcCall) bool {
		w.WriteHeader(code)
		return true
	}
}

func dial(t testing.TB, opts rpc.Options, nodes ...*mockNode) *rpc.Client {
	t.Helper()
	var urls []string
	for _, n := range nodes {
		urls = append(urls, n.URL)
	}
	client, err := rpc.Dial(t.Context(), urls, opts)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}
