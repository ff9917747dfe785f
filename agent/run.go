package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/books"
	"zqagent/statemgr"
)

const (
	// Shorter waits than the interval: for a receipt, for a confirmation, for
	// the lease, and after a lost cycle or a refused exit.
	receiptPoll      = 2 * time.Second
	confirmationPoll = 20 * time.Second
	standbyPoll      = time.Second
	retryPause       = 5 * time.Second
	shortestPause    = 100 * time.Millisecond
	// blockWait is more than the time between blocks, on every preset chain.
	blockWait = 15 * time.Second
	// stopGrace is how long a cycle may go on once the agent is told to stop.
	stopGrace = 4 * time.Second
	// A single pass outlasts so many failed cycles in a row, and so many waits of an exit while they fail.
	onceFailuresMax, onceExitWaitsMax = 3, 2
	// repeatPause is the time between repeats of one error in the log.
	repeatPause = time.Minute
)

// Run cycles until ctx ends. A failing node, model or store costs a cycle, and
// never ends the run.
func (a *Agent) Run(ctx context.Context) {
	_ = a.loop(ctx, func(error) bool { return false })
}

// RunOnce cycles until every token is decided and every swap is settled. It gives
// up if another copy has the lease, or three cycles in a row fail or leave an exit
// blocked. Cycles in which an exit is only waiting its turn are not counted.
func (a *Agent) RunOnce(ctx context.Context) error {
	failures, failingSince := 0, time.Time{}
	return a.loop(ctx, func(err error) bool {
		if err == nil {
			failures, failingSince = 0, time.Time{}
			// The lease is gone if the books were replaced after the cycle, and no cycle has seen those.
			return a.books.Holding() && a.Settled() && !slices.ContainsFunc(a.tokens, func(t *token) bool { return !t.dueSince.IsZero() })
		}
		failures, failingSince = failures+1, cmp.Or(failingSince, a.now)
		// A price that keeps crossing its stop begins the wait anew, so the waits together are bounded too.
		if a.exitWaits() && a.now.Sub(failingSince) < onceExitWaitsMax*a.exitWait() {
			failures = 0
		}
		return failures == onceFailuresMax || errors.Is(err, statemgr.ErrStandby)
	})
}

// exitWait is the longest that an exit may be due before it counts as blocked.
func (a *Agent) exitWait() time.Duration { return a.grace() + exitAllowance }

// exitWaits reports whether an exit that is not blocked waits for its grace, for the
// sale before it or for a block, or a held token's market is still being opened.
func (a *Agent) exitWaits() bool {
	return a.rebuild.running || slices.ContainsFunc(a.tokens, func(t *token) bool {
		return !t.dueSince.IsZero() && a.now.Sub(t.dueSince) <= a.exitWait() && find(a.alerts.current, books.ExitAlertKey(t.Symbol)) < 0
	})
}

func (a *Agent) loop(ctx context.Context, done func(error) bool) error {
	// A cycle that has begun is left to finish, within a grace period.
	cycleCtx, cancel := context.WithCancel(a.watchdog.queued.Track(context.WithoutCancel(ctx)))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
	a.workers.Go(func() { a.KeepLease(cycleCtx) })
	log := a.parts.Log
	a.workers.Go(func() { a.watchCycles(cycleCtx, log) })

	var lost storeLog
	for ctx.Err() == nil {
		a.watchdog.begin()
		err := a.Cycle(cycleCtx)
		a.watchdog.end()
		if failure := cmp.Or(err, a.blockedExit()); done(failure) {
			return failure
		}
		lost.log(a, err)
		timer := time.NewTimer(a.pause(err))
		select {
		case <-ctx.Done():
		case <-a.wake:
		case <-timer.C:
		}
		timer.Stop()
	}
	return nil
}

// pause returns the time from now to the next cycle.
func (a *Agent) pause(err error) time.Duration {
	switch {
	case errors.Is(err, statemgr.ErrStandby), errors.Is(err, statemgr.ErrLeaseLost), errors.Is(err, statemgr.ErrStopped):
		return min(a.Interval, standbyPoll)
	case err == nil && (a.orderWaits || a.unconfirmed && len(a.books.State().Unsettled()) > 0):
		return min(a.Interval, receiptPoll)
	case err != nil, slices.ContainsFunc(a.tokens, func(t *token) bool { return !t.dueSince.IsZero() || t.answered }):
		// From the cycle's start, so that waiting on a dead server does not space the exits out.
		return max(a.now.Add(min(a.Interval, retryPause)).Sub(a.parts.Now()), min(a.Interval, shortestPause))
	}
	if a.unconfirmed {
		return min(a.Interval, confirmationPoll)
	}
	// Cycles keep to the wall clock, so agents that share a market share its
	// reads. They trail it a little, so a block has passed a candle's close.
	lag := min(a.Interval/4, blockWait) + time.Duration(a.parts.Stagger*float64(a.Interval))
	return a.now.Add(-lag).Truncate(a.Interval).Add(a.Interval + lag).Sub(a.parts.Now())
}

// KeepLease renews the lease until ctx ends, and wakes the loop when a command
// arrives or the lease is gone. Run does this by itself; a caller of Cycle runs
// it on a goroutine of its own.
func (a *Agent) KeepLease(ctx context.Context) { a.books.KeepLease(ctx, a.Wake) }

// blockedExit returns, as an error, an exit that the last cycle left due and blocked.
func (a *Agent) blockedExit() error {
	if alert, blocked := books.BlockedExit(a.alerts.current); blocked {
		return errors.New(alert.Message)
	}
	return nil
}

// storeLog logs the cycles that are lost without the lease, which cannot be
// recorded in the store, and folds their repeats.
type storeLog struct {
	message string
	at      time.Time
}

func (t *storeLog) log(a *Agent, err error) {
	standby := errors.Is(err, statemgr.ErrStandby)
	switch {
	case errors.Is(err, statemgr.ErrStopped):
	case err == nil || a.books.Holding():
		if t.message != "" {
			a.parts.Log.Info("this copy holds the lease and is trading")
		}
		*t = storeLog{}
	case err.Error() == t.message && (standby || a.now.Sub(t.at) < repeatPause):
	case standby:
		*t = storeLog{err.Error(), a.now}
		a.parts.Log.Info("standing by: another copy of the agent holds the lease, and this one takes over if it stops")
	case a.maySign():
		*t = storeLog{err.Error(), a.now}
		a.parts.Log.Error("buying nothing until the store is back; exits go on", zap.Error(err))
	default:
		*t = storeLog{err.Error(), a.now}
		a.parts.Log.Error("signing nothing, not even exits, until the store is back", zap.Error(err))
	}
}
