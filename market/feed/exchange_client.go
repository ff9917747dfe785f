package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"zqagent/internal/redact"
	"zqagent/internal/retry"
)

const (
	replyBytesMax  = 4 << 20
	requestTimeout = 20 * time.Second
	triesMax       = 5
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
	venue      venue
	base       string
	http       *http.Client
	redactor   *redact.Redactor
	limiter    *rate.Limiter
	firstRetry time.Duration
	pause      retry.Pause
}

func newClient(v venue, config ExchangeConfig) *client {
	return &client{
		venue: v, base: cmp.Or(config.URL, v.url), http: cmp.Or(config.Client, http.DefaultClient),
		redactor: redact.New(redact.URLSecrets(config.URL)...),
		limiter:  rate.NewLimiter(rate.Every(v.spacing), 2), firstRetry: max(v.spacing, 500*time.Millisecond),
	}
}

func (c *client) rows(ctx context.Context, q query) ([]rawRow, error) {
	address, err := url.Parse(c.base)
	if err != nil {
		return nil, errors.New("market.url is not a URL; correct it")
	}
	path, values := c.venue.request(q)
	address = address.JoinPath(path)
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+values.Encode(), "&")
	rows, err := backoff.Retry(ctx, func() ([]rawRow, error) {
		rows, err := c.try(ctx, address.String())
		if r, ok := errors.AsType[*refusal](err); err != nil && (!ok || !r.transient) {
			err = backoff.Permanent(err)
		}
		return rows, err
	}, backoff.WithBackOff(retry.Backoff(c.firstRetry, waitMax)), backoff.WithMaxTries(triesMax))
	return rows, c.redactor.Error(err)
}

// waitTurn waits until a request may be made.
func (c *client) waitTurn(ctx context.Context) error {
	quiet := c.pause.Left()
	if quiet > waitMax {
		return fmt.Errorf("it has asked for no requests for another %s; wait, or use another market.source", quiet.Round(time.Second))
	}
	if !retry.Sleep(ctx, quiet) {
		return ctx.Err()
	}
	return c.limiter.Wait(ctx)
}

func (c *client) try(ctx context.Context, address string) ([]rawRow, error) {
	if err := c.waitTurn(ctx); err != nil {
		return nil, err
	}
	status, header, body, err := c.get(ctx, address)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, &refusal{text: "cannot reach it: " + redact.WithoutURL(err).Error(), transient: true}
	case status != http.StatusOK:
		return nil, c.refused(status, header, body)
	case len(body) > replyBytesMax:
		return nil, &refusal{text: "its reply is larger than 4 MiB", remedy: "check market.url"}
	}
	rows, err := c.venue.rows(body)
	if _, refused := errors.AsType[*refusal](err); err != nil && !refused {
		return nil, &refusal{text: "its reply holds no candles: " + c.excerpt(body), remedy: "check market.url"}
	}
	return rows, err
}

func (c *client) get(ctx context.Context, address string) (status int, header http.Header, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "zqagent")
	reply, err := c.http.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer reply.Body.Close()
	body, err = io.ReadAll(io.LimitReader(reply.Body, replyBytesMax+1))
	return reply.StatusCode, reply.Header, body, err
}

// excerpt masks before it cuts, so that no half of a secret is left.
func (c *client) excerpt(body []byte) string {
	return fmt.Sprintf("%.160q", c.redactor.String(string(body[:min(len(body), 4096)])))
}

func (c *client) refused(status int, header http.Header, body []byte) error {
	r := &refusal{text: fmt.Sprintf("it answered %d %s", status, c.excerpt(body)), remedy: checkPair, transient: retry.Transient(status)}
	wait := retry.After(header)
	switch status {
	case http.StatusTeapot: // Binance's ban, for ignoring a 429
		wait, r.remedy = cmp.Or(wait, banDefault), "this address is banned for a while; wait, or use another market.source"
	case http.StatusUnavailableForLegalReasons, http.StatusForbidden, http.StatusUnauthorized:
		r.remedy = "it does not serve this request from here; use another market.source"
	}
	c.pause.Extend(wait)
	return r
}
