package redact

import (
	"encoding/base64"
	"errors"
	"net/url"
	"regexp"
	"strings"
)

const (
	// keyBytesMin is the shortest part of a path or query that counts as a key.
	keyBytesMin = 8
	// nameBytesMax is the longest user name or host label that counts as a name.
	nameBytesMax = 24
)

// plainWords matches the parts of node URLs that are vocabulary, not keys.
var plainWords = regexp.MustCompile(`^((eth|ethereum|base|arb|arbitrum|one|sepolia|mainnet|testnet|` +
	`public|rpc|json|noreverts|fullprivacy)[-_]?)+$`)

type urlParts struct{ scheme, userinfo, host, rest string }

// split is forgiving where url.Parse is not, since a URL too malformed to
// parse still holds its password.
func split(raw string) urlParts {
	scheme, rest, ok := strings.Cut(raw, "://")
	if !ok {
		return urlParts{rest: raw}
	}
	parts := urlParts{scheme: scheme}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		parts.userinfo, rest = rest[:at], rest[at+1:]
	}
	parts.host = rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		parts.host, parts.rest = rest[:end], rest[end:]
	}
	return parts
}

// URL returns the scheme and host of a URL, which is enough to tell servers
// apart, and masks the rest.
func URL(raw string) string {
	parts := split(raw)
	if parts.scheme == "" {
		return Mask
	}
	shown := parts.scheme + "://" + New(URLSecrets(raw)...).String(parts.host)
	if len(parts.rest) > 1 {
		shown += "/" + Mask
	}
	return shown
}

// URLSecrets returns the parts of a URL that may be credentials: its password,
// a user name that stands for one, and whatever in its host, path or query is
// long enough to be a key. Each comes as written and decoded.
func URLSecrets(raw string) []string {
	parts := split(raw)
	var secrets []string
	add := func(part string) {
		if part == "" {
			return
		}
		secrets = append(secrets, part)
		if decoded, err := url.PathUnescape(part); err == nil && decoded != part {
			secrets = append(secrets, decoded)
		}
	}
	user, password, _ := strings.Cut(parts.userinfo, ":")
	add(password)
	if password == "" || len(user) > nameBytesMax {
		add(user)
	}
	for label := range strings.SplitSeq(parts.host, ".") {
		if len(label) > nameBytesMax && !strings.ContainsAny(label, ":,") {
			add(label)
		}
	}
	for _, part := range strings.FieldsFunc(parts.rest, func(r rune) bool { return strings.ContainsRune("/?&#", r) }) {
		name, value, named := strings.Cut(part, "=")
		if !named || strings.Trim(value, "=") == "" {
			name, value = "", part
		}
		name = strings.ToLower(name)
		if strings.Contains(name, "pass") || strings.Contains(name, "key") || strings.Contains(name, "token") ||
			name != "addr" && len(value) >= keyBytesMin && !plainWords.MatchString(value) {
			add(value)
		}
	}
	// A key in base 64 may hold slashes, which would leave its short pieces showing.
	_, query, _ := strings.Cut(parts.rest, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); secretName.MatchString(name) && strings.Contains(value, "/") {
			add(value)
		}
	}
	return secrets
}

// ForURL returns a Redactor for what the server behind a URL says. It masks all of
// the URL but its host, in pieces as short as shortBytes, so that a server that
// echoes half of a key gives nothing away.
func ForURL(u *url.URL) *Redactor {
	password, _ := u.User.Password()
	query, _ := url.QueryUnescape(u.RawQuery)
	parts := []string{u.Path, u.EscapedPath(), u.RawQuery, query, u.Fragment, u.User.String(),
		u.User.Username(), password}
	if u.User != nil {
		parts = append(parts, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	r := New(URLSecrets(u.String())...)
	separates := func(c rune) bool { return strings.ContainsRune("/?&=:@", c) }
	for word := range strings.FieldsFuncSeq(lower(strings.Join(parts, "/")), separates) {
		size := min(len(word), shortBytes)
		for i := range len(word) - size + 1 {
			r.forms = append(r.forms, word[i:i+size])
		}
	}
	return r
}

// WithoutURL returns the cause of an error of net/http, whose own text quotes the URL.
func WithoutURL(err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err
	}
	return err
}
