package ethcall

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/internal/ethrpc"
	"zqagent/internal/lists"
)

// Multicall is where Multicall3 lives on every chain that has it.
var Multicall = common.HexToAddress("0xcA11bde05977b3631167028862bE2a173976CA11")

// Message is the argument of eth_call and eth_estimateGas. It names no fee, so an
// account without gas money still gets the contract's verdict.
type Message struct {
	From  *common.Address `json:"from,omitempty"`
	To    *common.Address `json:"to,omitempty"`
	Value *hexutil.Big    `json:"value,omitempty"`
	Data  hexutil.Bytes   `json:"data"`
}

// Reader makes many calls at one block, in one round trip.
type Reader struct {
	Client    *ethrpc.Client
	Multicall bool // the chain has Multicall3
	Passes    int  // over the nodes; by default the client's
}

// Read answers every call, and the other requests with them. A group is one call
// to Multicall3, so it shares one allowance of gas. After an error, the calls
// that were answered are marked so.
func (r Reader) Read(ctx context.Context, block any, others []*ethrpc.Request, groups ...[]*Call) error {
	requests := others
	var finishers []func()
	for _, group := range groups {
		if r.Multicall && len(group) > 1 {
			bundled, finish := bundle(block, group)
			requests, finishers = append(requests, bundled), append(finishers, finish)
			continue
		}
		for _, c := range group {
			alone, finish := single(block, c)
			requests, finishers = append(requests, alone), append(finishers, finish)
		}
	}
	err := r.Client.DoWithin(ctx, cmp.Or(r.Passes, r.Client.Options().Passes), requests...)
	for _, finish := range finishers {
		finish()
	}
	if err != nil {
		return err
	}
	// A call that burns all its gas takes its whole bundle down with it.
	unanswered := slices.DeleteFunc(slices.Concat(groups...), func(c *Call) bool { return c.Answered })
	if len(unanswered) == 0 {
		return nil
	}
	r.Multicall = false
	return r.Read(ctx, block, nil, unanswered)
}

func single(block any, c *Call) (*ethrpc.Request, func()) {
	r := &ethrpc.Request{Method: "eth_call", Args: []any{Message{From: c.From, To: &c.To, Data: c.Data}, block}, Into: &c.Out, Accept: (*ethrpc.Fault).Reverted}
	return r, func() {
		c.Answered, c.OK = r.Answered, r.Answered && r.Refusal == nil
		if r.Refusal != nil {
			c.Out, c.Reason = r.Refusal.Data, r.Refusal.Text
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

func bundle(block any, group []*Call) (*ethrpc.Request, func()) {
	calls := lists.Map(group, func(c *Call) bundledCall { return bundledCall{c.To, true, c.Data} })
	outer := New(Multicall, "aggregate3", calls)
	r, finish := single(block, outer)
	return r, func() {
		finish()
		values, err := thirdParty.Unpack("aggregate3", outer.Out)
		if err != nil || !outer.OK {
			return
		}
		if results, ok := values[0].([]bundledResult); ok && len(results) == len(group) {
			for i, c := range group {
				c.Answered, c.OK, c.Out = true, results[i].Success, results[i].ReturnData
			}
		}
	}
}
