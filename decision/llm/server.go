package llm

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"zqagent/internal/redact"
	"zqagent/internal/retry"
)

// formats are the response formats, strictest first.
var formats = []string{"json_schema", "json_object", "none"}

const (
	formatSchema = iota
	formatObject
	formatNone
)

// placeholderBytesMax is the length of keys such as "ollama" and "EMPTY", which
// local servers ask for and which are ordinary words in a reply.
const placeholderBytesMax = 7

// dialect is what a server has been found to refuse.
type dialect struct {
	format            int
	completionTokens  bool // max_completion_tokens in place of max_tokens
	noTemperature     bool
	noTools           bool
	noToolChoice      bool
	noFormatWithTools bool
	noSystem          bool
	noEffort          bool
	// toolsUnreasoned is set where tools need a reasoning_effort of "none".
	toolsUnreasoned bool
}

// server is an endpoint and what is known of it.
type server struct {
	Endpoint
	base, query string
	// secrets masks errors, and echoes masks replies.
	secrets, replySecrets *redact.Redactor
	pause                 retry.Pause

	mu      sync.Mutex
	dialect dialect
}

func newServer(e Endpoint, format string) (*server, error) {
	u, err := url.Parse(strings.TrimSpace(e.BaseURL))
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("a model's base_url is not a URL; write one such as https://api.openai.com/v1")
	case e.Model == "":
		return nil, errors.New("a model has no name; set llm.model")
	case format != "" && !slices.Contains(formats, format):
		return nil, fmt.Errorf("%.20q is no response format; use one of %s", format, strings.Join(formats, ", "))
	}
	e.APIKey = strings.TrimSpace(e.APIKey)
	secrets := append(redact.URLSecrets(e.BaseURL), e.APIKey)
	s := &server{Endpoint: e, query: u.RawQuery, secrets: redact.New(secrets...)}
	s.replySecrets = redact.New(slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) <= placeholderBytesMax })...)
	u.RawQuery, u.Fragment = "", ""
	s.base = strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/chat/completions")
	s.dialect.format = max(0, slices.Index(formats, format))
	return s, nil
}

func (s *server) currentDialect() dialect {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dialect
}

// adapt gives up what the server refused, if the call used it, and says what
// that was. It returns "" when the fault is of another kind.
func (s *server) adapt(x *exchange, f *fault) string {
	// llama.cpp refuses tools with a 500.
	refusal := f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity ||
		f.status == http.StatusNotFound || f.mentions("--jinja")
	if !refusal || !x.chatted {
		return ""
	}
	tools := f.mentions("tool", "function call", "--jinja")
	effort := f.mentions("reasoning_effort", "reasoning effort")
	format := f.mentions("response_format", "response format", "schema", "json_object", "mime type", "json mode", "structured output", "grammar")

	s.mu.Lock()
	defer s.mu.Unlock()
	switch d := &s.dialect; {
	case !x.dialect.completionTokens && f.mentions("max_completion_tokens", "maxcompletiontokens"):
		d.completionTokens = true
		return "max_completion_tokens replaces max_tokens"
	case !x.dialect.noTemperature && f.mentions("temperature"):
		d.noTemperature = true
		return "temperature is left out"
	case x.usedTools && tools && effort && x.client.opts.Effort == "" && !x.dialect.toolsUnreasoned:
		d.toolsUnreasoned = true
		return "reasoning_effort is none beside tools"
	case x.usedEffort && effort && !tools:
		d.noEffort = true
		return "reasoning_effort is left out"
	case x.usedTools && x.usedFormat && tools && format:
		d.noFormatWithTools = true
		return "no response format is asked for beside tools"
	case x.usedToolChoice && f.mentions("tool_choice"):
		d.noToolChoice = true
		return "tool_choice is left out"
	case x.usedTools && tools:
		d.noTools = true
		return "no tools are offered"
	case x.usedFormat && format:
		d.format = max(d.format, x.dialect.format+1)
		return "the response format is " + formats[d.format]
	case !x.dialect.noSystem && f.mentions("system role", "'system'", "system message", "developer instruction"):
		d.noSystem = true
		return "the system message is sent as the user's"
	}
	return ""
}
