package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"zqagent/internal/plain"
	"zqagent/internal/retry"
)

const faultCharsMax = 300

// fault is why a call failed.
type fault struct {
	status int
	// serverText is the server's own words, in lower case.
	serverText string
	text       string
	// transient is set when the same call may succeed later.
	transient  bool
	retryAfter time.Duration
	// cause is set only where it holds no secret.
	cause error
}

func (f *fault) Error() string { return f.text }
func (f *fault) Unwrap() error { return f.cause }

func (f *fault) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(f.serverText, word) })
}

// wireError is an error body, in any of the vendors' shapes.
type wireError struct {
	Message any `json:"message"`
	Detail  any `json:"detail"`
	Code    any `json:"code"`
	Type    any `json:"type"`
	Param   any `json:"param"`
}

// readError finds the error in a body: under "error" as an object or a string,
// at the top, or in Gemini's array.
func readError(body []byte) (e wireError, nested bool) {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer struct {
		wireError
		Error json.RawMessage `json:"error"`
	}
	if json.Unmarshal(body, &outer) != nil {
		return wireError{Message: string(body)}, false
	}
	if len(outer.Error) == 0 || bytes.Equal(outer.Error, []byte("null")) {
		return outer.wireError, false
	}
	if json.Unmarshal(outer.Error, &e) != nil {
		_ = json.Unmarshal(outer.Error, &e.Message) // valid JSON always fits
	}
	return e, true
}

// refused reads a server's refusal. OpenRouter sends one with status 200 and
// the real status inside.
func (s *server) refused(status int, header http.Header, body []byte) *fault {
	e, _ := readError(body)
	if code, ok := e.Code.(float64); ok && status == http.StatusOK {
		status = int(code)
	}
	message := http.StatusText(status)
	if e.Message != nil {
		message = fmt.Sprint(e.Message)
	} else if e.Detail != nil {
		message = fmt.Sprint(e.Detail)
	}
	f := &fault{status: status, serverText: strings.ToLower(fmt.Sprintln(message, e.Code, e.Type, e.Param)), retryAfter: retry.After(header)}
	spent := status == http.StatusPaymentRequired || f.mentions("insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "usage_limit_exceeded")
	f.transient = !spent && (retry.Transient(status) || status == http.StatusOK || status == http.StatusConflict)
	f.text = fmt.Sprintf("HTTP %d: %s", status, plain.Line(s.secrets.String(cmp.Or(message, http.StatusText(status))), faultCharsMax))
	switch {
	case spent:
		f.text += "; the account's quota is spent, so add credit or name a fallback model"
	case status == http.StatusUnauthorized:
		f.text += "; check llm.api_key or OPENAI_API_KEY"
	case status == http.StatusNotFound || status/100 == 3:
		f.text += "; check llm.model and llm.base_url, which usually ends in /v1"
	case f.mentions("context_size", "context_length", "context length"):
		f.text += "; give the model a larger context, or lower llm.max_tokens"
	}
	return f
}
