package live

import (
	"errors"
	"fmt"
	"slices"

	"zqagent/chain/rpc"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

func offerOf(attempt *books.Attempt) rpc.Fees {
	return rpc.Fees{Tip: attempt.Tip, Cap: attempt.FeeCap}
}

// replacementFees outbids every earlier attempt that a node may hold.
func (v *Venue) replacementFees(f *books.PendingTx, going rpc.Fees, ceiling trade.Amount) (rpc.Fees, bool) {
	var held []rpc.Fees
	for _, attempt := range f.Attempts {
		// One that came back from the books has lost its bytes, and one that no
		// node took would drive fees up for nothing. A node that has either says so.
		if len(attempt.Raw) > 0 && !v.untaken[attempt.Hash] {
			held = append(held, offerOf(&attempt))
		}
	}
	return rpc.ReplacementFees(going, ceiling, held...)
}

func stuck(nonce uint64, ceiling trade.Amount) error {
	return fmt.Errorf("nonce %d is stuck, and its fee cannot be raised past %s; "+
		"raise gas.exit_max_fee_gwei or gas.exit_max_cost_pct, or wait for gas to get cheaper",
		nonce, rpc.Gwei(ceiling))
}

// offer returns the going fees of an order, or with nil of a cancel, and the most
// that it may ever offer.
func (v *Venue) offer(look *trade.ChainState, order *trade.Order) (going rpc.Fees, ceiling trade.Amount) {
	return v.offerAt(look, order, look.Account.BaseFee)
}

// offerAt is offer at another base fee than the chain state's.
func (v *Venue) offerAt(
	look *trade.ChainState, order *trade.Order, baseFee trade.Amount,
) (going rpc.Fees, ceiling trade.Amount) {
	exitMaxFee := v.opts.ExitMaxFee
	if v.opts.ExitFollowsSpike && v.servesSale(look, order) {
		exitMaxFee = rpc.SpikeCeiling(exitMaxFee, baseFee)
	}
	ceiling = rpc.FeeCeiling(order, v.opts.MaxFee, exitMaxFee)
	tip := look.Account.Tip.Min(baseFee) // a cancel has nothing at stake
	if order != nil {
		stake := rpc.StakeOf(order, look)
		tip = stake.Tip(look.Account.Tip, baseFee)
		if order.Action == trade.Sell {
			ceiling = stake.SaleCeiling(ceiling, order.Reason, v.opts.ExitMaxCostPct)
		}
	}
	return rpc.GoingFees(baseFee, tip, ceiling), ceiling
}

// servesSale reports whether an order is a sale, or with nil whether the cancel makes way for one:
// a sale that would revert must be cancelled before it can be quoted afresh.
func (v *Venue) servesSale(look *trade.ChainState, order *trade.Order) bool {
	sells := func(a books.Attempt) bool { return a.Order != nil && a.Order.Action == trade.Sell }
	if order != nil {
		return order.Action == trade.Sell
	}
	pending := v.active(look)
	return pending != nil && slices.ContainsFunc(pending.Attempts, sells)
}

// afterRefusal returns what to offer once a node has called an attempt underpriced, or false
// if the ceiling leaves no room.
func (v *Venue) afterRefusal(
	look *trade.ChainState, last *books.Attempt, refusal error,
) (fees rpc.Fees, ceiling trade.Amount, room bool) {
	below, isBelow := errors.AsType[*rpc.BaseFeeError](refusal)
	if !isBelow {
		_, ceiling = v.offer(look, last.Order)
		fees, room = rpc.EscalatedFees(offerOf(last), ceiling)
		return fees, ceiling, room
	}
	baseFee := below.BaseFee
	if baseFee.Cmp(last.FeeCap) <= 0 {
		baseFee = last.FeeCap // the node named none, and it is above this
	}
	_, ceiling = v.offerAt(look, last.Order, baseFee)
	fees = rpc.GoingFees(baseFee, last.Tip, ceiling)
	return fees, ceiling, fees.Cap.Cmp(baseFee) >= 0 && fees.Cap.Cmp(last.FeeCap) > 0
}
