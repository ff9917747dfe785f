package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"zqagent/internal/errs"
	"zqagent/internal/retry"
)

// DefaultMaxTokens leaves a reasoning model room to think before it answers.
const DefaultMaxTokens = 2000

const (
	defaultTimeout = time.Minute
	defaultPause   = 500 * time.Millisecond
	// waitMax is the longest Retry-After that a call waits out. A longer one
	// rests the model instead, for restMax at most.
	waitMax = 30 * time.Second
	// lastWaitMax is the same for the last model, which no other can stand in for. It
	// outlasts a limit on calls a minute.
	lastWaitMax = 65 * time.Second
	restMax     = 24 * time.Hour
)

// Endpoint is one model on one server.
type Endpoint struct {
	BaseURL string
	APIKey  string
	// Header is sent with every call. Its values are secrets.
	Header http.Header
	Model  string
	// Price is nil when it is not known. Only the count of calls is bounded then.
	Price *Price
}

// Options configure a Client. Only Models is required.
type Options struct {
	// Models are tried in order until one replies.
	Models []Endpoint
	// API is "chat" or "responses". Anything else chats until a model asks for the other.
	API         string
	Temperature float64
	// SendTemperature is by default true, but for models whose makers advise against changing it.
	SendTemperature *bool
	// MaxTokens caps a reply, its thinking included.
	MaxTokens int
	// Format is the response format to try first: json_schema (the default),
	// json_object or none.
	Format string
	// FormatWithTools asks for it even while a tool may be called, on any server.
	FormatWithTools bool
	// Effort is the reasoning_effort to ask for, if any.
	Effort string
	// Timeout bounds one call; by default a minute.
	Timeout time.Duration
	// Retries is how often a passing fault is retried on each model, and Pause
	// the first wait where the server names none.
	Retries int
	Pause   time.Duration
	// Budget pays for every call. Without one nothing is bounded.
	Budget *Budget
	// Adapted, if set, is told of each change that a refusal makes to later calls.
	Adapted func(model, change string)
}

// Client is the Transport for OpenAI-compatible servers. None of its errors or
// replies holds a key, or a secret of a URL.
type Client struct {
	opts    Options
	servers []*server
}

// New returns a client. It makes no call.
func New(opts Options) (*Client, error) {
	if len(opts.Models) == 0 {
		return nil, errors.New("no model is named; set llm.model")
	}
	opts.MaxTokens = cmp.Or(opts.MaxTokens, DefaultMaxTokens)
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	opts.Pause = cmp.Or(opts.Pause, defaultPause)
	if opts.Adapted == nil {
		opts.Adapted = func(string, string) {}
	}
	c := &Client{opts: opts}
	for _, endpoint := range opts.Models {
		s, err := newServer(endpoint, &opts)
		if err != nil {
			return nil, err
		}
		c.servers = append(c.servers, s)
	}
	return c, nil
}

// Name implements Transport.
func (c *Client) Name() string { return c.servers[0].Model }

// Complete implements Transport.
func (c *Client) Complete(ctx context.Context, req *Request) (Reply, error) {
	var reply Reply
	var err error
	reply.Attempts, err = c.withFallbacks(ctx, func(ctx context.Context, x *exchange) error {
		return x.complete(ctx, req, &reply)
	})
	return reply, err
}

// call is one use of a server.
type call func(context.Context, *exchange) error

// withFallbacks tries the servers in order until one serves the call.
func (c *Client) withFallbacks(ctx context.Context, do call) ([]Attempt, error) {
	var attempts []Attempt
	var all []error
	for _, s := range c.servers {
		err := c.callWithRetries(ctx, s, do, &attempts)
		if err == nil {
			return attempts, nil
		}
		all = append(all, fmt.Errorf("%s: %w", s.Model, err))
		if ctx.Err() != nil {
			break
		}
	}
	return attempts, errs.Join("; then ", all...)
}

// callWithRetries calls one server until it serves, or trying again is of no use. It
// ends because retries are counted and every adaptation is one-way.
func (c *Client) callWithRetries(ctx context.Context, s *server, do call, attempts *[]Attempt) error {
	if left := s.pause.Left(); left > 0 {
		return fmt.Errorf("the server asked not to be called for another %s", left.Round(time.Second))
	}
	pauses, patience := retry.Backoff(c.opts.Pause, waitMax), waitMax
	if s == c.servers[len(c.servers)-1] {
		patience = lastWaitMax
	}
	for retries, toolless := 0, false; ; {
		x := &exchange{client: c, server: s, dialect: s.currentDialect(), attempt: Attempt{Model: s.Model}}
		x.toolless = toolless
		f := x.run(ctx, do)
		if f != nil {
			x.attempt.Error, x.attempt.Adapted = f.Error(), s.adapt(x, f)
		}
		if x.sent {
			*attempts = append(*attempts, x.attempt)
		}
		switch {
		case f == nil:
			return nil
		case x.attempt.Adapted == dropToolsOnce:
			toolless = true
			continue
		case x.attempt.Adapted != "":
			c.opts.Adapted(s.Model, x.attempt.Adapted)
			continue
		case !f.transient || ctx.Err() != nil:
			return f
		}
		s.pause.Extend(min(f.retryAfter, restMax))
		retries++
		if retries > c.opts.Retries || f.retryAfter > patience ||
			!retry.Sleep(ctx, cmp.Or(f.retryAfter, pauses.NextBackOff())) {
			return f
		}
	}
}
