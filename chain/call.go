package chain

import (
	"context"
	"math"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// multicallAddress is where Multicall3 lives on every chain that has it.
var multicallAddress = common.HexToAddress("0xcA11bde05977b3631167028862bE2a173976CA11")

// foreign is what is used of other people's contracts: ERC-20, Chainlink,
// Uniswap, Multicall3 and the OP stack's gas price oracle.
var foreign = mustABI(`[
{"type":"function","name":"decimals"},
{"type":"function","name":"symbol"},
{"type":"function","name":"deposit"},
{"type":"function","name":"balanceOf","inputs":[{"type":"address"}]},
{"type":"function","name":"approve","inputs":[{"type":"address"},{"type":"uint256"}]},
{"type":"function","name":"latestRoundData"},
{"type":"function","name":"getRoundData","inputs":[{"type":"uint80"}]},
{"type":"function","name":"getAmountsOut","inputs":[{"type":"uint256"},{"type":"address[]"}]},
{"type":"function","name":"quoteExactInputSingle","inputs":[{"type":"tuple","components":[
  {"name":"tokenIn","type":"address"},{"name":"tokenOut","type":"address"},{"name":"amountIn","type":"uint256"},
  {"name":"fee","type":"uint24"},{"name":"priceLimit","type":"uint160"}]}]},
{"type":"function","name":"getL1Fee","inputs":[{"type":"bytes"}]},
{"type":"function","name":"aggregate3",
 "inputs":[{"type":"tuple[]","components":[{"name":"target","type":"address"},{"name":"allowFailure","type":"bool"},{"name":"callData","type":"bytes"}]}],
 "outputs":[{"type":"tuple[]","components":[{"name":"success","type":"bool"},{"name":"returnData","type":"bytes"}]}]}
]`)

func mustABI(text string) abi.ABI {
	parsed, err := abi.JSON(strings.NewReader(text))
	if err != nil {
		panic(err)
	}
	return parsed
}

// pack encodes a call to a foreign contract. Arguments of the wrong type are a bug.
func pack(method string, args ...any) []byte {
	data, err := foreign.Pack(method, args...)
	if err != nil {
		panic(err)
	}
	return data
}

const wordBytes = 32

// call is one read of a contract and, once answered, its outcome.
type call struct {
	to   common.Address
	data []byte

	answered bool
	ok       bool          // it did not revert
	out      hexutil.Bytes // what it returned, or reverted with
	reason   string        // the node's words for a revert, where it gave any
}

func newCall(to common.Address, data []byte) *call { return &call{to: to, data: data} }

// gave reports whether the call returned at least that many words. An address
// without code returns none, and does not revert.
func (c *call) gave(words int) bool { return c.ok && len(c.out) >= words*wordBytes }

func (c *call) bytes(i int) []byte { return c.out[i*wordBytes : (i+1)*wordBytes] }

func (c *call) word(i int) *big.Int { return new(big.Int).SetBytes(c.bytes(i)) }

func (c *call) address() common.Address { return common.BytesToAddress(c.bytes(0)) }

func (c *call) small(i int) int64 { return saturate(c.word(i)) }

// saturate keeps "never" and "no limit", written as huge numbers, from wrapping around.
func saturate(n *big.Int) int64 {
	if !n.IsInt64() {
		return math.MaxInt64
	}
	return n.Int64()
}

// message is the argument of eth_call and eth_estimateGas.
type message struct {
	From *common.Address `json:"from,omitempty"`
	To   common.Address  `json:"to"`
	Data hexutil.Bytes   `json:"data"`
}

// reader makes many calls at one block, in one round trip.
type reader struct {
	client    *Client
	multicall bool // the chain has Multicall3
	passes    int
}

// read answers every call, and the other requests with them. A group is one call
// to Multicall3, so it shares one allowance of gas. After an error, the calls
// that were answered are marked so.
func (r reader) read(ctx context.Context, block any, others []*request, groups ...[]*call) error {
	requests := others
	var finishers []func()
	for _, group := range groups {
		if r.multicall && len(group) > 1 {
			bundled, finish := bundle(block, group)
			requests, finishers = append(requests, bundled), append(finishers, finish)
			continue
		}
		for _, c := range group {
			alone, finish := single(block, c)
			requests, finishers = append(requests, alone), append(finishers, finish)
		}
	}
	err := r.client.persist(ctx, r.passes, requests)
	for _, finish := range finishers {
		finish()
	}
	if err != nil {
		return err
	}
	// A call that burns all its gas takes its whole bundle down with it.
	var spoiled []*call
	for _, group := range groups {
		for _, c := range group {
			if !c.answered {
				spoiled = append(spoiled, c)
			}
		}
	}
	if len(spoiled) == 0 {
		return nil
	}
	r.multicall = false
	return r.read(ctx, block, nil, spoiled)
}

func single(block any, c *call) (*request, func()) {
	r := &request{method: "eth_call", args: []any{message{To: c.to, Data: c.data}, block}, into: &c.out, accept: (*fault).reverted}
	return r, func() {
		c.answered, c.ok = r.answered, r.answered && r.refusal == nil
		if r.refusal != nil {
			c.out, c.reason = r.refusal.data, r.refusal.text
		}
	}
}

type bundledCall struct {
	Target       common.Address
	AllowFailure bool
	CallData     []byte
}

type bundledResult = struct {
	Success    bool   `json:"success"`
	ReturnData []byte `json:"returnData"`
}

func bundle(block any, group []*call) (*request, func()) {
	calls := make([]bundledCall, len(group))
	for i, c := range group {
		calls[i] = bundledCall{c.to, true, c.data}
	}
	outer := newCall(multicallAddress, pack("aggregate3", calls))
	r, finish := single(block, outer)
	return r, func() {
		if finish(); !outer.ok {
			return
		}
		values, err := foreign.Unpack("aggregate3", outer.out)
		if err != nil {
			return
		}
		if results, ok := values[0].([]bundledResult); ok && len(results) == len(group) {
			for i, c := range group {
				c.answered, c.ok, c.out = true, results[i].Success, results[i].ReturnData
			}
		}
	}
}
