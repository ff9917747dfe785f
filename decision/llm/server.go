package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"zqagent/internal/redact"
	"zqagent/internal/retry"
)

// server is an endpoint and what is known of it.
type server struct {
	Endpoint
	base, query string
	// firstFormat is the one that the settings ask for.
	firstFormat                       int
	sendsTemperature, formatWithTools bool
	// ignoresEffort is set for Anthropic, which takes reasoning_effort and does nothing with it.
	ignoresEffort bool
	// secrets masks errors, and replySecrets masks replies.
	secrets, replySecrets *redact.Redactor
	pause                 retry.Pause

	mu      sync.Mutex
	dialect dialect
}

var (
	// keepsOwnTemperature matches Gemini 3 and later, which Google warns may loop below its default.
	keepsOwnTemperature = regexp.MustCompile(`(?i)gemini-([3-9]|\d\d|.*latest)`)
	// combinesFormatAndTools matches the hosts where a response format is known to leave room
	// for a tool call. Ollama and vLLM, which may be anywhere, silently leave none.
	combinesFormatAndTools = regexp.MustCompile(`(^api\.openai|\.api\.openai|\.openai\.azure)\.com$`)
)

func newServer(e Endpoint, opts *Options) (*server, error) {
	format := opts.Format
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
	secrets := slices.Concat(redact.URLSecrets(e.BaseURL), redact.HeaderSecrets(e.Header), []string{e.APIKey})
	s := &server{Endpoint: e, query: u.RawQuery, secrets: redact.New(secrets...)}
	s.replySecrets = redact.New(slices.DeleteFunc(secrets, redact.PlaceholderKey)...)
	u.RawQuery, u.Fragment = "", ""
	s.base = strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/chat/completions")
	s.base = strings.TrimSuffix(s.base, "/responses")
	s.firstFormat = max(0, slices.Index(formats, format))
	s.dialect = dialect{format: s.firstFormat, responses: opts.API == "responses"}
	s.dialect.apiFixed = s.dialect.responses || opts.API == "chat"
	s.sendsTemperature = *cmp.Or(opts.SendTemperature, new(!keepsOwnTemperature.MatchString(e.Model)))
	s.formatWithTools = opts.FormatWithTools || combinesFormatAndTools.MatchString(u.Hostname())
	s.ignoresEffort = u.Hostname() == "api.anthropic.com" || strings.HasPrefix(e.Model, "claude-")
	return s, nil
}
