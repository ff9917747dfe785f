package agent

import (
	"fmt"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// exitAllowance is how long an exit may be due and not mined before that is an alert.
const exitAllowance = 30 * time.Second

func (a *Agent) raiseBlockedExit(t *token, reason trade.ExitReason, trouble string) {
	a.raise(books.ExitAlertKey(t.Symbol), fmt.Sprintf("the %s of %s is due but %s", reason, t.Symbol, trouble))
}

// pendingExit returns the token's exit that is signed and can still be mined, and
// when it was first signed.
func (a *Agent) pendingExit(look *trade.Look, t *token) (order *trade.Order, since time.Time) {
	for _, pending := range a.books.State().Unsettled() {
		last := pending.Latest().Order
		if last == nil || last.Token != t.Token || last.Action != trade.Sell || last.Partial || last.Deadline < look.Time || pending.Nonce < look.Account.Nonce {
			continue
		}
		first, _ := lists.Find(pending.Attempts, func(attempt books.Attempt) bool { return attempt.Order != nil && attempt.Order.ID == last.ID })
		return last, time.UnixMilli(first.SignedAt)
	}
	return nil, time.Time{}
}

// raiseUnsent reports a transaction that the node did not take or does not mine,
// and every exit that this holds up.
func (a *Agent) raiseUnsent(look *trade.Look, err error) {
	a.raise("transaction", err.Error())
	for _, t := range a.tokens {
		if order, _ := a.pendingExit(look, t); order != nil {
			a.raiseBlockedExit(t, order.Reason, "is not being mined: "+err.Error())
		}
	}
}

// watchExit raises an alert for an exit that has been due too long, whatever the cause.
func (a *Agent) watchExit(look *trade.Look, t *token) {
	reason, since := t.dueReason, t.dueSince.Add(a.grace())
	if t.dueSince.IsZero() {
		since = a.now
	}
	// One that is on its way counts even if the price has come back, and through a restart.
	if order, signed := a.pendingExit(look, t); order != nil && signed.Before(since) {
		reason, since = order.Reason, signed
	}
	if a.now.Sub(since) > exitAllowance {
		a.raiseBlockedExit(t, reason, fmt.Sprintf("has not been mined in %s; check the node, and the price of gas", exitAllowance))
	}
}
