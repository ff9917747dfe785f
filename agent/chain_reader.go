package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"zqagent/internal/plain"
	"zqagent/internal/retry"
	"zqagent/statemgr"
	"zqagent/trade"
)

// reconcileWait is how long an exit that is due waits for the books.
const reconcileWait = 750 * time.Millisecond

var errExitFirst = errors.New("the node is slow to give its history, and an exit that is due goes first")

// chainReader starts each cycle: it reads the head block and reconciles the books with it.
type chainReader struct {
	*shared
	lease    *lease
	exits    *exits
	watchdog *watchdog
	// idleUrgency is that of a read while no position is known.
	idleUrgency trade.Urgency

	// headBlock is the newest block, which was first seen at headSeenAt.
	headBlock  uint64
	headSeenAt time.Time
}

// read sets the cycle's chain state. If the books cannot be reconciled with it, exits from our
// vault go on all the same. Anywhere else the cycle then gets no chain state.
func (r *chainReader) read(ctx context.Context, c *cycle) {
	look, err := observe(ctx, r.venue, r.urgency(), r.trust())
	if err != nil {
		c.booksErr = errors.Join(err, r.books.Outage())
		return
	}
	r.lease.ourVault, r.lease.plainVault = look.History != nil, look.History == nil
	if r.lease.plainVault && !r.books.Holding() {
		c.booksErr = cmp.Or(r.books.Outage(), statemgr.ErrLeaseLost)
		return
	}
	look, c.booksErr = r.reconcileUntilExit(ctx, look)
	if c.reconciled = c.booksErr == nil; c.reconciled {
		r.books.MarkVerified()
	}
	if c.reconciled || r.lease.ourVault && look.Block >= r.books.State().Reconciled.Block && ctx.Err() == nil {
		c.look = look
		r.books.ReapplyUnsaved() // a position may have been booked only now
		r.watchHead(c)
	}
}

// urgency puts a vault that has something to lose before an idle one, at a node with a rate limit.
func (r *chainReader) urgency() trade.Urgency {
	switch {
	case r.exits.anyDue():
		return trade.Exiting
	case len(r.books.State().Positions) > 0:
		return trade.Watching
	}
	return r.idleUrgency
}

// reconcileUntilExit keeps watching the price while the books are slow to reconcile, and
// breaks off when an exit falls due. It then returns the chain state that showed that.
func (r *chainReader) reconcileUntilExit(ctx context.Context, look *trade.ChainState) (*trade.ChainState, error) {
	venue, trust := r.venue, r.trust()
	if r.parts.Await {
		return look, venue.Reconcile(ctx, look)
	}
	r.watchdog.reconciling.Store(true)
	defer r.watchdog.reconciling.Store(false)
	if look.History == nil {
		return look, venue.Reconcile(ctx, look)
	}
	open := r.exits.unreconciledTerms(look)
	anyDue := func(seen *trade.ChainState) bool {
		return slices.ContainsFunc(open, func(e exitTerms) bool { return e.due(seen) })
	}
	dueAlready, pause := anyDue(look), max(r.Interval, reconcileWait)
	watching, stop := context.WithCancel(ctx)
	defer stop()
	urgent := make(chan *trade.ChainState, 1)
	r.background.workers.Go(func() {
		if dueAlready && retry.Sleep(watching, reconcileWait) {
			urgent <- look
			stop()
			return
		}
		for len(open) > 0 && retry.Sleep(watching, pause) {
			if later, err := observe(watching, venue, trade.Watching, trust); err == nil && anyDue(later) {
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

// watchHead notices a node that keeps answering with an old block.
func (r *chainReader) watchHead(c *cycle) {
	look := c.look
	if look.Block != r.headBlock || r.headSeenAt.IsZero() {
		r.headBlock, r.headSeenAt = look.Block, c.now
	}
	if r.StallAfter == 0 || max(c.now.Sub(r.headSeenAt), c.now.Sub(time.Unix(look.Time, 0))) <= r.StallAfter {
		return
	}
	c.stall = fmt.Sprintf("the node is stalled at block %d of %s; check it and this machine's clock, "+
		"or add another to rpc_url", look.Block, plain.Stamp(look.Time))
	r.alerts.raise("node", c.stall)
	r.parts.Stalled()
}
