// Package redact keeps secrets out of logs, errors and pages.
package redact

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"zqagent/internal/errs"
)

// Mask stands where a secret was.
const Mask = "***"

// shortBytes is the length below which a secret is masked only where it stands
// as a word of its own: the password "es" must not shred every message.
const shortBytes = 6

// placeholder matches what people write where a server asks for a key and checks none. It
// protects nothing, and masking it would rewrite ordinary words and figures.
var placeholder = regexp.MustCompile(`^(?i:.?|x+|n/a|true|false|none|null|empty|unused|dummy|` +
	`anything|placeholder|ollama|lm[-_]?studio|` +
	`(sk-)?(not[-_ ]?(needed|required|used)|no[-_ ]?key([-_ ]?(needed|required))?))$`)

// PlaceholderKey reports whether a model server's key is too short to be one, as "test" and
// "123" are. Such a key is masked only in that server's errors.
func PlaceholderKey(key string) bool { return len(strings.TrimSpace(key)) < keyBytesMin }

// Redactor masks a set of secrets. It is safe for concurrent use, and a
// nil one masks nothing.
type Redactor struct {
	mu    sync.RWMutex
	forms []string // in lower case
}

// New returns a Redactor for the secrets as given, URL-escaped, JSON-escaped,
// Go-quoted, without a leading 0x, and in any letter case. A placeholder is no secret.
func New(secrets ...string) *Redactor {
	r := new(Redactor)
	r.Add(secrets...)
	return r
}

// Add masks more secrets from now on.
func (r *Redactor) Add(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	forms := r.forms
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if placeholder.MatchString(secret) {
			continue
		}
		if digits, ok := strings.CutPrefix(lower(secret), "0x"); ok && digits != "" {
			forms = append(forms, digits)
		}
		quoted := unquote(strconv.Quote(secret))
		written := []string{secret, quoted, url.QueryEscape(secret), url.PathEscape(secret), url.User(secret).String()}
		for _, form := range written {
			// A JSON log line escapes an error's text once more.
			forms = append(forms, lower(form), lower(jsonEscape(form, true)), lower(jsonEscape(form, false)))
		}
	}
	slices.Sort(forms)
	r.forms = slices.Compact(forms)
}

func unquote(s string) string { return s[1 : len(s)-1] }

func jsonEscape(s string, html bool) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(html)
	_ = encoder.Encode(s) // a string always encodes
	return unquote(strings.TrimSpace(text.String()))
}

// lower folds ASCII only, so that every byte keeps its offset.
func lower(s string) string {
	folded := []byte(s)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

func inWord(s string, i int) bool {
	return i >= 0 && i < len(s) && ('a' <= s[i] && s[i] <= 'z' || '0' <= s[i] && s[i] <= '9')
}

// String returns s with every secret masked. Secrets that overlap share one mask.
func (r *Redactor) String(s string) string {
	if r == nil {
		return s
	}
	spans := r.find(lower(s))
	if len(spans) == 0 {
		return s
	}
	var masked strings.Builder
	done := 0
	for _, span := range spans {
		if span[0] >= done {
			masked.WriteString(s[done:span[0]])
			masked.WriteString(Mask)
		}
		done = max(done, span[1])
	}
	masked.WriteString(s[done:])
	return masked.String()
}

// find returns where each secret starts and ends, in order of their starts.
func (r *Redactor) find(text string) [][2]int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var spans [][2]int
	for _, form := range r.forms {
		for from := 0; ; {
			i := strings.Index(text[from:], form)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(form)
			if len(form) >= shortBytes || !inWord(text, start-1) && !inWord(text, end) {
				spans = append(spans, [2]int{start, end})
			}
			from = start + 1
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	return spans
}

// Error returns err with its text masked. errors.Is and errors.As still reach
// the original, whose own text is not masked.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	if text := r.String(err.Error()); text != err.Error() {
		return errs.Reword(text, err)
	}
	return err
}

type writer struct {
	redactor *Redactor
	to       io.Writer
}

func (w writer) Write(p []byte) (int, error) {
	if _, err := w.to.Write(w.redactor.JSON(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Writer masks each Write on its way to w, as JSON if it is that. It holds nothing back, so a secret
// must arrive within one Write, as it does from zap and fmt.
func (r *Redactor) Writer(w io.Writer) io.Writer { return writer{r, w} }

// HeaderSecrets returns the values of headers, and the credential of one such as "Bearer KEY".
// It leaves out what is too short to be a key.
func HeaderSecrets(header http.Header) (secrets []string) {
	for _, values := range header {
		for _, value := range values {
			secrets = append(secrets, value, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return slices.DeleteFunc(secrets, PlaceholderKey)
}
