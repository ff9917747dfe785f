package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/books"
	"zqagent/internal/plain"
	"zqagent/trade"
)

// Cycle runs the loop once: look, exit, decide, gate, send, commit. An error
// means that this cycle was lost; the next one starts afresh.
func (a *Agent) Cycle(ctx context.Context) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			a.books.Distrust()
			err = fmt.Errorf("internal error, so nothing more was signed in this cycle: %v", bug)
		}
		if a.parts.Cycled != nil {
			a.parts.Cycled(err)
		}
	}()
	a.now = a.parts.Now()
	for len(a.inbox) > 0 {
		(<-a.inbox)()
	}
	if err := a.books.Hold(ctx); err != nil {
		return err
	}
	a.alerts.begin()
	a.tradesSeen, a.control, a.exitRefused = a.books.State().Performance.Trades, a.books.Control(), false

	look, err := a.venue.Sync(ctx)
	if err != nil {
		return a.failCycle(ctx, err)
	}
	a.watchHead(look)
	if err := a.trade(ctx, look); err != nil {
		return a.failCycle(ctx, err)
	}
	a.updateStatus(look)
	a.unconfirmed = a.venue.Busy(look, "") || len(a.books.State().Ledger.Provisional()) > 0
	return a.commit(ctx)
}

// trade is the part of the cycle that may sign. Trouble with one token is an
// alert and spares the others; an error is trouble with the books.
func (a *Agent) trade(ctx context.Context, look *trade.Look) error {
	if err := errors.Join(a.protect(look), a.runCommands()); err != nil {
		return err
	}
	for i := range a.tokens {
		if err := a.exit(ctx, look, &a.tokens[i]); err != nil {
			return err
		}
	}
	for i := range a.tokens {
		t := &a.tokens[i]
		a.fetch(ctx, look, t)
		if err := a.decide(ctx, look, t); err != nil {
			return err
		}
	}
	err := a.venue.Tend(ctx, look)
	if err != nil && a.books.Holding() {
		a.raise("transaction", err.Error())
		return nil
	}
	return err
}

// failCycle records why a cycle was lost, if the store can still take it.
func (a *Agent) failCycle(ctx context.Context, cause error) error {
	if !a.books.Holding() || ctx.Err() != nil {
		return cause
	}
	a.raise("cycle", "the last cycle failed, so exits are not being checked: "+cause.Error())
	a.alerts.keepAll()
	a.keepStatus()
	return errors.Join(cause, a.commit(ctx))
}

func (a *Agent) commit(ctx context.Context) error {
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
	if err := a.books.Snapshot(ctx, false); err != nil {
		a.parts.Log.Warn("no snapshot was taken", zap.Error(err))
	}
	return nil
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

// runCommands carries out the commands that need no transaction.
func (a *Agent) runCommands() error {
	state := a.books.State()
	for _, command := range a.books.Control().Commands {
		switch {
		case command.Name == books.CommandUnlock:
			if err := a.books.Apply(&books.Unlocked{Symbol: command.Symbol}); err != nil {
				return err
			}
		case command.Name != books.CommandForceExit:
			continue // a newer release's, perhaps
		case state.Positions[command.Symbol] != nil, command.Symbol == "" && len(state.Positions) > 0:
			continue // it stands until the position is gone
		}
		a.books.Done(command)
	}
	return nil
}
