package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/internal/retry"
)

func serve(t *testing.T, handler http.HandlerFunc) Request {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Request{URL: server.URL + "/?key=hunter2", Timeout: time.Minute}
}

func TestAReplyMayFillItsLimitButNotPassIt(t *testing.T) {
	for size, want := range map[int]error{1 << 20: nil, 1<<20 + 1: ErrTooLarge} {
		r := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) })
		r.BytesMax = 1 << 20
		_, err := Send(t.Context(), r)
		assert.ErrorIs(t, err, want)
	}
}

func TestErrorsLeaveOutTheURL(t *testing.T) {
	r := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	r.Timeout = 10 * time.Millisecond
	_, err := Send(t.Context(), r)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.NotContains(t, err.Error(), "hunter2")
	r.URL += "\n"
	_, err = Send(t.Context(), r)
	assert.EqualError(t, err, "the URL is malformed")
}

func TestRedirectsAreFollowedUnlessForbidden(t *testing.T) {
	r := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/moved", http.StatusFound)
		}
	})
	for forbidden, want := range map[bool]int{false: http.StatusOK, true: http.StatusFound} {
		r.NoRedirects = forbidden
		reply, err := Send(t.Context(), r)
		require.NoError(t, err)
		assert.Equal(t, want, reply.Status)
	}
}

func TestAServerIsAskedAgainOnlyWhileThatMayHelp(t *testing.T) {
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		status     int
		retryAfter string
		requests   int32
		want       string
	}{
		"success":       {200, "", 1, ""},
		"lasting fault": {404, "", 1, "refused"},
		"passing fault": {503, "", 3, "refused"},
		"short pause":   {429, "0.01", 3, "refused"},
		"long pause":    {429, "3600", 1, "has asked for no requests for another"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			r := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
			})
			server := Server{Retries: 2, FirstWait: time.Millisecond, WaitMax: time.Second}
			err := server.Do(t.Context(), r, func(reply Reply, err error) (bool, error) {
				if reply.Status != http.StatusOK {
					err = refused
				}
				return retry.Transient(reply.Status), err
			})
			assert.Equal(t, c.requests, requests.Load())
			if c.want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.want)
			}
		})
	}
}
