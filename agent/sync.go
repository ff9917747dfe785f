package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/ethrpc"
	"zqagent/internal/plain"
	"zqagent/internal/retry"
	"zqagent/statemgr"
	"zqagent/trade"
)

const (
	// reconcileWait is how long an exit that is due waits for the books.
	reconcileWait = 750 * time.Millisecond
	// ownershipWait takes its place once transfers have changed the token's balance,
	// since only their logs can tell the position from a deposit of the owner's.
	ownershipWait = 10 * time.Second
)

var errExitFirst = errors.New("the node is slow to give its history, and an exit that is due goes first")

// sync looks at the chain and brings the books level with it. If only the second
// fails, on our vault, it returns the look too: that is all an exit needs.
func (a *Agent) sync(ctx context.Context) (*trade.Look, error) {
	venue, inHalves := a.venue.(reconciler)
	if !inHalves {
		look, err := a.venue.Sync(ctx)
		if err != nil {
			return nil, err
		}
		return look, nil
	}
	look, err := venue.Observe(ethrpc.WithPriority(ctx, a.lookPriority()))
	if err != nil {
		return nil, errors.Join(err, a.books.Outage())
	}
	a.outage.ourVault, a.outage.plainVault = look.History != nil, look.History == nil
	if a.outage.plainVault && !a.books.Holding() {
		return nil, cmp.Or(a.books.Outage(), statemgr.ErrLeaseLost)
	}
	look, err = a.reconcileUntilExit(ctx, venue, look)
	if err != nil && (look.History == nil || look.Block < a.books.State().Reconciled.Block || ctx.Err() != nil) {
		return nil, err
	}
	return look, err
}

// lookPriority puts the look of a vault that has something to lose before that of an idle one.
func (a *Agent) lookPriority() ethrpc.Priority {
	switch {
	case slices.ContainsFunc(a.tokens, func(t *token) bool { return !t.dueSince.IsZero() }):
		return ethrpc.Exit
	case a.Guard || len(a.books.State().Positions) > 0:
		return ethrpc.Watch
	}
	return ethrpc.Normal
}

// reconcileUntilExit watches the head block while the books are slow to come level,
// and breaks off when an exit falls due. It returns the look that showed that.
func (a *Agent) reconcileUntilExit(ctx context.Context, venue reconciler, look *trade.Look) (*trade.Look, error) {
	a.watchdog.reconciling.Store(true)
	defer a.watchdog.reconciling.Store(false)
	if a.parts.Await || look.History == nil {
		return look, venue.Reconcile(ctx, look)
	}
	exits := a.openExits(look)
	anyDue := func(seen *trade.Look) bool {
		return slices.ContainsFunc(exits, func(e openExit) bool { return e.due(seen) })
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	urgent, dueAlready, interval := make(chan *trade.Look, 1), anyDue(look), a.Interval
	patience := reconcileWait
	if slices.ContainsFunc(exits, func(e openExit) bool { return e.due(look) && a.transferred(look, a.tokens[e.index]) }) {
		patience = ownershipWait
	}
	a.workers.Go(func() {
		if dueAlready && retry.Sleep(watching, patience) {
			urgent <- look
			stop()
			return
		}
		for len(exits) > 0 && retry.Sleep(watching, max(interval, reconcileWait)) {
			if later, err := venue.Observe(ethrpc.WithPriority(watching, ethrpc.Watch)); err == nil && anyDue(later) {
				urgent <- later
				stop()
				return
			}
		}
	})
	err := venue.Reconcile(watching, look)
	if err == nil || len(urgent) == 0 {
		return look, err
	}
	return <-urgent, errExitFirst
}

// transferred reports whether a held token's balance has changed without a swap.
func (a *Agent) transferred(look *trade.Look, t *token) bool {
	p, seen := books.PositionIn(a.books.State(), t.Token), &look.Tokens[t.index]
	return p != nil && p.Head == seen.Head && seen.Balance.Cmp(a.books.State().Holding(t.Currency)) != 0
}

// watchHead notices a node that keeps answering with an old block.
func (a *Agent) watchHead(look *trade.Look) {
	if look.Block != a.headBlock || a.headSeenAt.IsZero() {
		a.headBlock, a.headSeenAt = look.Block, a.now
	}
	a.stall = ""
	if a.StallAfter == 0 || max(a.now.Sub(a.headSeenAt), a.now.Sub(time.Unix(look.Time, 0))) <= a.StallAfter {
		return
	}
	a.stall = fmt.Sprintf("the node is stalled at block %d of %s; check it and this machine's clock, or add another to rpc_url",
		look.Block, plain.Stamp(look.Time))
	a.raise("node", a.stall)
	if a.parts.Stalled != nil {
		a.parts.Stalled()
	}
}
