package live

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/books"
	"zqagent/internal/lists"
	"zqagent/trade"
)

const (
	// exitJournalWait is how long an exit waits for the store.
	exitJournalWait = time.Second
	unjournalledMax = 64
)

// isExit reports whether an order sells a whole position.
func isExit(order *trade.Order) bool {
	return order != nil && order.Action == trade.Sell && !order.Partial
}

// journal commits before a transaction is sent, which both stores it and proves that
// this copy still holds the lease. While the store fails, an exit from our vault goes
// without: the head keeps it from swapping twice, and the history books it afterwards.
func (v *Venue) journal(ctx context.Context, look *trade.Look, attempt *books.Attempt) error {
	needsNoStore := look.History != nil && (attempt.Order == nil || isExit(attempt.Order))
	if !needsNoStore {
		return v.books.Commit(ctx)
	}
	storing, cancel := context.WithTimeout(ctx, exitJournalWait)
	defer cancel()
	err := v.books.Commit(storing)
	if err == nil || v.books.Outage() == nil || ctx.Err() != nil {
		return err
	}
	if !slices.ContainsFunc(v.unjournalled, func(s books.Signed) bool { return s.Hash == attempt.Hash }) {
		sent := books.Sent{From: v.opts.Account, Nonce: look.Account.Nonce, Attempt: *attempt}
		v.unjournalled = lists.Last(append(v.unjournalled, books.Signed{Sent: sent}), unjournalledMax)
	}
	return nil
}

// rejournal tells a store that is back what was sent without it, so that those
// transactions are tended and their gas is booked. Each is remembered until the
// stored books have passed its nonce, since this commit may fail too.
func (v *Venue) rejournal() (err error) {
	if !v.books.Holding() {
		return nil
	}
	state := v.books.State()
	v.unjournalled = slices.DeleteFunc(v.unjournalled, func(s books.Signed) bool { return state.Reconciled.Nonce > s.Nonce })
	for _, signed := range v.unjournalled {
		if v.journalled(signed.Hash) == nil && !slices.ContainsFunc(state.Ledger.Entries, func(e books.Entry) bool {
			return e.Sent != nil && e.Sent.From == signed.From && e.Sent.Nonce == signed.Nonce
		}) {
			err = errors.Join(err, v.books.Apply(&signed))
		}
	}
	return err
}

// journalled returns the journal's record of a transaction that is not settled, or nil.
func (v *Venue) journalled(hash common.Hash) *books.Sent {
	for _, f := range v.books.State().Unsettled() {
		for _, attempt := range f.Attempts {
			if attempt.Hash == hash {
				return &books.Sent{From: f.From, Nonce: f.Nonce, Attempt: attempt}
			}
		}
	}
	return nil
}
