package llm

import (
	"errors"
	"fmt"
	"net/url"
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
	firstFormat int
	// secrets masks errors, and replySecrets masks replies.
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
	s.replySecrets = redact.New(slices.DeleteFunc(secrets, redact.PlaceholderKey)...)
	u.RawQuery, u.Fragment = "", ""
	s.base = strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/chat/completions")
	s.firstFormat = max(0, slices.Index(formats, format))
	s.dialect.format = s.firstFormat
	return s, nil
}
