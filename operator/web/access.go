package web

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/time/rate"
)

const (
	bodyBytesMax = 4 << 10
	readsAtOnce  = 4
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// access decides who is answered. Each kind of request has its own allowance, so
// no flood of reads or of wrong tokens can keep the owner from stopping the agent.
type access struct {
	owner, reader                  *tokenDigest
	files, reads, commands, denied *rate.Limiter
}

// tokenDigest stands for a token, so that comparing takes the same time at any length. It is nil without one.
type tokenDigest [sha256.Size]byte

func digestOf(token string) *tokenDigest {
	if token == "" {
		return nil
	}
	return new(tokenDigest(sha256.Sum256([]byte(token))))
}

func (d *tokenDigest) isIn(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return d != nil && subtle.ConstantTimeCompare(given[:], d[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func newAccess(token, readToken string) *access {
	return &access{
		owner: digestOf(token), reader: digestOf(readToken),
		files: rate.NewLimiter(50, 200), reads: rate.NewLimiter(20, 100),
		commands: rate.NewLimiter(5, 20), denied: rate.NewLimiter(5, 20),
	}
}

// IsLoopback reports whether a host, without its port, can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// checked runs next unless check refuses.
func checked(next http.Handler, check func(*http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := check(r); err != nil {
			reply(w, nil, nil, err)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, bodyBytesMax)
		next.ServeHTTP(w, r)
	})
}

// page protects the page's own files, which are the same for everyone.
func (a *access) page(next http.Handler) http.Handler {
	return checked(next, func(r *http.Request) error {
		if err := a.checkHost(r); err != nil {
			return err
		}
		return allow(a.files)
	})
}

// private protects whatever reads or commands an agent.
func (a *access) private(next http.Handler) http.Handler {
	return checked(next, func(r *http.Request) error {
		switch err := a.checkHost(r); {
		case err != nil:
			return err
		case crossSite(r):
			return refuse(http.StatusForbidden,
				"requests from other sites' pages are not answered; open the dashboard itself")
		case a.reader.isIn(r) && r.Method == http.MethodPost:
			return cmp.Or(allow(a.denied),
				refuse(http.StatusForbidden, "this token only reads; a command needs api.token"))
		case a.owner != nil && !a.owner.isIn(r) && !a.reader.isIn(r):
			if err := allow(a.denied); err != nil {
				return err
			}
			return refuse(http.StatusUnauthorized,
				"the token is missing or wrong; send api.token in the header Authorization: Bearer TOKEN")
		case r.ContentLength > bodyBytesMax:
			return errTooLarge
		case r.Method == http.MethodPost:
			return allow(a.commands)
		}
		return allow(a.reads)
	})
}

func allow(limiter *rate.Limiter) error {
	if limiter.Allow() {
		return nil
	}
	return refuse(http.StatusTooManyRequests, "too many requests; send at most %v a second", limiter.Limit())
}

// checkHost stops a site that has pointed its own name at this machine. Such a
// site has no token, so with one any name will do, as proxies and clusters need.
func (a *access) checkHost(r *http.Request) error {
	if a.owner != nil || IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return nil
	}
	return refuse(http.StatusForbidden,
		"without api.token only localhost and loopback addresses are answered; use one, or set a token")
}

// crossSite reports whether a browser sent the request for another origin's page.
// http.CrossOriginProtection would let reads through.
func crossSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	parsed, err := url.Parse(origin)
	return origin != "" && (err != nil || parsed.Host != r.Host)
}
