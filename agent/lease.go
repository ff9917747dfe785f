package agent

import (
	"context"
	"errors"
	"time"

	"zqagent/statemgr"
)

const (
	// While a position is open, the store gets half an interval to answer, within these bounds.
	shortestStoreWait, longestStoreWait = time.Second, 5 * time.Second
	// standInGrace is how long a standby leaves an exit to the last holder, when the store grants no lease.
	standInGrace = 15 * time.Second
)

// lease says whether this copy may sign. Normally only the holder of the store's lease
// may. While the store fails, exits from our vault go on without it.
type lease struct {
	*shared
	// ourVault and plainVault are both false until the chain has been seen.
	ourVault, plainVault bool
	// stoodBy is set once another copy has been seen with the lease.
	stoodBy bool
}

// hold makes sure of the lease. A store that fails is no error if exits can do without it.
func (l *lease) hold(ctx context.Context) error {
	var wait time.Duration
	if (l.ourVault || l.books.Unverified()) && len(l.books.State().Positions) > 0 && !l.parts.Await {
		wait = min(max(l.Interval/2, shortestStoreWait), longestStoreWait)
	}
	l.books.SetTimeout(wait)
	err := l.books.Hold(ctx)
	if err == nil || l.maySign() {
		return nil
	}
	l.stoodBy = l.stoodBy || errors.Is(err, statemgr.ErrStandby)
	return err
}

// maySign reports whether this copy holds the lease, or may send exits without it.
func (l *lease) maySign() bool {
	return l.books.Holding() || l.books.Outage() != nil && !l.plainVault && l.books.State().Identity.Paper == ""
}

// exitGrace is how long an exit must have been due before this copy sends it.
func (l *lease) exitGrace() time.Duration {
	if l.books.StandsIn() && l.stoodBy {
		return standInGrace
	}
	return l.Grace
}
