package rpc

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"zqagent/internal/errs"
	"zqagent/internal/redact"
	"zqagent/internal/retry"

	"github.com/ethereum/go-ethereum/common/hexutil"
	gethrpc "github.com/ethereum/go-ethereum/rpc"
)

const (
	batchElementsMax = 100
	// batchElementsSafe is a size that even public nodes' rate limits let through.
	batchElementsSafe = 10
	// batchLimitKept is how long a learned limit holds, since one bad reply can teach it.
	batchLimitKept = time.Hour
	// pauseMax bounds the pause that a Retry-After header can impose, because an
	// exit may be waiting.
	pauseMax = time.Minute
)

// node is one URL, with what has been learned about it.
type node struct {
	name    string
	url     string // empty for a node in this process
	secrets *redact.Redactor
	opts    Options
	http    *http.Client
	pause   retry.Pause
	chainID atomic.Uint64 // 0 until asked, and again after a broken connection

	budget       *budget
	leaveBudget  func()
	queueWaitMax time.Duration

	mu       sync.Mutex
	conn     *gethrpc.Client // nil until first used
	batchMax int
	shrunkAt time.Time
}

func newNode(name, address string, opts Options, queueWaitMax time.Duration) (*node, error) {
	address = strings.TrimSpace(address)
	// The parser's error quotes the URL, so it is dropped.
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" ||
		!slices.Contains([]string{"http", "https", "ws", "wss"}, parsed.Scheme) {
		return nil, SettingErrorf("%s is not a node's URL; write one that starts with https://, http://, "+
			"wss:// or ws://", name)
	}
	budget, leave := joinBudget(address, opts.CallsPerSecond)
	return &node{
		budget: budget, leaveBudget: leave, queueWaitMax: queueWaitMax,
		name: name, url: address, secrets: redact.ForURL(parsed), opts: opts,
		http: &http.Client{Transport: newTransport(opts.ReplyBytesMax)},
	}, nil
}

func (n *node) connect(ctx context.Context) (*gethrpc.Client, error) {
	n.mu.Lock()
	conn := n.conn
	n.mu.Unlock()
	if conn != nil {
		return conn, nil
	}
	conn, err := gethrpc.DialOptions(ctx, n.url, gethrpc.WithHTTPClient(n.http),
		gethrpc.WithWebsocketMessageSizeLimit(n.opts.ReplyBytesMax))
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.conn != nil {
		conn.Close()
	} else {
		n.conn = conn
	}
	return n.conn, nil
}

func (n *node) close() {
	n.leaveBudget()
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.conn != nil {
		n.conn.Close()
	}
	if n.http != nil {
		n.http.CloseIdleConnections()
	}
}

func (n *node) readChainID(ctx context.Context) (uint64, *Fault) {
	id := hexutil.Uint64(n.chainID.Load())
	if id != 0 {
		return uint64(id), nil
	}
	if f := n.serve(ctx, []*Request{{Method: "eth_chainId", Into: &id}}); f != nil {
		return 0, f
	}
	if id == 0 {
		return 0, &Fault{Text: "it names no chain id"}
	}
	n.chainID.Store(uint64(id))
	return uint64(id), nil
}

// serve sends the requests in batches that the node takes, halving a batch that
// it refuses for its size and remembering the smaller size.
func (n *node) serve(ctx context.Context, requests []*Request) *Fault {
	for len(requests) > 0 {
		turn, granted := n.budget.take(ctx, min(len(requests), n.batchLimit()), n.queueWaitMax)
		if !granted {
			return &Fault{
				limited: true, Text: "more calls are waiting than its limit, or rpc_calls_per_second, lets through",
			}
		}
		size := turn.calls
		f, refused := n.sendBatch(ctx, requests[:size])
		if n.opts.Patience == 0 && !turn.probe {
			refused = 0 // a client that will not wait has no use for what it would learn
		}
		n.budget.finish(turn, refused)
		left := unanswered(requests)
		switch {
		case f == nil:
		case size > 1 && f.batchTooLarge():
			n.shrink(size)
		case size > batchElementsSafe && f.rateLimited() && len(left) == len(requests):
			// A limiter that counts calls refuses a batch above its burst for ever.
			n.shrink(size)
			return f
		default:
			return f
		}
		requests = left
	}
	return nil
}

func (n *node) batchLimit() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if time.Since(n.shrunkAt) > batchLimitKept {
		n.batchMax = batchElementsMax
	}
	return n.batchMax
}

func (n *node) shrink(refused int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.batchMax, n.shrunkAt = min(n.batchMax, (refused+1)/2), time.Now()
}

// sendBatch is one round trip. It keeps every answer, and returns the first failure
// and how many calls were refused for their rate.
func (n *node) sendBatch(ctx context.Context, requests []*Request) (first *Fault, refused int) {
	results := make([]json.RawMessage, len(requests))
	batch := make([]gethrpc.BatchElem, len(requests))
	for i, r := range requests {
		batch[i] = gethrpc.BatchElem{Method: r.Method, Args: r.Args, Result: &results[i]}
	}
	whole := n.faultOf(n.roundTrip(ctx, batch))
	for i, r := range requests {
		f := cmp.Or(whole, n.faultOf(batch[i].Error))
		limited := f != nil && f.rateLimited()
		if limited {
			refused++
		} else if whole == nil {
			f = r.settle(results[i], f)
		}
		if f != nil && !limited {
			r.failures++
		}
		first = cmp.Or(first, f)
	}
	if whole != nil {
		n.pause.Extend(min(whole.retryAfter, pauseMax))
		if whole.noReply {
			n.chainID.Store(0) // whatever comes back on this port may be another chain
		}
	}
	return first, refused
}

func (n *node) roundTrip(ctx context.Context, batch []gethrpc.BatchElem) error {
	ctx, cancel := context.WithTimeout(ctx, n.opts.Timeout)
	defer cancel()
	conn, err := n.connect(ctx)
	if err != nil {
		return err
	}
	if len(batch) > 1 {
		return conn.BatchCallContext(ctx, batch)
	}
	// Private relays take no batches, not even of one.
	err = conn.CallContext(ctx, batch[0].Result, batch[0].Method, batch[0].Args...)
	if isAnswer(err) {
		batch[0].Error, err = err, nil
	}
	return err
}

// explain turns a failure into an error with the node's name and a remedy.
func (n *node) explain(f *Fault) error {
	err := n.describe(f)
	if (f.code != 0 || f.status/100 == 4) && !f.rateLimited() {
		return errs.Reword(err.Error(), err, ErrRefused)
	}
	return err
}

func (n *node) describe(f *Fault) error {
	switch {
	case f.behind():
		return fmt.Errorf("%w: %s: %s; wait for it, or add another URL", ErrNodeBehind, n.name, f.Text)
	case f.rateLimited():
		err := fmt.Errorf("%s is limiting requests: %s; add another URL, or use a larger plan", n.name, f.Text)
		if n.budget.refusing() < n.opts.Patience { // a longer refusal is a spent quota
			return errs.Reword(err.Error(), errLimited)
		}
		return err
	case f.status == http.StatusUnauthorized || f.status == http.StatusForbidden:
		return fmt.Errorf("%s refused access: %s; check the key in the URL", n.name, f.Text)
	}
	return fmt.Errorf("%s failed: %s; check the URL and that the node is running", n.name, f.Text)
}
