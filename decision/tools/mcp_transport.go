package tools

import (
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"zqagent/internal/lists"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// messageBytesMax bounds one message from a server.
	messageBytesMax = 1 << 20
	// stopWait is how long a process gets to end, before each stronger request.
	stopWait      = time.Second
	stderrKeptMax = 4 << 10
)

func (s *Server) transport(c *connection) (mcp.Transport, error) {
	if s.spec.URL != "" {
		// A redirect could take the key to another server.
		client := &http.Client{
			Transport:     boundedHTTP{s.spec.APIKey, s.spec.Header, &c.ended},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		return &mcp.StreamableClientTransport{Endpoint: s.spec.URL, HTTPClient: client, MaxRetries: -1,
			DisableStandaloneSSE: true, MaxEventSize: messageBytesMax}, nil
	}
	program, err := exec.LookPath(s.spec.Command[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return nil, err
	}
	// The operator names it, and the session ends it.
	cmd := exec.Command(program, s.spec.Command[1:]...) //nolint:gosec,noctx
	// A script such as npx looks for its interpreter, which is usually beside it. The operator's
	// own PATH, being later, wins.
	cmd.Env = append([]string{"PATH=" + filepath.Dir(program) + ":/usr/local/bin:/usr/bin:/bin"}, s.spec.Env...)
	cmd.Stderr, cmd.WaitDelay = c.stderr, stopWait
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: stopWait, MaxLineLength: messageBytesMax}, nil
}

// boundedHTTP sends the key and headers, cuts off a reply that is too large, and notes a session
// that has ended.
type boundedHTTP struct {
	key    string
	header http.Header
	ended  *atomic.Bool
}

func (b boundedHTTP) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if b.key != "" {
		request.Header.Set("Authorization", "Bearer "+b.key)
	}
	maps.Copy(request.Header, b.header)
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// The protocol says 404, and some servers say 400. The SDK misses either if it has a JSON-RPC body.
	refused := reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusBadRequest
	if refused && request.Header.Get("Mcp-Session-Id") != "" {
		b.ended.Store(true)
	}
	reply.Body = http.MaxBytesReader(nil, reply.Body, messageBytesMax)
	return reply, nil
}

// outputTail keeps the end of what a process writes, which usually says why it died.
type outputTail struct {
	mu   sync.Mutex
	text []byte
}

func (l *outputTail) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = lists.Last(append(l.text, p...), stderrKeptMax)
	return len(p), nil
}

func (l *outputTail) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}
