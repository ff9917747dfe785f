package notify

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

const (
	marker   = "MARKERsecret123"
	patience = 30 * time.Second
)

type post struct {
	at   time.Time
	path string
	body map[string]any
}

// server records what it is sent. answer gets the number of earlier requests.
type server struct {
	*httptest.Server
	mu    sync.Mutex
	posts []post
}

func newServer(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, n int, body map[string]any)) *server {
	s := new(server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := post{at: time.Now(), path: r.URL.Path}
		_ = json.NewDecoder(r.Body).Decode(&p.body)
		s.mu.Lock()
		n := len(s.posts)
		s.posts = append(s.posts, p)
		s.mu.Unlock()
		if answer != nil {
			answer(w, r, n, p.body)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) seen() []post {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posts)
}

func (s *server) await(t *testing.T, n int) []post {
	t.Helper()
	require.Eventually(t, func() bool { return len(s.seen()) >= n }, patience, 2*time.Millisecond)
	return s.seen()
}

func (s *server) texts() (texts []string) {
	for _, p := range s.seen() {
		texts = append(texts, p.body["text"].(string))
	}
	return texts
}

func newOutbox(t *testing.T, service Service) (*Outbox, *observer.ObservedLogs) {
	core, logs := observer.New(zap.DebugLevel)
	o := NewOutbox(service, zap.New(core))
	t.Cleanup(func() { o.Close(expired()) })
	return o, logs
}

func expired() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func say(event Event, text string) Message {
	return Message{Time: time.Now(), Event: event, Text: text}
}
