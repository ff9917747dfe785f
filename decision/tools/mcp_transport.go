package tools

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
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

func (s *Server) transport(stderr io.Writer) (mcp.Transport, error) {
	if s.spec.URL != "" {
		// A redirect could take the key to another server.
		client := &http.Client{
			Transport:     boundedHTTP{s.spec.APIKey},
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
	cmd.Stderr, cmd.WaitDelay = stderr, stopWait
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: stopWait, MaxLineLength: messageBytesMax}, nil
}

// boundedHTTP sends the key, and cuts off a reply that is too large.
type boundedHTTP struct{ key string }

func (b boundedHTTP) RoundTrip(request *http.Request) (*http.Response, error) {
	if b.key != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.key)
	}
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, messageBytesMax)
	}
	return reply, err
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
