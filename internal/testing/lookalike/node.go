package lookalike

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	gethrpc "github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/require"

	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/internal/lists"
)

// Limits say what a node refuses. The zero value refuses nothing.
type Limits struct {
	// Calls are served in any Window. Each call of a batch counts, and a batch that
	// does not fit is refused whole.
	Calls  int
	Window time.Duration
	// States is how many of the newest blocks can be called at.
	States uint64
	// BlocksFor is for how much chain time blocks and receipts are kept.
	BlocksFor time.Duration
	NoLogs    bool
	// NoReceipts refuses every receipt by its hash, and NoTransactions every transaction.
	NoReceipts, NoTransactions bool
	NoBlockReceipts            bool
}

var archiveOnly = &refusal{Code: -32602, Message: "Archive requests require a personal token"}

// statesGone are how geth, reth, dRPC and PublicNode refuse a state that they have dropped.
var statesGone = []*refusal{
	{Code: -32000, Message: "historical state 9f3c is not available"},
	{Code: -32603, Message: "state at block #1000 is pruned"},
	{Code: 26, Message: "Unknown state"},
	archiveOnly,
}

// Free returns the harshest limits reported of free nodes, whose window is 30 seconds.
func Free(window time.Duration) Limits {
	return Limits{Calls: 20, Window: window, States: 90, BlocksFor: 33 * time.Hour, NoLogs: true}
}

// Node is a proxy that limits another node.
type Node struct {
	URL string

	t        testing.TB
	upstream *gethrpc.Client
	chain    *Network // nil in front of any other chain

	mu     sync.Mutex
	limits Limits
	served []time.Time
	tally  Tally
}

// Tally is what a node has been asked.
type Tally struct {
	// Methods are those of the calls that were let in, in order.
	Methods []string
	Refused int
	// Expired counts the calls at a state that was gone.
	Expired int
}

// Limit puts a node with limits in front of any other.
func Limit(t testing.TB, upstream string, limits Limits) *Node {
	node := newNode(t, upstream, limits)
	node.serve()
	return node
}

func newNode(t testing.TB, upstream string, limits Limits) *Node {
	client, err := gethrpc.Dial(upstream)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return &Node{t: t, upstream: client, limits: limits}
}

func (n *Node) serve() {
	server := httptest.NewServer(n)
	n.t.Cleanup(server.Close)
	n.URL = server.URL
}

// SetLimits replaces the limits, and forgets the calls that counted against the old.
func (n *Node) SetLimits(limits Limits) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.limits, n.served = limits, nil
}

// Tally returns what was asked since it was last called.
func (n *Node) Tally() Tally {
	n.mu.Lock()
	defer n.mu.Unlock()
	tally := n.tally
	n.tally = Tally{}
	return tally
}

type call struct {
	ID     json.RawMessage
	Method string
	Params []json.RawMessage
}

type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (r *refusal) Error() string { return r.Message }

func reply(id json.RawMessage, result any, err error) map[string]any {
	if err == nil {
		return map[string]any{"jsonrpc": "2.0", "id": id, "result": result}
	}
	refused, ours := errors.AsType[*refusal](err)
	if !ours {
		refused = &refusal{Code: -32000, Message: err.Error()}
	}
	if coded, ok := errors.AsType[gethrpc.Error](err); ok {
		refused.Code = coded.ErrorCode()
	}
	if detailed, ok := errors.AsType[gethrpc.DataError](err); ok {
		refused.Data = detailed.ErrorData()
	}
	return map[string]any{"jsonrpc": "2.0", "id": id, "error": refused}
}

