package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"zqagent/internal/fetch"
	"zqagent/internal/redact"
	"zqagent/internal/retry"
)

const (
	requestTimeout = 20 * time.Second
	retriesMax     = 4
	// waitMax is the longest Retry-After that is sat out. A longer one fails the
	// call, and later calls too until it has passed.
	waitMax = 90 * time.Second
	// banDefault is how long to stay away after a ban that names no end.
	banDefault = 2 * time.Minute

	checkPair = "check the token's market under market.pairs"
)

// refusal is a request that failed, and whether another try may succeed.
type refusal struct {
	text, remedy string
	transient    bool
}

func (r *refusal) Error() string {
	if r.transient {
		return r.text + "; try again later"
	}
	return r.text + "; " + r.remedy
}

// client makes one exchange's requests, spaced and retried.
type client struct {
	venue    venue
	base     string
	http     *http.Client
	redactor *redact.Redactor
	server   fetch.Server
}

func newClient(v venue, config ExchangeConfig) *client {
	return &client{
		venue: v, base: cmp.Or(config.URL, v.url), http: config.Client,
		redactor: redact.New(redact.URLSecrets(config.URL)...),
		server: fetch.Server{
			Retries: retriesMax, FirstWait: max(v.spacing, 500*time.Millisecond), WaitMax: waitMax,
			Limiter: rate.NewLimiter(rate.Every(v.spacing), 2),
		},
	}
}

func acceptJSON() http.Header { return http.Header{"Accept": {"application/json"}} }

func (c *client) rows(ctx context.Context, q query) ([]rawRow, error) {
	address, err := url.Parse(c.base)
	if err != nil {
		return nil, errors.New("market.url is not a URL; correct it")
	}
	path, values := c.venue.request(q)
	address = address.JoinPath(path)
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+values.Encode(), "&")
	request := fetch.Request{URL: address.String(), Header: acceptJSON(), Timeout: requestTimeout, Via: c.http}
	var rows []rawRow
	err = c.server.Do(ctx, request, func(reply fetch.Reply, err error) (bool, error) {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		rows, err = c.read(reply, err)
		r, refused := errors.AsType[*refusal](err)
		return refused && r.transient, err
	})
	if _, paused := errors.AsType[fetch.PausedError](err); paused {
		err = fmt.Errorf("it %w; wait, or use another market.source", err)
	}
	return rows, c.redactor.Error(err)
}

func (c *client) read(reply fetch.Reply, err error) ([]rawRow, error) {
	switch {
	case err != nil && !errors.Is(err, fetch.ErrTooLarge):
		return nil, &refusal{text: "cannot reach it: " + err.Error(), transient: true}
	case reply.Status != http.StatusOK:
		return nil, c.refused(reply)
	case err != nil:
		return nil, &refusal{text: err.Error(), remedy: "check market.url"}
	}
	rows, err := c.venue.rows(reply.Body)
	if _, refused := errors.AsType[*refusal](err); err != nil && !refused {
		return nil, &refusal{text: "its reply holds no candles: " + c.excerpt(reply.Body), remedy: "check market.url"}
	}
	return rows, err
}

func (c *client) excerpt(body []byte) string { return excerpt(c.redactor, string(body), 160) }

// excerpt quotes the start of a reply. It masks before it cuts, so that no half of a secret is left.
func excerpt(secrets *redact.Redactor, text string, chars int) string {
	return fmt.Sprintf("%.*q", chars, secrets.String(text[:min(len(text), 4096)]))
}

func (c *client) refused(reply fetch.Reply) error {
	text := fmt.Sprintf("it answered %d %s", reply.Status, c.excerpt(reply.Body))
	r := &refusal{text: text, remedy: checkPair, transient: retry.Transient(reply.Status)}
	switch reply.Status {
	case http.StatusTeapot: // Binance's ban, for ignoring a 429
		c.server.Pause.Extend(cmp.Or(retry.After(reply.Header), banDefault))
		r.remedy = "this address is banned for a while; wait, or use another market.source"
	case http.StatusUnavailableForLegalReasons, http.StatusForbidden, http.StatusUnauthorized:
		r.remedy = "it does not serve this request from here; use another market.source"
	}
	return r
}
