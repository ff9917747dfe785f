package chain

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"zqagent/internal/retry"

	"github.com/ethereum/go-ethereum/rpc"
)

const (
	urlsMax = 16
	// preferFirstAfter is how long a fallback serves before the first URL is
	// tried again.
	preferFirstAfter = 10 * time.Minute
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
}

func (o Options) withDefaults() Options {
	return Options{
		Setting:       cmp.Or(o.Setting, "rpc_url"),
		Timeout:       cmp.Or(o.Timeout, 10*time.Second),
		Passes:        cmp.Or(o.Passes, 3),
		Backoff:       cmp.Or(o.Backoff, 250*time.Millisecond),
		WaitMax:       cmp.Or(o.WaitMax, 10*time.Second),
		ReplyBytesMax: cmp.Or(o.ReplyBytesMax, 16<<20),
	}
}

// Client talks to one chain through one or more nodes. It stays with a node
// until that fails, then moves to the next. No error of its holds a URL's path,
// query or userinfo. It is safe for concurrent use.
type Client struct {
	opts  Options
	nodes []*node

	mu      sync.Mutex
	chainID uint64 // 0 until a node has answered
	current int
	movedAt time.Time
}

// Dial connects to the http(s) or ws(s) URLs, which are tried in order. At least
// one must answer, and all that do must serve the same chain; the others are
// checked before their first use.
func Dial(ctx context.Context, urls []string, opts Options) (*Client, error) {
	c := &Client{opts: opts.withDefaults()}
	if len(urls) == 0 || len(urls) > urlsMax {
		return nil, settingf("%s has %d URLs; give between 1 and %d", c.opts.Setting, len(urls), urlsMax)
	}
	for i, url := range urls {
		name := c.opts.Setting
		if len(urls) > 1 {
			name = fmt.Sprintf("%s #%d", name, i+1)
		}
		n, err := newNode(name, url, c.opts)
		if err != nil {
			return nil, err
		}
		c.nodes = append(c.nodes, n)
	}
	err := c.compareNodes(ctx)
	if err == nil {
		_, err = c.ChainID(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// NewClient wraps a connection to a node in this process. Nothing is retried,
// and Close closes the connection.
func NewClient(conn *rpc.Client) *Client {
	opts := Options{Passes: 1, Timeout: time.Minute}.withDefaults()
	return &Client{opts: opts, nodes: []*node{{name: opts.Setting, opts: opts, conn: conn}}}
}

// compareNodes finds a fallback on the wrong chain now, not during an outage.
func (c *Client) compareNodes(ctx context.Context) error {
	if len(c.nodes) == 1 {
		return nil
	}
	ids := make([]uint64, len(c.nodes))
	var asking sync.WaitGroup
	for i, n := range c.nodes {
		asking.Go(func() { ids[i], _ = n.identify(ctx) })
	}
	asking.Wait()
	for i, id := range ids {
		if id == 0 {
			continue
		}
		if c.chainID == 0 {
			c.current, c.movedAt = i, time.Now()
		}
		if err := c.admit(c.nodes[i], id); err != nil {
			return err
		}
	}
	return nil
}

// admit refuses a node that serves another chain than the first to answer.
func (c *Client) admit(n *node, id uint64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chainID = cmp.Or(c.chainID, id)
	if id != c.chainID {
		n.forget()
		return settingf("%w: %s serves chain %d, but chain %d is in use; list only nodes of one network in %s",
			ErrWrongChain, n.name, id, c.chainID, c.opts.Setting)
	}
	return nil
}

// ChainID returns the id of the chain that the nodes serve.
func (c *Client) ChainID(ctx context.Context) (uint64, error) {
	known := func() uint64 {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.chainID
	}
	if id := known(); id != 0 {
		return id, nil
	}
	err := c.do(ctx)
	return known(), err
}

// Call makes one JSON-RPC request that is safe to repeat, and decodes its result
// into result. A call that reverts returns a *RevertError.
func (c *Client) Call(ctx context.Context, result any, method string, args ...any) error {
	r := &request{method: method, args: args, into: result, accept: (*fault).reverted}
	if err := c.do(ctx, r); err != nil || r.refusal == nil {
		return err
	}
	return scene{}.describe(r.refusal.data, r.refusal.text)
}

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

// request is one JSON-RPC call and, once answered, its outcome.
type request struct {
	method string
	args   []any
	// into receives the result. A result that does not fit it is the node's fault.
	into any
	// check may refuse a decoded result, and the next node is asked.
	check func() *fault
	// accept says which errors are answers. Any other sends the request to the
	// next node.
	accept func(*fault) bool
	// after is an earlier request of the batch, without whose answer this one's
	// does not count.
	after *request

	answered bool
	refusal  *fault // the error that was accepted
	failures int    // attempts that brought no answer, and may have had an effect
}

func (r *request) settle(result json.RawMessage, f *fault) *fault {
	switch {
	case r.after != nil && !r.after.answered:
		return lagging("it gave no current block")
	case f != nil && (r.accept == nil || !r.accept(f)):
		return f
	case f != nil:
		r.refusal = f
	case json.Unmarshal(result, r.into) != nil:
		return &fault{text: "its answer to " + r.method + " is malformed"}
	case r.check != nil:
		if f := r.check(); f != nil {
			return f
		}
	}
	r.answered = true
	return nil
}

func unanswered(requests []*request) []*request {
	return slices.DeleteFunc(slices.Clone(requests), func(r *request) bool { return r.answered })
}

// do gets every request answered, in one batch where the node allows it.
func (c *Client) do(ctx context.Context, requests ...*request) error {
	return c.persist(ctx, c.opts.Passes, requests)
}

// persist gives up after that many passes over the nodes without one answer.
func (c *Client) persist(ctx context.Context, passes int, requests []*request) error {
	waits := retry.Backoff(c.opts.Backoff, c.opts.WaitMax)
	for fruitless := 0; ; {
		err := c.pass(ctx, requests)
		if err == nil || ctx.Err() != nil {
			return err
		}
		left := unanswered(requests)
		if fruitless++; len(left) < len(requests) {
			fruitless = 0
			waits.Reset()
		}
		requests = left
		rest := c.shortestRest()
		if fruitless >= passes || rest > c.opts.WaitMax {
			return err
		}
		if !retry.Sleep(ctx, max(rest, waits.NextBackOff())) {
			return fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
	}
}

func (c *Client) shortestRest() time.Duration {
	rest := c.nodes[0].pause.Left()
	for _, n := range c.nodes[1:] {
		rest = min(rest, n.pause.Left())
	}
	return rest
}

// pass asks each node in turn for what is still unanswered.
func (c *Client) pass(ctx context.Context, requests []*request) error {
	var failures nodeErrors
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
	return failures
}

func (c *Client) ask(ctx context.Context, n *node, requests []*request) error {
	if rest := n.pause.Left(); rest > 0 {
		return n.explain(&fault{limited: true, text: fmt.Sprintf("it asked for a pause of %s more", rest.Round(time.Second))})
	}
	id, f := n.identify(ctx)
	if f != nil {
		return n.explain(f)
	}
	if err := c.admit(n, id); err != nil {
		return err
	}
	if f := n.serve(ctx, requests); f != nil {
		return n.explain(f)
	}
	return nil
}

// nodeErrors is why each node failed.
type nodeErrors []error

func (e nodeErrors) Error() string {
	texts := make([]string, len(e))
	for i, err := range e {
		texts[i] = err.Error()
	}
	return strings.Join(texts, ". ")
}

func (e nodeErrors) Unwrap() []error { return e }

// settingError matches ErrSetting without repeating its words.
type settingError struct{ error }

func (e settingError) Unwrap() error { return e.error }

func (settingError) Is(target error) bool { return target == ErrSetting }

func settingf(format string, args ...any) error {
	return settingError{fmt.Errorf(format, args...)}
}
