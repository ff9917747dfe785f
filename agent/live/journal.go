package live

import (
	"context"
	"time"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// exitJournalWait is how long an exit waits for the store.
const exitJournalWait = time.Second

// journal commits before a transaction is sent, which both stores it and proves that
// this copy still holds the lease. While the store fails, an exit from our vault goes
// without: the head keeps it from swapping twice, and the history books it afterwards.
func (v *Venue) journal(ctx context.Context, look *trade.ChainState, attempt *books.Attempt) error {
	needsNoStore := look.History != nil && (attempt.Order == nil || attempt.Order.IsExit())
	if !needsNoStore {
		return v.books.Commit(ctx)
	}
	storing, cancel := context.WithTimeout(ctx, exitJournalWait)
	defer cancel()
	err := v.books.Commit(storing)
	if err == nil || v.books.Outage() == nil || ctx.Err() != nil {
		return err
	}
	v.books.KeepUnsaved(books.UnsavedTransaction{From: v.opts.Account, Nonce: look.Account.Nonce, Attempt: *attempt})
	return nil
}
