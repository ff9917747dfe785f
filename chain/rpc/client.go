// Package rpc is a JSON-RPC client for one chain behind several nodes. It batches, retries and
// fails over, reads contracts, blocks and receipts, and has the rules for gas fees.
package rpc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"zqagent/internal/errs"
	"zqagent/internal/lists"
	"zqagent/internal/retry"

	gethrpc "github.com/ethereum/go-ethereum/rpc"
)

const (
	urlsMax = 16
	// preferFirstAfter is how long a fallback serves before the first URL is
	// tried again.
	preferFirstAfter = 10 * time.Minute
	// turnWaitMax is how long a request waits for one node's budget when there are others to ask.
	turnWaitMax = 500 * time.Millisecond
)

// Options tunes a Client. The zero value is right for most uses.
type Options struct {
	// Setting is what errors call the URLs. The default is "rpc_url".
	Setting string
	// Timeout bounds one request to one node. The default is 10 s.
	Timeout time.Duration
	// Passes is how often every URL is tried before a request fails. The default is 3.
	Passes int
	// Backoff is the first wait between passes; it doubles. The default is 250 ms.
	Backoff time.Duration
	// WaitMax bounds one wait. A request fails at once when every node asks for
	// a longer one. The default is 10 s.
	WaitMax time.Duration
	// ReplyBytesMax bounds one reply. The default is 16 MiB.
	ReplyBytesMax int64
	// CallsPerSecond bounds what the whole process asks of each URL. Each call of a
	// batch counts. By default there is no bound.
	CallsPerSecond float64
	// Patience is how long a request waits out rate limits, which the client then
	// learns. By default a refusal is a failure like any other.
	Patience time.Duration
	// Gather is how long a read waits for others that can share its calls. By
	// default none are shared.
	Gather time.Duration
}

func (o Options) withDefaults() Options {
	o.Setting = cmp.Or(o.Setting, "rpc_url")
	o.Timeout = cmp.Or(o.Timeout, 10*time.Second)
	o.Passes = cmp.Or(o.Passes, 3)
	o.Backoff = cmp.Or(o.Backoff, 250*time.Millisecond)
	o.WaitMax = cmp.Or(o.WaitMax, 10*time.Second)
	o.ReplyBytesMax = cmp.Or(o.ReplyBytesMax, 16<<20)
	return o
}

// Client talks to one chain through one or more nodes. It stays with a node
// until that fails, then moves to the next. No error of its holds a URL's path,
// query or userinfo. It is safe for concurrent use.
type Client struct {
	opts    Options
	nodes   []*node
	chainID atomic.Uint64 // 0 until a node has answered

	mu         sync.Mutex
	current    int
	movedAt    time.Time
	gatherings map[gatheringKey]any
}

// Dial connects to the http(s) or ws(s) URLs, which are tried in order. At least
// one must answer, and all that do must serve the same chain; the others are
// checked before their first use.
func Dial(ctx context.Context, urls []string, opts Options) (*Client, error) {
	c, err := DialLater(urls, opts)
	if err != nil {
		return nil, err
	}
	err = c.compareNodes(ctx)
	if err == nil {
		_, err = c.ChainID(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// DialLater is Dial without a request: each node is checked before its first use.
func DialLater(urls []string, opts Options) (*Client, error) {
	c := &Client{opts: opts.withDefaults(), gatherings: map[gatheringKey]any{}}
	if len(urls) == 0 || len(urls) > urlsMax {
		return nil, SettingErrorf("%s has %d URLs; give between 1 and %d", c.opts.Setting, len(urls), urlsMax)
	}
	queueWaitMax := max(c.opts.Patience, c.opts.WaitMax)
	if len(urls) > 1 && c.opts.Patience > 0 {
		queueWaitMax = turnWaitMax
	}
	for i, url := range urls {
		name := c.opts.Setting
		if len(urls) > 1 {
			name = fmt.Sprintf("%s #%d", name, i+1)
		}
		n, err := newNode(name, url, c.opts, queueWaitMax)
		if err != nil {
			c.Close()
			return nil, err
		}
		c.nodes = append(c.nodes, n)
	}
	return c, nil
}

// NewClient wraps a connection to a node in this process. Nothing is retried,
// and Close closes the connection.
func NewClient(conn *gethrpc.Client) *Client {
	opts := Options{Passes: 1, Timeout: time.Minute}.withDefaults()
	local := &node{name: opts.Setting, opts: opts, conn: conn, budget: new(budget), leaveBudget: func() {}}
	return &Client{opts: opts, nodes: []*node{local}}
}

// compareNodes finds a fallback on the wrong chain now, not during an outage.
func (c *Client) compareNodes(ctx context.Context) error {
	if len(c.nodes) == 1 {
		return nil
	}
	ids := make([]uint64, len(c.nodes))
	var asking sync.WaitGroup
	for i, n := range c.nodes {
		asking.Go(func() { ids[i], _ = n.readChainID(ctx) })
	}
	asking.Wait()
	for i, id := range ids {
		if id == 0 {
			continue
		}
		if c.chainID.Load() == 0 {
			c.current, c.movedAt = i, time.Now()
		}
		if err := c.checkChain(c.nodes[i], id); err != nil {
			return err
		}
	}
	return nil
}

// checkChain refuses a node that serves another chain than the first to answer.
func (c *Client) checkChain(n *node, id uint64) error {
	c.chainID.CompareAndSwap(0, id)
	if id != c.chainID.Load() {
		n.chainID.Store(0)
		return SettingErrorf("%w: %s serves chain %d, but chain %d is in use; list only nodes of one network in %s",
			ErrWrongChain, n.name, id, c.chainID.Load(), c.opts.Setting)
	}
	return nil
}

// ChainID returns the id of the chain that the nodes serve.
func (c *Client) ChainID(ctx context.Context) (uint64, error) {
	if id := c.chainID.Load(); id != 0 {
		return id, nil
	}
	err := c.Do(ctx)
	return c.chainID.Load(), err
}

// Options returns the client's options, with their defaults filled in.
func (c *Client) Options() Options { return c.opts }

// Nodes returns how many URLs there are.
func (c *Client) Nodes() int { return len(c.nodes) }

// Rotate moves on to the next URL. Call it when a node answers but has stalled.
func (c *Client) Rotate() { c.leave(c.choose()) }

// Close ends the connections.
func (c *Client) Close() {
	for _, n := range c.nodes {
		n.close()
	}
}

func (c *Client) choose() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != 0 && time.Since(c.movedAt) > preferFirstAfter {
		c.current = 0
	}
	return c.current
}

// leave moves on from node i, unless another goroutine already has.
func (c *Client) leave(i int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == i {
		c.current, c.movedAt = (i+1)%len(c.nodes), time.Now()
	}
}

// Request is one JSON-RPC call and, once answered, its outcome.
type Request struct {
	Method string
	Args   []any
	// Into receives the result. A result that does not fit it is the node's fault.
	Into any
	// Check may refuse a decoded result, and the next node is asked.
	Check func() *Fault
	// Accept says which errors are answers. Any other sends the request to the
	// next node.
	Accept func(*Fault) bool
	// After is an earlier request of the batch, without whose answer this one's
	// does not count.
	After *Request

	Answered bool
	Refusal  *Fault // the error that was accepted
	failures int    // attempts that brought no answer, and may have had an effect
}

func (r *Request) settle(result json.RawMessage, f *Fault) *Fault {
	switch {
	case r.After != nil && !r.After.Answered:
		return Lagging("it gave no current block")
	case f != nil && (r.Accept == nil || !r.Accept(f)):
		return f
	case f != nil:
		r.Refusal = f
	case json.Unmarshal(result, r.Into) != nil:
		return &Fault{Text: "its answer to " + r.Method + " is malformed"}
	case r.Check != nil:
		if f := r.Check(); f != nil {
			return f
		}
	}
	r.Answered = true
	return nil
}

func unanswered(requests []*Request) []*Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r *Request) bool { return r.Answered })
}

