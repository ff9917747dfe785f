package configs

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Header is one HTTP header that a server needs.
type Header struct {
	Name  string `key:"name" doc:"Its name."`
	Value Secret `key:"value" doc:"Its value."`
}

// Reveal returns headers as they are sent.
func Reveal(headers []Header) http.Header {
	revealed := http.Header{}
	for _, h := range headers {
		revealed.Add(h.Name, h.Value.Reveal())
	}
	return revealed
}

var headerName = regexp.MustCompile(`^[\w.-]+$`)

func (c *Config) checkHeaders() error {
	type list struct {
		key     string
		headers []Header
	}
	lists := []list{{"llm.headers", c.LLM.Headers}, {"llm.embedding.headers", c.LLM.Embedding.Headers}}
	for _, f := range c.LLM.Fallbacks {
		lists = append(lists, list{"llm.fallbacks", f.Headers})
	}
	for _, server := range c.LLM.MCP {
		lists = append(lists, list{"llm.mcp", server.Headers})
	}
	for _, l := range lists {
		if i := slices.IndexFunc(l.headers, func(h Header) bool {
			value := h.Value.Reveal()
			return !headerName.MatchString(h.Name) || value == "" || strings.ContainsFunc(value, unicode.IsControl)
		}); i >= 0 {
			return c.Invalid(l.key, "header %d needs a name of letters, digits and dashes, and a value of one line; "+
				"write it as {name: X-Api-Key, value: …}", i+1)
		}
	}
	return nil
}
