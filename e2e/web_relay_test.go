package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// relay stands before a server of the test's, as a connection that can fail or be slow.
type relay struct {
	url string
	// trouble is called with each request before it is passed on.
	trouble atomic.Pointer[func(*http.Request)]
}

func newRelay(t *testing.T, to string) *relay {
	target, err := url.Parse(to)
	require.NoError(t, err)
	r, proxy := new(relay), httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if trouble := r.trouble.Load(); trouble != nil {
			(*trouble)(request)
		}
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *relay) on(part string, trouble func()) {
	r.trouble.Store(new(func(request *http.Request) {
		if strings.Contains(request.URL.String(), part) {
			trouble()
		}
	}))
}

func (r *relay) mend() { r.trouble.Store(nil) }

// cut drops the connection of every request whose address has the part.
func (r *relay) cut(part string) { r.on(part, func() { panic(http.ErrAbortHandler) }) }

// hold keeps such requests waiting until release. arrived gets a value for the first.
func (r *relay) hold(t *testing.T, part string) (arrived <-chan struct{}, release func()) {
	first, released := make(chan struct{}, 1), make(chan struct{})
	r.on(part, func() {
		select {
		case first <- struct{}{}:
		default:
		}
		select {
		case <-released:
		case <-t.Context().Done():
		}
	})
	return first, func() { close(released) }
}
