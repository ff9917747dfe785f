package tools

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"zqagent/internal/plain"
	"zqagent/internal/redact"
)

const (
	// DefaultTimeout bounds a server's start, and each call.
	DefaultTimeout = 15 * time.Second
	// idleLimit is how long an unused server is kept, so that one that a reload has replaced ends.
	idleLimit = 2 * time.Hour
	// listedMax bounds the tools that are read from a server's list.
	listedMax = 1000
)

// ServerSpec says how a server is reached, by Command or else by URL, and which tools it may offer.
type ServerSpec struct {
	Name    string
	Tools   []string
	Command []string
	// Env is NAME=value pairs.
	Env         []string
	URL, APIKey string
	Header      http.Header
	Timeout     time.Duration
}

// Server is a Model Context Protocol server. It is someone else's program: it gets none of our
// environment, only the tools that the operator names are offered, and whatever it returns is
// bounded and quoted. It is started when first needed, and again after it has failed. It is safe
// for concurrent use.
type Server struct {
	spec    ServerSpec
	secrets *redact.Redactor
	// given masks all that the server was given, even plain words, and so is only for its errors.
	given *redact.Redactor

	// turn is the lock on live. Unlike a mutex, it can be waited for with a time limit.
	turn chan struct{}
	live *connection
}

// connection is one session with a server, from its start until it ends or fails.
type connection struct {
	session *mcp.ClientSession
	listed  []*mcp.Tool
	stderr  *outputTail
	idle    *time.Timer
	// ended is set once the server has answered that it does not know the session.
	ended atomic.Bool
}

// NewServer returns a server that has not been started.
func NewServer(spec ServerSpec, secrets *redact.Redactor) *Server {
	given := redact.ForArguments(slices.Concat(spec.Command[min(1, len(spec.Command)):], spec.Env))
	given.Add(append(redact.HeaderSecrets(spec.Header), spec.APIKey)...)
	return &Server{spec: spec, secrets: secrets, given: given, turn: make(chan struct{}, 1)}
}

// maskError masks the text of one of the server's errors.
func (s *Server) maskError(text string) string { return s.given.String(s.secrets.String(text)) }

// Close ends the server's process or session.
func (s *Server) Close() {
	s.turn <- struct{}{}
	live := s.live
	<-s.turn
	if live != nil {
		s.drop(live)
	}
}

// drop ends a connection, so that the next use makes another.
func (s *Server) drop(c *connection) {
	s.turn <- struct{}{}
	if s.live == c {
		s.live = nil
	}
	<-s.turn
	c.idle.Stop()
	_ = c.session.Close() // how it ended no longer matters
}

func (s *Server) connect(ctx context.Context) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, s.spec.Timeout)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, s.fault(ctx.Err(), nil)
	}
	if s.live != nil {
		s.live.idle.Reset(idleLimit)
		return s.live, nil
	}
	c := &connection{stderr: new(outputTail)}
	if err := s.open(ctx, c); err != nil {
		return nil, s.fault(err, c)
	}
	s.live, c.idle = c, time.AfterFunc(idleLimit, func() { s.drop(c) })
	go func() {
		_ = c.session.Wait() // a server that dies between calls is started again at the next
		s.drop(c)
	}()
	return c, nil
}

func (s *Server) open(ctx context.Context, c *connection) error {
	transport, err := s.transport(c)
	if err != nil {
		return err
	}
	// With no capabilities, a server can ask for neither our files nor our model.
	client := mcp.NewClient(&mcp.Implementation{Name: "zqagent"},
		&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if c.session, err = client.Connect(ctx, transport, nil); err != nil {
		return err
	}
	for tool, err := range c.session.Tools(ctx, nil) {
		if err == nil && len(c.listed) == listedMax {
			err = fmt.Errorf("it lists more than %d tools", listedMax)
		}
		if err != nil {
			_ = c.session.Close() // the first error is the cause
			return err
		}
		c.listed = append(c.listed, tool)
	}
	return nil
}

// fault describes a server's failure, with its last output, and without secrets.
func (s *Server) fault(err error, c *connection) error {
	cause := plain.Quote(s.maskError(redact.WithoutURL(err).Error()), faultCharsMax)
	if errors.Is(err, context.DeadlineExceeded) {
		cause = fmt.Sprintf("no answer in %s", s.spec.Timeout)
	}
	if c != nil {
		if words := strings.TrimSpace(s.maskError(c.stderr.String())); words != "" {
			cause += ", after it wrote " + plain.Quote(words[max(0, len(words)-faultCharsMax):], faultCharsMax)
		}
	}
	return fmt.Errorf("the tool server %s failed: %s; check it under llm.mcp", s.spec.Name, cause)
}
