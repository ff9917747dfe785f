package chain

import (
	"context"
	"errors"
	"fmt"

	"zqagent/chain/rpc"
	"zqagent/trade"
)

// CheckSellable simulates the buy at the chain state's block, then the buy followed by a
// sale of all that arrived. It returns a *RevertError if the buy itself would
// fail, and ErrUnsellable if the sale would. Without a vault and a key there is
// nothing to simulate with, and it only asks the pool to quote both ways.
func (v *Venue) CheckSellable(ctx context.Context, look *trade.ChainState, buy trade.Order) error {
	if buy.Action != trade.Buy {
		return nil
	}
	if err := v.checkOrder(buy); err != nil {
		return err
	}
	if !v.hasVault() || v.key == nil {
		return v.quoteBothWays(ctx, buy)
	}
	// The buy's own minimum would hide a tax on transfers behind "too little received".
	buy.MinOut = buy.Token.Zero()
	var s rpc.Batch
	v.addSwap(&s, look, buy)
	out, err := v.simulate(ctx, look, &s, v.revertContext(buy.Token, trade.Buy))
	if err != nil {
		return v.doubtLender(err)
	}
	results, err := vaultABI().UnpackExecuteBatch(out)
	if err != nil || len(results) == 0 {
		return errors.New("the vault does not return what executeBatch should; check vault_address")
	}
	amounts, err := intentABI().UnpackExecuteSwap(results[len(results)-1])
	if err != nil || len(amounts) == 0 {
		return errors.New("the swap intent does not return what executeSwap should; check swap_intent_address")
	}
	arrived := buy.Token.Units(amounts[len(amounts)-1])
	v.addSwap(&s, look, trade.Order{Action: trade.Sell, Token: buy.Token, AmountIn: arrived, Deadline: buy.Deadline})
	_, err = v.simulate(ctx, look, &s, v.revertContext(buy.Token, trade.Sell))
	return unsellable(arrived, err)
}

func (v *Venue) quoteBothWays(ctx context.Context, buy trade.Order) error {
	bought, err := v.Quote(ctx, buy.Token, trade.Buy, buy.AmountIn)
	if err != nil {
		return err
	}
	_, err = v.Quote(ctx, buy.Token, trade.Sell, bought)
	return unsellable(bought, err)
}

// unsellable blames the token for a sale's revert, and never for a node's failure.
func unsellable(amount trade.Amount, err error) error {
	if refusal, ok := errors.AsType[*RevertError](err); ok {
		return fmt.Errorf("%w: selling %s right after buying it fails: %s", ErrUnsellable, amount, refusal.Sentence)
	}
	return err
}

func (v *Venue) simulate(
	ctx context.Context, look *trade.ChainState, s *rpc.Batch, reverts revertContext,
) ([]byte, error) {
	run := &rpc.Call{From: &v.agent, To: v.vault, Data: vaultABI().PackExecuteBatch(s.Targets, s.Values, s.Datas)}
	err := v.reader.Read(ctx, rpc.Pinned(look.BlockHash), nil, []*rpc.Call{run})
	if rpc.StateMayBeGone(err) {
		// A free node may have dropped that state while a rate limit was waited out.
		current := rpc.NotBefore(look.Block, new(rpc.Header))
		err = v.reader.Read(ctx, rpc.Latest, []*rpc.Request{current}, []*rpc.Call{run})
	}
	if err != nil {
		return nil, err
	}
	if !run.OK {
		return nil, reverts.describe(run.Out, run.Reason)
	}
	return run.Out, nil
}
