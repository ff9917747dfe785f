// Package fetch makes HTTP requests that are bounded in time and size, and whose errors never
// quote the URL, which may hold a secret.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"zqagent/internal/redact"
	"zqagent/internal/retry"
)

const bytesMaxDefault = 4 << 20

// ErrTooLarge matches the error for a reply that is over its limit.
var ErrTooLarge = errors.New("its reply is larger")

// Request is a GET or, with a Body, a POST of JSON.
type Request struct {
	URL     string
	Header  http.Header
	Body    []byte
	Timeout time.Duration
	// BytesMax bounds the reply, in whole MiB; by default 4.
	BytesMax int64
	// NoRedirects keeps a key or a body from reaching a server that nobody configured.
	NoRedirects bool
	// Via is by default http.DefaultClient.
	Via *http.Client
}

// Reply is a server's answer. Its Status is 0 when there was none.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send makes a request once. A status is never an error. A reply whose body is cut short or too
// large is returned as far as it was read, beside the error.
func Send(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, errors.New("the URL is malformed")
	}
	request.Header.Set("User-Agent", "zqagent")
	if len(r.Body) > 0 {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, r.Header)
	client := *cmp.Or(r.Via, http.DefaultClient)
	if r.NoRedirects {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, redact.WithoutURL(err)
	}
	defer response.Body.Close()
	limit := cmp.Or(r.BytesMax, bytesMaxDefault)
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(body)) > limit {
		err = fmt.Errorf("%w than %d MiB", ErrTooLarge, limit>>20)
	}
	return Reply{response.StatusCode, response.Header, body}, err
}

// Server sends the requests for one server, and honours its Retry-After across all of them. The
// zero value tries once and never waits. It is safe for concurrent use.
type Server struct {
	Retries   int
	FirstWait time.Duration
	// WaitMax is the longest pause that is sat out. During a longer one, calls fail at once.
	WaitMax time.Duration
	// Limiter, if set, spaces the requests.
	Limiter *rate.Limiter
	Pause   retry.Pause
}

// PausedError is how much longer a server has asked to be left alone.
type PausedError time.Duration

func (e PausedError) Error() string {
	return fmt.Sprint("has asked for no requests for another ", time.Duration(e).Round(time.Second))
}

// Do sends a request, and gives judge what Send returned. It repeats the request while judge
// returns an error and says that another try may help.
func (s *Server) Do(ctx context.Context, r Request, judge func(Reply, error) (again bool, err error)) error {
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err := s.waitTurn(ctx); err != nil {
			return none, backoff.Permanent(err)
		}
		reply, err := Send(ctx, r)
		if reply.Status != http.StatusOK {
			s.Pause.Extend(retry.After(reply.Header))
		}
		again, err := judge(reply, err)
		if !again {
			err = backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(retry.Backoff(s.FirstWait, s.WaitMax)), backoff.WithMaxTries(uint(s.Retries+1)))
	return err
}

func (s *Server) waitTurn(ctx context.Context) error {
	switch left := s.Pause.Left(); {
	case left > s.WaitMax:
		return PausedError(left)
	case !retry.Sleep(ctx, left):
		return ctx.Err()
	case s.Limiter != nil:
		return s.Limiter.Wait(ctx)
	}
	return nil
}