// Do gets every request answered, in one batch where the node allows it.
func (c *Client) Do(ctx context.Context, requests ...*Request) error {
	return c.DoWithin(ctx, c.opts.Passes, requests...)
}

// DoWithin gives up after that many passes over the nodes without one answer. A
// pass that met a rate limit does not count while the client's patience lasts.
func (c *Client) DoWithin(ctx context.Context, passes int, requests ...*Request) error {
	waits := retry.Backoff(c.opts.Backoff, c.opts.WaitMax)
	for fruitless, progressAt := 0, time.Now(); ; {
		err := c.pass(ctx, requests)
		if err == nil || ctx.Err() != nil {
			return err
		}
		left := unanswered(requests)
		progressed := len(left) < len(requests)
		if progressed {
			fruitless, progressAt = 0, time.Now()
			waits.Reset()
		}
		requests = left
		pause := slices.Min(lists.Map(c.nodes, func(n *node) time.Duration { return n.pause.Left() }))
		if errors.Is(err, errLimited) && time.Since(progressAt)+pause < c.opts.Patience {
			pause = max(pause, shortestProbeGap/10) // the budget does the rest of the waiting
		} else {
			if !progressed {
				fruitless++
			}
			if fruitless >= passes || pause > c.opts.WaitMax || errors.Is(err, errLimited) {
				return err
			}
			pause = max(pause, waits.NextBackOff())
		}
		resume := markQueued(ctx)
		slept := retry.Sleep(ctx, pause)
		resume()
		if !slept {
			return fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
	}
}

// pass asks each node in turn for what is still unanswered.
func (c *Client) pass(ctx context.Context, requests []*Request) error {
	var failures []error
	first := c.choose()
	for step := range c.nodes {
		i := (first + step) % len(c.nodes)
		err := c.ask(ctx, c.nodes[i], unanswered(requests))
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("asking %s: %w", c.nodes[i].name, ctx.Err())
		}
		failures = append(failures, err)
		c.leave(i)
	}
	return errs.Join(". ", failures...)
}

func (c *Client) ask(ctx context.Context, n *node, requests []*Request) error {
	if pause := n.pause.Left(); pause > 0 {
		return n.explain(&Fault{
			limited: true, Text: fmt.Sprintf("it asked for a pause of %s more", pause.Round(time.Second)),
		})
	}
	id, f := n.readChainID(ctx)
	if f != nil {
		return n.explain(f)
	}
	if err := c.checkChain(n, id); err != nil {
		return err
	}
	if f := n.serve(ctx, requests); f != nil {
		return n.explain(f)
	}
	return nil
}

// Call makes one request that is safe to repeat, and decodes its result into result.
func (c *Client) Call(ctx context.Context, result any, method string, args ...any) error {
	return c.Do(ctx, &Request{Method: method, Args: args, Into: result})
}
