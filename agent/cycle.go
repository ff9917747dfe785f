package agent

import (
	"context"
	"errors"
	"fmt"

	"go.uber.org/zap"

	"zqagent/trade"
)

// Cycle runs the loop once: look, exit, decide, gate, send, commit. An error
// means that it bought nothing and may have stored nothing; the next one starts
// afresh. On our vault its exits were checked all the same, if a node answered.
func (a *Agent) Cycle(ctx context.Context) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			a.books.Distrust()
			a.parts.Log.Error("internal error", zap.Any("panic", bug), zap.Stack("stack"))
			err = fmt.Errorf("internal error, so nothing more was signed in this cycle: %v", bug)
		}
		if a.parts.Cycled != nil {
			a.parts.Cycled(err)
		}
	}()
	a.now = a.parts.Now()
	a.inbox.run()
	if err := a.hold(ctx); err != nil {
		return err
	}
	a.alerts.begin()
	a.tradesSeen, a.control = a.books.State().Performance.Trades, a.books.Control()
	if err := a.adoptSettings(); err != nil {
		return err
	}
	look, booksErr := a.sync(ctx)
	a.level = booksErr == nil
	if look == nil {
		return a.failCycle(ctx, booksErr)
	}
	a.watchHead(look)
	if err := a.trade(ctx, look); err != nil {
		return a.failCycle(ctx, err)
	}
	if a.parts.Unwatched {
		return errors.Join(booksErr, a.books.Commit(ctx))
	}
	a.updateStatus(look, booksErr)
	a.watchUnlisted()
	a.unconfirmed = a.venue.Busy(look, "") || len(a.books.State().Ledger.Provisional()) > 0
	return errors.Join(booksErr, a.commit(ctx))
}

// trade is the part of the cycle that may sign. Trouble with one token is an
// alert and spares the others; an error is trouble with the books.
func (a *Agent) trade(ctx context.Context, look *trade.Look) error {
	if err := errors.Join(a.recoverFromOutage(), a.noteRebuild(), a.keepEarlierStops(), a.protect(look), a.runCommands()); err != nil {
		return err
	}
	for _, t := range a.tokens {
		if err := a.exit(ctx, look, t); err != nil {
			return err
		}
	}
	if !a.Guard {
		if err := a.readCandles(ctx, look); err != nil {
			return err
		}
	}
	if !a.Guard && a.level && a.books.Holding() {
		if err := a.valueAtMarket(look); err != nil {
			return err
		}
		if err := a.runOrders(ctx, look); err != nil {
			return err
		}
		if err := a.decide(ctx, look); err != nil {
			return err
		}
	}
	err := a.venue.Tend(ctx, look)
	if err == nil || !a.maySign() {
		return err
	}
	a.raiseUnsent(look, err)
	return nil
}

// failCycle records why a cycle was lost, if the store can still take it.
func (a *Agent) failCycle(ctx context.Context, cause error) error {
	if !a.maySign() || ctx.Err() != nil {
		return cause
	}
	a.raise("cycle", "the last cycle failed, so exits are not being checked: "+cause.Error())
	a.alerts.keepAll()
	a.keepStatus()
	return errors.Join(cause, a.commit(ctx))
}

func (a *Agent) commit(ctx context.Context) error {
	if err := a.books.Outage(); err != nil {
		a.raise("store", "the store fails, so nothing is bought or recorded; exits go on: "+err.Error())
	}
	if err := a.books.SnapshotTrouble(); err != nil {
		a.raise("snapshots", err.Error())
	}
	a.status.CheckedAt, a.status.Alerts = a.now.Unix(), a.alerts.current
	for _, over := range a.alerts.ended() {
		a.parts.Log.Info("recovered", zap.String("from", over.Message))
	}
	if err := a.books.Apply(&a.status); err != nil {
		return err
	}
	if err := a.books.Commit(ctx); err != nil {
		return err
	}
	// A commit is how commands arrive, so a new one calls for another cycle.
	if !a.books.Control().Equal(a.control) {
		a.Wake()
	}
	_ = a.books.Snapshot(ctx, false) // the next cycle raises it
	return nil
}
