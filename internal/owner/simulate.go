package owner

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/params"

	"zqagent/chain"
	"zqagent/internal/ethcall"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// gasUnestimated is reckoned for a call that can be estimated only once an earlier
// one is mined. Creating a vault and listing a token each take about half of it.
const gasUnestimated = 250_000

func (d *Desk) message(s *Step) ethcall.Message {
	return ethcall.Message{From: &d.Owner, To: s.To, Value: (*hexutil.Big)(s.Value.BigInt()), Data: s.Data}
}

// simulateStep runs a step without sending it.
func (d *Desk) simulateStep(ctx context.Context, s *Step) error {
	// A call to an address without code succeeds, and does nothing.
	if s.To != nil && len(s.Data) > 0 {
		if err := d.requireContract(ctx, *s.To, "the call's target"); err != nil {
			return err
		}
	}
	var out hexutil.Bytes
	if err := d.Client.Call(ctx, &out, "eth_call", d.message(s), d.head.Number); err != nil || s.verify == nil {
		return err
	}
	return s.verify(out)
}

// estimate tries a step, and returns the gas that it takes.
func (d *Desk) estimate(ctx context.Context, s *Step) (uint64, error) {
	var gas hexutil.Uint64
	err := d.simulateStep(ctx, s)
	if err == nil {
		err = d.Client.Call(ctx, &gas, "eth_estimateGas", d.message(s), d.head.Number)
	}
	if err != nil {
		return 0, fmt.Errorf("%q was not sent: %w", s.What, err)
	}
	return uint64(gas), nil
}

// gasLimit adds room for state that changes before mining. Unused gas costs nothing.
func gasLimit(estimate uint64) uint64 {
	if estimate <= params.TxGas {
		return estimate
	}
	return estimate + estimate/10 + 65_000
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
	held, err := d.balance(ctx, ether, d.Owner)
	if err != nil {
		return nil, err
	}
	if held.Cmp(sent) < 0 {
		return nil, refusef("the owner's account %s holds %s, less than the %s to send; fund it, or send less", d.Owner, held, sent)
	}
	gas, waiting := make([]uint64, len(left)), false
	for i, step := range left {
		if waiting {
			gas[i] = gasUnestimated
			continue
		}
		if gas[i], err = d.estimate(ctx, step); err != nil {
			return nil, err
		}
		waiting = step.Prepares
	}
	if waiting {
		err = d.simulateInTurn(ctx, p)
	}
	return gas, err
}

// simulateInTurn runs each step on what the earlier ones leave, where the node can.
func (d *Desk) simulateInTurn(ctx context.Context, p *Plan) error {
	left := p.Left()
	calls := lists.Map(left, d.message)
	var blocks []struct {
		Calls []struct {
			Status     hexutil.Uint64
			ReturnData hexutil.Bytes
			Error      struct{ Data hexutil.Bytes }
		}
	}
	err := d.Client.Call(ctx, &blocks, "eth_simulateV1", map[string]any{"blockStateCalls": []any{map[string]any{"calls": calls}}}, d.head.Number)
	if err != nil || len(blocks) != 1 || len(blocks[0].Calls) != len(left) {
		p.note("The node cannot simulate calls in turn, so each later one is simulated when the one before it is mined.")
		return ctx.Err()
	}
	for i, outcome := range blocks[0].Calls {
		if outcome.Status != 1 {
			return fmt.Errorf("%q would fail, so nothing was sent: %w", left[i].What, chain.DescribeRevert(append(outcome.Error.Data, outcome.ReturnData...)))
		}
	}
	return nil
}
