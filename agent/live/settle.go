package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// How long nodes may deny a receipt for a used nonce before the agent believes
// that someone else's transaction took it: when no swap of its own can be
// involved, and when a balance has changed as if one were.
const (
	receiptPatience     = 2 * time.Minute
	swapReceiptPatience = 30 * time.Minute
)

// outcome is something mined that the books do not have yet.
type outcome struct {
	trade.Place
	fill     *trade.Fill // nil for a revert or a cancel
	sent     *books.Sent // nil unless it came from the journal
	gas      trade.Amount
	reverted bool
}

// closed reports whether a pending transaction can no longer be mined.
func (v *Venue) closed(f *books.PendingTx, look *trade.ChainState) bool {
	if f.From != v.opts.Account {
		return expired(f, look) // a key that has been replaced: its nonce is not watched
	}
	return f.Nonce < look.Account.Nonce
}

// expired reports whether every swap of a pending transaction is past its deadline.
func expired(f *books.PendingTx, look *trade.ChainState) bool {
	return !slices.ContainsFunc(f.Attempts, func(a books.Attempt) bool {
		return a.Order != nil && a.Order.Deadline >= look.Time
	})
}

// settle books what was mined up to the chain state, in the chain's order. It reports
// whether every swap up to there is now known, so that any other change of
// balance is a transfer.
func (v *Venue) settle(ctx context.Context, look *trade.ChainState) (explained bool, err error) {
	v.assumeBalances(look)
	outcomes, missing := v.receipts(ctx, look)
	explained = true
	if look.History != nil {
		if outcomes, err = v.withHistory(ctx, look, outcomes); err != nil {
			return false, err
		}
	} else {
		// A token's swaps make sense only in order, so each waits for those before it.
		found := len(outcomes)
		outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool {
			return o.fill != nil && slices.ContainsFunc(missing, func(m absence) bool {
				return m.from == o.sent.From && m.nonce < o.sent.Nonce && concerns(&m.pending, o.fill.Token.Symbol)
			})
		})
		explained = len(outcomes) == found
	}
	if err := v.book(ctx, look, outcomes); err != nil {
		return false, err
	}
	for _, m := range missing {
		same := func(f *books.PendingTx) bool { return nonceKey{f.From, f.Nonce} == m.nonceKey }
		if !slices.ContainsFunc(v.books.State().Unsettled(), same) {
			delete(v.missingSince, m.nonceKey)
			continue // the vault's history had its swap
		}
		written, err := v.writeOff(look, m)
		if err != nil {
			return false, err
		}
		explained = explained && (written || !v.mayHaveSwapped(&m.pending, look))
	}
	return explained, nil
}

// absence is a pending transaction that may have been mined, and has no receipt.
type absence struct {
	nonceKey
	pending books.PendingTx
	// denied is set when the node said so plainly, for every hash.
	denied bool
}

// receipts looks up every hash of every pending transaction that may have been mined.
func (v *Venue) receipts(ctx context.Context, look *trade.ChainState) (outcomes []outcome, missing []absence) {
	since := map[nonceKey]time.Time{}
	for _, f := range v.books.State().Unsettled() {
		if f.From == v.opts.Account && !v.closed(f, look) {
			continue
		}
		found, err := v.receipt(ctx, look, f)
		if found != nil {
			outcomes = append(outcomes, *found)
			continue
		}
		key := nonceKey{f.From, f.Nonce}
		missing = append(missing, absence{key, *f, errors.Is(err, errNoReceipt)})
		if v.closed(f, look) {
			since[key] = cmp.Or(v.missingSince[key], v.opts.Now())
		}
	}
	v.missingSince = since
	return outcomes, missing
}

var errNoReceipt = errors.New("the node denies every hash")

// receipt finds the one attempt that was mined.
func (v *Venue) receipt(ctx context.Context, look *trade.ChainState, f *books.PendingTx) (*outcome, error) {
	var unknown error
	for _, attempt := range slices.Backward(f.Attempts) {
		r, err := v.node.Receipt(ctx, attempt.Hash, attempt.Order)
		if err == nil && r != nil && r.Block > look.Block {
			err = rpc.ErrUnknown // it belongs to a later chain state
		}
		if err == nil && r != nil {
			sent := &books.Sent{From: f.From, Nonce: f.Nonce, Attempt: attempt}
			return &outcome{r.Place, r.Fill, sent, r.Gas, r.Reverted}, nil
		}
		unknown = errors.Join(unknown, err)
	}
	return nil, cmp.Or(unknown, errNoReceipt)
}

