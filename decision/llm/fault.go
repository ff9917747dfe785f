package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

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

// misgenerated reports whether the server refused what its own model wrote, and not the request.
func (f *fault) misgenerated() bool {
	return f.mentions("tool_use_failed", "json_validate_failed", "failed_generation", "malformed_function_call",
		"error parsing tool call")
}

// readError finds the error in a body, in any of the vendors' shapes: under "error"
// as an object or a string, at the top, in Gemini's array, or as plain text.
func readError(body []byte) (e gjson.Result, nested bool) {
	if !json.Valid(body) {
		return gjson.Result{Type: gjson.String, Str: string(body)}, false
	}
	e = gjson.ParseBytes(body)
	if e.IsArray() {
		e = e.Get("0")
	}
	if inner := e.Get("error"); inner.Type != gjson.Null {
		return inner, true
	}
	return e, false
}

func messageOf(e gjson.Result) string {
	if e.IsObject() {
		return cmp.Or(e.Get("message").String(), e.Get("detail").String())
	}
	return e.String()
}

// retryDelay returns the wait that Gemini gives in an error's details, or 0.
func retryDelay(e gjson.Result) time.Duration {
	wait, _ := time.ParseDuration(e.Get("details.#(retryDelay).retryDelay").String())
	return max(0, wait)
}

// refused reads a server's refusal. OpenRouter sends one with status 200 and
// the real status inside.
func (s *server) refused(status int, header http.Header, body []byte) *fault {
	e, _ := readError(body)
	if code := e.Get("code"); code.Type == gjson.Number && status == http.StatusOK {
		status = int(code.Int())
	}
	message, wait := messageOf(e), retryDelay(e)
	words := fmt.Sprintln(message, e.Get("code"), e.Get("type"), e.Get("param"))
	// OpenRouter wraps the provider's own error, as text or as an object.
	if raw := e.Get("metadata.raw"); raw.String() != "" {
		inner, _ := readError([]byte(raw.String()))
		message, wait = message+": "+cmp.Or(messageOf(inner), raw.String()), cmp.Or(wait, retryDelay(inner))
		words = fmt.Sprintln(words, message, inner.Get("code"), inner.Get("type"), inner.Get("param"))
	}
	f := &fault{status: status, serverText: strings.ToLower(words), retryAfter: cmp.Or(retry.After(header), wait)}
	spent := status == http.StatusPaymentRequired ||
		f.mentions("insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "usage_limit_exceeded")
	f.transient = !spent && (retry.Transient(status) || status == http.StatusOK || status == http.StatusConflict)
	f.transient = f.transient || f.misgenerated()
	f.text = fmt.Sprintf("HTTP %d: %s", status,
		plain.Line(s.secrets.String(cmp.Or(message, http.StatusText(status))), faultCharsMax))
	switch {
	case spent:
		f.text += "; the account's quota is spent, so add credit or name a fallback model"
	case status == http.StatusUnauthorized:
		f.text += "; check llm.api_key or OPENAI_API_KEY"
	case status/100 == 4 && f.mentions("workspace-id", "header"):
		f.text += "; llm.headers sets a header that the server needs"
	case status == http.StatusNotFound || status/100 == 3:
		f.text += "; check llm.model and llm.base_url, which usually ends in /v1"
	case f.mentions("context_size", "context_length", "context length"):
		f.text += "; give the model a larger context, or lower llm.max_tokens or the settings under llm.brief"
	}
	return f
}
