package owner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/params"

	"zqagent/chain"
	"zqagent/chain/rpc"
	"zqagent/internal/lists"
	"zqagent/trade"
)

func (d *Desk) message(s *Step) rpc.Message {
	return rpc.Message{From: &d.Owner, To: s.To, Value: (*hexutil.Big)(s.Value.BigInt()), Data: s.Data}
}

// checkTarget refuses a call to an address without code, which would succeed and do nothing.
func (d *Desk) checkTarget(ctx context.Context, s *Step) error {
	if s.To == nil || len(s.Data) == 0 {
		return nil
	}
	return d.requireContract(ctx, *s.To, "the call's target")
}

// simulateStep runs a step without sending it.
func (d *Desk) simulateStep(ctx context.Context, s *Step) error {
	var out hexutil.Bytes
	err := cmp.Or(d.checkTarget(ctx, s), d.call(ctx, &out, "eth_call", d.message(s)))
	if err != nil || s.verify == nil {
		return err
	}
	return s.verify(out)
}

// estimate tries a step, and returns the gas that it takes.
func (d *Desk) estimate(ctx context.Context, s *Step) (uint64, error) {
	var gas hexutil.Uint64
	err := d.checkTarget(ctx, s)
	if err == nil {
		err = d.call(ctx, &gas, "eth_estimateGas", d.message(s))
	}
	// An estimate gives no answer to judge, and not every node's says why it failed.
	if isRevert(err) || err == nil && s.verify != nil {
		err = cmp.Or(d.simulateStep(ctx, s), err)
	}
	if err != nil {
		return 0, fmt.Errorf("%q was not sent: %w", s.title(), err)
	}
	return uint64(gas), nil
}

// gasLimit adds room for state that changes before mining, as far as a block has
// any. Unused gas costs nothing.
func (d *Desk) gasLimit(estimate uint64) uint64 {
	if estimate <= params.TxGas {
		return estimate
	}
	limit := estimate + estimate/10 + 65_000
	if block := uint64(d.head.GasLimit); estimate <= block {
		return min(limit, block)
	}
	return limit
}

// Simulate simulates what is left of a plan, and sends nothing.
func (d *Desk) Simulate(ctx context.Context, p *Plan) error {
	_, err := d.simulate(ctx, p)
	return err
}

// simulate returns the gas of each step that is left.
func (d *Desk) simulate(ctx context.Context, p *Plan) ([]uint64, error) {
	left := p.Left()
	var sent trade.Amount
	for _, step := range left {
		sent = sent.Add(step.value())
	}
	if sent.Sign() > 0 {
		held, err := d.balance(ctx, ether, d.Owner)
		if err != nil {
			return nil, err
		}
		if held.Cmp(sent) < 0 {
			return nil, refusef("the owner's account %s holds %s, less than the %s to send; fund it, "+
				"or send less", d.Owner, held, sent)
		}
	}
	var err error
	gas, waiting := make([]uint64, len(left)), false
	for i, step := range left {
		if waiting && !step.standsAlone {
			continue
		}
		if gas[i], err = d.estimate(ctx, step); err != nil {
			return nil, err
		}
		waiting = waiting || step.Prepares
	}
	if !slices.Contains(gas, 0) {
		return gas, nil
	}
	// The rest can be estimated only once an earlier one is mined.
	used, err := d.simulateInTurn(ctx, p)
	if err != nil {
		return nil, err
	}
	var slot rpc.SlotGas
	if len(used) < len(left) {
		if slot, err = rpc.ReadSlotGas(ctx, d.Client); err != nil {
			return nil, err
		}
	}
	for i, step := range left {
		if i < len(used) {
			gas[i] = cmp.Or(gas[i], used[i])
		} else {
			gas[i] = cmp.Or(gas[i], step.reckonGas(slot))
		}
	}
	return gas, nil
}

// codeBytesPerSlot is how much code costs at most as much as a slot of storage.
const codeBytesPerSlot = 64

// reckonGas is ample for a step that cannot be run yet.
func (s *Step) reckonGas(slot rpc.SlotGas) uint64 {
	gas := slot.Setup() + uint64(s.codeBytes/codeBytesPerSlot)*uint64(slot)
	for _, part := range s.joined {
		gas += 2*uint64(slot) + uint64(part.codeBytes/codeBytesPerSlot)*uint64(slot)
	}
	return gas
}

// simulateInTurn runs each step on what the earlier ones leave, as far as the node can, and returns
// the gas of those that it ran.
func (d *Desk) simulateInTurn(ctx context.Context, p *Plan) (gas []uint64, err error) {
	left := p.Left()
	calls := lists.Map(left, d.message)
	var blocks []struct {
		Calls []struct {
			Status, GasUsed hexutil.Uint64
			ReturnData      hexutil.Bytes
			Error           struct{ Data hexutil.Bytes }
		}
	}
	const unable = "The node cannot simulate calls in turn, so each later one is simulated when the one " +
		"before it is mined."
	// It asks once, since a refusal to simulate is no fault that passes.
	block := map[string]any{"blockStateCalls": []any{map[string]any{"calls": calls}}}
	run := &rpc.Request{Method: "eth_simulateV1", Args: []any{block, d.head.Number}, Into: &blocks}
	if err := d.Client.DoWithin(ctx, 1, run); err != nil || len(blocks) != 1 || len(blocks[0].Calls) != len(left) {
		p.note(unable)
		return nil, ctx.Err()
	}
	for i, outcome := range blocks[0].Calls {
		switch reason := append(outcome.Error.Data, outcome.ReturnData...); {
		case outcome.Status == 1:
			gas = append(gas, uint64(outcome.GasUsed))
		case len(reason) == 0, left[i].codeBytes > 0:
			// The calls share the node's allowance of gas, which a deployment can nearly use up.
			p.note(unable)
			return gas, nil
		default:
			return nil, fmt.Errorf("%q would fail, so nothing was sent: %w",
				left[i].title(), chain.DescribeRevert(reason))
		}
	}
	return gas, nil
}
