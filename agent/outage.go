package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"zqagent/internal/books"
	"zqagent/statemgr"
	"zqagent/trade"
)

const (
	// While a position is open, the store gets half an interval to answer, within these bounds.
	shortestStoreWait, longestStoreWait = time.Second, 5 * time.Second
	// standInGrace is how long a standby leaves an exit to the last holder, when the store grants no lease.
	standInGrace  = 15 * time.Second
	unrecordedMax = 64
)

// outage is what an agent carries through a time without its store.
type outage struct {
	// ourVault and plainVault are both false until the chain has been seen.
	ourVault, plainVault bool
	// startedEmpty is set from a start on an empty store until the books are level.
	startedEmpty bool
	// stoodBy is set once another copy has been seen with the lease.
	stoodBy bool
	// unrecorded are the decisions of the exits that were sent meanwhile.
	unrecorded []books.Decided
	// positions are as memory had them when the stored state took its place.
	positions map[string]*trade.Position
}

// hold makes sure of the lease. It is no error if the store fails while this copy
// may send exits without it.
func (a *Agent) hold(ctx context.Context) error {
	state, wait := a.books.State(), time.Duration(0)
	if a.outage.ourVault && len(state.Positions) > 0 && !a.parts.Await {
		wait = min(max(a.Interval/2, shortestStoreWait), longestStoreWait)
	}
	a.books.SetTimeout(wait)
	err := a.books.Hold(ctx)
	if a.books.State() != state && a.outage.positions == nil {
		a.outage.positions = state.Positions
	}
	a.outage.startedEmpty = a.outage.startedEmpty || err == nil && a.books.State().Seq == 0
	if err == nil || a.maySign() {
		return nil
	}
	a.outage.stoodBy = a.outage.stoodBy || errors.Is(err, statemgr.ErrStandby)
	return err
}

// maySign reports whether this copy holds the lease, or may send exits without it.
func (a *Agent) maySign() bool {
	_, onChain := a.venue.(reconciler)
	return a.books.Holding() || onChain && !a.outage.plainVault && a.books.Outage() != nil
}

// grace is how long an exit must have been due before this copy sends it.
func (a *Agent) grace() time.Duration {
	if a.books.StandsIn() && a.outage.stoodBy {
		return standInGrace
	}
	return a.Grace
}

// recoverFromOutage tells a store that is back what it missed and the chain cannot
// say: why exits were sent, and what the market did to the open positions' stops.
func (a *Agent) recoverFromOutage() (err error) {
	if a.outage.positions == nil && a.outage.unrecorded == nil || !a.books.Holding() {
		return nil
	}
	for i := range a.outage.unrecorded {
		err = errors.Join(err, a.books.Apply(&a.outage.unrecorded[i]))
	}
	for symbol, was := range a.outage.positions {
		p := a.books.State().Positions[symbol]
		if p == nil || p.ID != was.ID {
			continue
		}
		if was.Peak > p.Peak {
			err = errors.Join(err, a.books.Apply(&books.Peaked{Symbol: symbol, Price: was.Peak}))
		}
		if was.StopPrice > p.StopPrice && (was.Trailed || p.StopPrice == 0) {
			err = errors.Join(err, a.books.Apply(&books.StopRaised{Symbol: symbol, Levels: was.Levels}))
		}
		if was.ExitSignal != "" && p.ExitSignal == "" {
			err = errors.Join(err, a.books.Apply(&books.ExitSignalled{Symbol: symbol, Reason: was.ExitSignal}))
		}
	}
	a.outage.unrecorded, a.outage.positions = nil, nil
	return err
}

// noteRebuild says so when an empty store has been filled from the vault's history.
func (a *Agent) noteRebuild() error {
	if !a.outage.startedEmpty || !a.level {
		return nil
	}
	a.outage.startedEmpty = false
	state := a.books.State()
	if state.Performance.Fills+len(state.Positions) == 0 || a.Guard {
		return nil
	}
	message := fmt.Sprintf("the store held no books, so they were rebuilt from the vault's %d swaps, without their locks and reasons. %s",
		state.Ledger.Swaps, books.WhetherBuying(a.books.Control()))
	return a.books.Apply(&books.Failed{Alert: books.RebuiltAlert, Message: message, Time: a.now.Unix()})
}