func (n *Node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	batch := bytes.HasPrefix(body, []byte("["))
	if !batch {
		body = slices.Concat([]byte("["), body, []byte("]"))
	}
	var calls []call
	if err := json.Unmarshal(body, &calls); err != nil || len(calls) == 0 {
		http.Error(w, "not JSON-RPC", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if n.chain != nil {
		n.chain.keepTime()
	}
	limits, admitted := n.admit(calls)
	if !admitted {
		w.WriteHeader(http.StatusTooManyRequests)
		_ = json.NewEncoder(w).Encode(reply(nil, nil, &refusal{Code: -32016, Message: "over rate limit"}))
		return
	}
	replies := lists.Map(calls, func(c call) any {
		result, err := n.answer(r.Context(), c, limits)
		return reply(c.ID, result, err)
	})
	if batch {
		_ = json.NewEncoder(w).Encode(replies)
	} else {
		_ = json.NewEncoder(w).Encode(replies[0])
	}
}

func (n *Node) admit(calls []call) (Limits, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	now := time.Now()
	n.served = slices.DeleteFunc(n.served, func(at time.Time) bool { return now.Sub(at) >= n.limits.Window })
	if n.limits.Calls > 0 && len(n.served)+len(calls) > n.limits.Calls {
		n.tally.Refused += len(calls)
		return n.limits, false
	}
	for _, c := range calls {
		n.served, n.tally.Methods = append(n.served, now), append(n.tally.Methods, c.Method)
	}
	return n.limits, true
}

func (n *Node) forward(ctx context.Context, c call) (result json.RawMessage, err error) {
	err = n.upstream.CallContext(ctx, &result, c.Method,
		lists.Map(c.Params, func(p json.RawMessage) any { return p })...)
	return result, err
}

func (n *Node) answer(ctx context.Context, c call, limits Limits) (any, error) {
	switch c.Method {
	case "eth_getLogs":
		if limits.NoLogs {
			return nil, &refusal{Code: -32601, Message: "eth_getLogs is not supported on this endpoint"}
		}
	case "eth_call", "eth_estimateGas", "eth_simulateV1", "eth_getBalance", "eth_getCode", "eth_getTransactionCount":
		if limits.States > 0 && len(c.Params) > 1 && n.depth(ctx, c.Params[1]).blocks >= limits.States {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.tally.Expired++
			return nil, statesGone[n.tally.Expired%len(statesGone)]
		}
	case "eth_getBlockByNumber", "eth_getBlockByHash", "eth_getBlockReceipts":
		if limits.NoBlockReceipts && c.Method == "eth_getBlockReceipts" {
			return nil, archiveOnly
		}
		if limits.BlocksFor > 0 && n.depth(ctx, c.Params[0]).age > limits.BlocksFor {
			return nil, &refusal{Code: 4444, Message: "pruned history unavailable"}
		}
	case "eth_getTransactionReceipt":
		if limits.NoReceipts {
			return nil, archiveOnly
		}
		return n.receipt(ctx, c, limits)
	case "eth_getTransactionByHash":
		if limits.NoTransactions {
			return nil, archiveOnly
		}
	case "eth_maxPriorityFeePerGas":
		if n.chain != nil {
			return hexutil.Uint64(n.chain.traits.tip), nil
		}
	}
	result, err := n.forward(ctx, c)
	if c.Method == "eth_sendRawTransaction" && n.chain != nil && !n.chain.played.Load() {
		n.chain.mine(0)
	}
	return result, err
}

// receipt forgets old ones, and adds a rollup's fields.
func (n *Node) receipt(ctx context.Context, c call, limits Limits) (any, error) {
	raw, err := n.forward(ctx, c)
	var fields map[string]json.RawMessage
	if err != nil || json.Unmarshal(raw, &fields) != nil || fields == nil {
		return raw, err
	}
	switch {
	case limits.BlocksFor > 0 && n.depth(ctx, fields["blockNumber"]).age > limits.BlocksFor:
		return json.RawMessage("null"), nil
	case n.chain == nil:
	case n.chain.Preset.Rollup == configs.RollupOptimism:
		fields["l1Fee"], _ = json.Marshal(hexutil.Uint64(L1FeeWei))
	case n.chain.Preset.Rollup == configs.RollupArbitrum:
		fields["gasUsedForL1"] = json.RawMessage(`"0x400"`)
	}
	return fields, nil
}

// L1FeeWei is the data fee in each receipt of an OP stack chain. No balance pays it.
const L1FeeWei = 3_000_000_000

// depth is how far a block is below the head.
type depth struct {
	blocks uint64
	age    time.Duration
}

// depth is zero for a tag, and for a block that the chain lacks.
func (n *Node) depth(ctx context.Context, param json.RawMessage) depth {
	var named gethrpc.BlockNumberOrHash
	if json.Unmarshal(param, &named) != nil {
		return depth{}
	}
	var block, head rpc.Header
	var id any
	if hash, byHash := named.Hash(); byHash {
		id = hash
	} else if number, _ := named.Number(); number >= 0 {
		id = hexutil.Uint64(number)
	} else {
		return depth{}
	}
	for _, r := range []*rpc.Request{rpc.HeaderRequest(id, &block), rpc.HeaderRequest(rpc.Latest, &head)} {
		if n.upstream.CallContext(ctx, r.Into, r.Method, r.Args...) != nil || block.Hash == (common.Hash{}) {
			return depth{}
		}
	}
	return depth{uint64(head.Number - block.Number), time.Duration(head.Time-block.Time) * time.Second}
}
