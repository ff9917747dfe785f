package chain

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

const (
	// foreignBytesMax bounds the text that a node or a contract can put in an error.
	foreignBytesMax = 240
	// fragmentLetters is the shortest piece of a long secret that is hidden, so a
	// server that echoes half of a key gives nothing away.
	fragmentLetters = 6
)

// redactor hides a URL's path, query and userinfo in text that others wrote.
type redactor struct{ patterns []*regexp.Regexp }

func newRedactor(u *url.URL) redactor {
	password, _ := u.User.Password()
	query, _ := url.QueryUnescape(u.RawQuery)
	parts := []string{u.Path, u.EscapedPath(), u.RawQuery, query, u.Fragment, u.User.String(), u.User.Username(), password}
	if u.User != nil {
		parts = append(parts, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	var r redactor
	seen := map[string]bool{}
	hide := func(pattern string) {
		if compiled, err := regexp.Compile("(?i)" + pattern); err == nil && !seen[pattern] {
			seen[pattern], r.patterns = true, append(r.patterns, compiled)
		}
	}
	for _, part := range parts {
		for _, word := range strings.FieldsFunc(part, func(c rune) bool { return strings.ContainsRune("/?&=:@", c) }) {
			letters := []rune(word)
			if len(letters) < fragmentLetters {
				hide(`\b` + regexp.QuoteMeta(word) + `\b`)
			}
			for i := 0; i+fragmentLetters <= len(letters); i++ {
				hide(regexp.QuoteMeta(string(letters[i : i+fragmentLetters])))
			}
		}
	}
	return r
}

// clean returns text without the secrets, as one short printable line.
func (r redactor) clean(text string) string {
	text = text[:min(len(text), 4*foreignBytesMax)]
	hidden := make([]bool, len(text))
	for _, pattern := range r.patterns {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			for i := match[0]; i < match[1]; i++ {
				hidden[i] = true
			}
		}
	}
	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString("***")
		}
	}
	return printable(out.String())
}

// printable makes foreign text one short line that cannot steer a terminal.
func printable(text string) string {
	if len(text) > foreignBytesMax {
		text = text[:foreignBytesMax] + "…"
	}
	return strings.Map(func(c rune) rune {
		if unicode.IsPrint(c) {
			return c
		}
		return ' '
	}, strings.ToValidUTF8(text, ""))
}
