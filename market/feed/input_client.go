package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"zqagent/internal/fetch"
	"zqagent/internal/redact"
	"zqagent/internal/retry"
	"zqagent/market/candlefile"
)

const inputTimeout = 10 * time.Second

// inputClient asks one input's server. It does not retry: its caller comes back.
type inputClient struct {
	InputSpec
	secrets *redact.Redactor
	server  fetch.Server
}

func newInputClient(spec InputSpec) *inputClient {
	return &inputClient{InputSpec: spec, secrets: redact.New(append(redact.URLSecrets(spec.URL), spec.APIKey)...)}
}

// ask makes a request, as a POST if it has a body, and returns the JSON that it is answered with.
func (c *inputClient) ask(ctx context.Context, address, body string) (doc gjson.Result, err error) {
	request := fetch.Request{
		URL: address, Header: acceptJSON(), Body: []byte(body), Timeout: inputTimeout, NoRedirects: c.APIKey != "",
	}
	switch {
	case c.APIKey == "":
	case c.APIKeyHeader == "":
		request.Header.Set("Authorization", "Bearer "+c.APIKey)
	default:
		request.Header.Set(c.APIKeyHeader, c.APIKey)
	}
	err = c.server.Do(ctx, request, func(reply fetch.Reply, err error) (bool, error) {
		doc, err = c.read(reply, err)
		return false, err
	})
	if _, paused := errors.AsType[fetch.PausedError](err); paused {
		err = fmt.Errorf("its server %w; wait", err)
	}
	return doc, c.secrets.Error(err)
}

func (c *inputClient) read(reply fetch.Reply, err error) (gjson.Result, error) {
	switch text := string(reply.Body); {
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("its server gave no answer in %s; check its url", inputTimeout)
	case err != nil && !errors.Is(err, fetch.ErrTooLarge):
		err = fmt.Errorf("its server cannot be reached (%w); check its url", err)
	case reply.Status != http.StatusOK:
		remedy := "check its settings"
		switch binance := c.Preset == "binance_funding"; {
		case retry.Transient(reply.Status):
			remedy = "try again later"
		case binance && reply.Status == http.StatusUnavailableForLegalReasons:
			remedy = "Binance refuses this machine's country, as it does the US, so use the preset " +
				"hyperliquid_funding, whose rate is per hour and not per 8 hours"
		case reply.Status == http.StatusUnavailableForLegalReasons:
			remedy = "it refuses this machine's country, so use another source"
		}
		err = fmt.Errorf("its server answered %d %s; %s", reply.Status, c.excerpt(text), remedy)
	case err != nil:
		err = fmt.Errorf("%w; ask its server for less", err)
	case !gjson.Valid(text):
		err = fmt.Errorf("its reply %s is not JSON; check its url", c.excerpt(text))
	default:
		return gjson.Parse(text), nil
	}
	return gjson.Result{}, err
}

func (c *inputClient) excerpt(text string) string { return excerpt(c.secrets, text, 100) }

// document fetches a JSON address of the user's.
func (c *inputClient) document(ctx context.Context, _, now int64) ([]candlefile.Value, error) {
	doc, err := c.ask(ctx, c.URL, "")
	if err != nil {
		return nil, err
	}
	found := doc.Get(c.Path)
	switch {
	case !found.Exists() || found.IsArray() && len(found.Array()) == 0:
		return nil, fmt.Errorf("its reply %s has nothing at %q; correct its path", c.excerpt(doc.Raw), c.Path)
	case c.TimePath != "":
		return c.points(doc, c.Path, c.TimePath)
	case found.IsArray():
		return nil, fmt.Errorf("its reply has a list at %q; lead its path to one number, "+
			"or give the stamps with time_path", c.Path)
	}
	value, err := c.number(found)
	if err != nil {
		return nil, err
	}
	return []candlefile.Value{{Time: now, Value: value}}, nil
}

// points pairs the numbers at one path with the stamps at another. A null is a gap.
func (c *inputClient) points(doc gjson.Result, path, timePath string) ([]candlefile.Value, error) {
	values, stamps := doc.Get(path).Array(), doc.Get(timePath).Array()
	if len(values) != len(stamps) || len(values) == 0 && !doc.Get(path).IsArray() {
		return nil, fmt.Errorf("its reply %s has %d values at %q and %d stamps at %q; check its settings",
			c.excerpt(doc.Raw), len(values), path, len(stamps), timePath)
	}
	points := make([]candlefile.Value, 0, len(values))
	for i := range values {
		if values[i].Type == gjson.Null {
			continue
		}
		value, valueErr := c.number(values[i])
		stamp, stampErr := c.stamp(stamps[i])
		if err := cmp.Or(valueErr, stampErr); err != nil {
			return nil, err
		}
		points = append(points, candlefile.Value{Time: stamp, Value: value})
	}
	return points, nil
}

// number takes a number in quotes too, as most exchanges write them.
func (c *inputClient) number(found gjson.Result) (float64, error) {
	value, err := strconv.ParseFloat(strings.Trim(found.Raw, `" `), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("its value %s is not a number; check its path", c.excerpt(found.String()))
	}
	return value, nil
}

// stamp reads Unix seconds or milliseconds, or an ISO date or time.
func (c *inputClient) stamp(found gjson.Result) (int64, error) {
	const earliest = 1e9 // in 2001
	if count, err := c.number(found); err == nil {
		if count >= 1000*earliest {
			count /= 1000
		}
		if count >= earliest && count < 10*earliest {
			return int64(count), nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if at, err := time.Parse(layout, found.String()); err == nil {
			return at.Unix(), nil
		}
	}
	return 0, fmt.Errorf("its stamp %s is neither Unix seconds or milliseconds nor an ISO time; "+
		"check its time_path", c.excerpt(found.String()))
}