// withHistory makes sure that the outcomes hold every swap that the vault has
// recorded and the books have not, reading its history if receipts leave a gap.
func (v *Venue) withHistory(ctx context.Context, look *trade.ChainState, outcomes []outcome) ([]outcome, error) {
	booked := v.books.State().Ledger.Swaps
	if look.History.Swaps < booked {
		return nil, fmt.Errorf("%w: it shows %d swaps and they have %d", errOtherSwaps, look.History.Swaps, booked)
	}
	// A receipt may be of a swap that is booked: from the history, while nodes
	// withheld that receipt, or from a snapshot.
	for i := range outcomes {
		if o := &outcomes[i]; o.fill != nil && o.fill.Link.Sequence <= booked {
			o.fill = nil
			if !v.lacksGas(o.TxHash) {
				o.gas = trade.Ether.Zero()
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.fill != nil })
	if uint64(len(outcomes)-len(others)) == look.History.Swaps-booked {
		return outcomes, nil
	}
	fills, err := v.node.History(ctx, look, booked)
	if err != nil {
		return nil, fmt.Errorf("reading the vault's history: %w", err)
	}
	for i := range fills {
		o := outcome{Place: fills[i].Place, fill: &fills[i], sent: v.books.State().Journalled(fills[i].TxHash)}
		if j := slices.IndexFunc(outcomes, func(found outcome) bool { return found.Place == o.Place }); j >= 0 {
			o.fill.Gas = outcomes[j].gas
		}
		if o.fill.Gas.IsZero() && o.fill.ID != (trade.ID{}) && !o.fill.Adopted {
			// Its transaction stays in the journal, and its gas is charged once it is known.
			o.sent = nil
			v.warn("no node gave the receipt of a swap, so it is booked without its gas; " +
				"add a node that keeps receipts to rpc_url")
		}
		others = append(others, o)
	}
	return others, nil
}

// lacksGas reports whether a transaction's swap was booked without its gas.
func (v *Venue) lacksGas(hash common.Hash) bool {
	return slices.ContainsFunc(v.books.State().Ledger.Entries, func(e books.Entry) bool {
		return e.Kind == books.KindFill && e.TxHash == hash && e.Gas.IsZero()
	})
}

// mayHaveSwapped reports whether a pending transaction without a receipt could be behind a
// change of balance. Where the vault keeps a history, that has already told.
func (v *Venue) mayHaveSwapped(f *books.PendingTx, look *trade.ChainState) bool {
	state := v.books.State()
	return look.History == nil && slices.ContainsFunc(look.Tokens, func(t trade.TokenState) bool {
		return concerns(f, t.Token.Symbol) && t.Balance.Cmp(state.Holding(t.Token.Currency)) != 0
	})
}

// concerns reports whether any of a pending transaction's attempts swaps the token.
func concerns(f *books.PendingTx, symbol string) bool {
	return slices.ContainsFunc(f.Attempts, func(a books.Attempt) bool {
		return a.Order != nil && a.Order.Token.Symbol == symbol
	})
}

// writeOff ends a pending transaction whose nonce is used and whose every hash the nodes have
// long denied. Like any entry, a reorg takes that back.
func (v *Venue) writeOff(look *trade.ChainState, m absence) (bool, error) {
	patience := receiptPatience
	if v.mayHaveSwapped(&m.pending, look) {
		patience = swapReceiptPatience
	}
	since, closed := v.missingSince[m.nonceKey]
	if !closed || !m.denied || v.opts.Now().Sub(since) < patience {
		return false, nil
	}
	delete(v.missingSince, m.nonceKey)
	sent := &books.Sent{From: m.from, Nonce: m.nonce, Attempt: *m.pending.Latest()}
	ended := &outcome{Place: look.Place, sent: sent, gas: trade.Ether.Zero()}
	if slices.ContainsFunc(m.pending.Attempts, func(a books.Attempt) bool { return v.lacksGas(a.Hash) }) {
		return true, v.burn(look, ended, "already booked as a swap")
	}
	v.alert("key", fmt.Sprintf("none of the transactions signed for nonce %d was mined; "+
		"another took its place. If that was not you, the owner should run zqagent vault revoke", m.nonce))
	return true, v.burn(look, ended, "never mined")
}
