package rpc

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/internal/lists"
)

// Multicall is where Multicall3 lives on every chain that has it.
var Multicall = common.HexToAddress("0xcA11bde05977b3631167028862bE2a173976CA11")

// Message is the argument of eth_call and eth_estimateGas. It names no fee, so an
// account without ether still gets the contract's verdict.
type Message struct {
	From  *common.Address `json:"from,omitempty"`
	To    *common.Address `json:"to,omitempty"`
	Value *hexutil.Big    `json:"value,omitempty"`
	Gas   hexutil.Uint64  `json:"gas,omitempty"`
	Data  hexutil.Bytes   `json:"data"`
}

// Reader makes many calls at one block, in one round trip.
type Reader struct {
	Client    *Client
	Multicall bool // the chain has Multicall3
	Passes    int  // over the nodes; by default the client's
}

// Read answers every call, and the other requests with them. A group is one call
// to Multicall3, so it shares one allowance of gas. After an error, the calls
// that were answered are marked so.
func (r Reader) Read(ctx context.Context, block any, others []*Request, groups ...[]*Call) error {
	if r.Multicall && r.Client.Options().Gather > 0 && block != Latest {
		if err := r.readWithOthers(ctx, block, groups); err != nil {
			return err
		}
	}
	for {
		groups = lists.Map(groups, unansweredCall)
		hasMulticall, err := r.Try(ctx, block, others, groups...)
		if err != nil || len(unansweredCall(slices.Concat(groups...))) == 0 {
			return err
		}
		// A call that burns all its gas takes its whole bundle down with it.
		var smaller [][]*Call
		for _, group := range lists.Map(groups, unansweredCall) {
			size := 1
			if hasMulticall && len(group) > splitMin {
				size = (len(group) + 1) / 2
			}
			smaller = slices.AppendSeq(smaller, slices.Chunk(group, size))
		}
		others, groups = nil, smaller
	}
}

// splitMin is the size up to which a failed bundle's calls are made one by one, and not in halves.
const splitMin = 4

func unansweredCall(calls []*Call) []*Call {
	return slices.DeleteFunc(slices.Clone(calls), func(c *Call) bool { return c.Answered })
}

// Try is one round trip of Read, which leaves the calls of a failed bundle
// unanswered. hasMulticall is false once a bundle has found no Multicall3.
func (r Reader) Try(
	ctx context.Context, block any, others []*Request, groups ...[]*Call,
) (hasMulticall bool, err error) {
	requests := slices.Clone(others)
	var finishers []func()
	var bundles []*Call
	for _, group := range groups {
		if r.Multicall && len(group) > 1 {
			outer := bundle(group)
			request, finish := single(block, outer)
			requests, bundles = append(requests, request), append(bundles, outer)
			finishers = append(finishers, finish, func() { unbundle(outer, group) })
			continue
		}
		for _, c := range group {
			alone, finish := single(block, c)
			requests, finishers = append(requests, alone), append(finishers, finish)
		}
	}
	if len(requests) > 0 {
		err = r.Client.DoWithin(ctx, cmp.Or(r.Passes, r.Client.Options().Passes), requests...)
	}
	for _, finish := range finishers {
		finish()
	}
	return !slices.ContainsFunc(bundles, func(c *Call) bool { return c.OK && len(c.Out) == 0 }), err
}

func single(block any, c *Call) (*Request, func()) {
	r := &Request{
		Method: "eth_call", Args: []any{Message{From: c.From, To: &c.To, Data: c.Data}, block},
		Into: &c.Out, Accept: (*Fault).Reverted,
	}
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

func bundle(group []*Call) *Call {
	return NewCall(Multicall, "aggregate3", lists.Map(group, func(c *Call) bundledCall {
		return bundledCall{c.To, true, c.Data}
	}))
}

func unbundle(outer *Call, group []*Call) {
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
