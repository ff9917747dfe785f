// Package guard is a second process that sells when a stop is due and the agent has
// not. It needs only a node and a key that the vault lets sell and not buy.
//
// Its loop is the agent's own, on books of its own. This package gives that loop a
// key, a file and the agent's stops, and reports on it.
package guard

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/ethereum/go-ethereum/common"
	"go.uber.org/zap"

	"zqagent/internal/app"
	"zqagent/internal/retry"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	// startPauseMax is the longest wait between tries at starting.
	startPauseMax = 30 * time.Second
	// privateWait bounds each question to a private endpoint that has not answered yet.
	privateWait = 2 * time.Second
)

// Guard watches one vault.
type Guard struct {
	app *app.App
	key *ecdsa.PrivateKey
	// sharedKey is set when the settings would give the agent the same key.
	sharedKey bool
	dir       string

	redis    *agentRedis
	stops    stops
	reporter *reporter
	// latest is what the last cycle or start left, for any goroutine.
	latest atomic.Pointer[Report]

	// These are set by the start, and used on the cycle's goroutine.
	trader *app.Guard
	store  *store
	// reclaimed has, by symbol, the last position that was taken back on the agent's word.
	reclaimed map[string]trade.ID
	// halt ends the run with an error.
	halt context.CancelCauseFunc
}

// New checks the settings and opens the key, without a request. stateDir is the
// user's folder for state, or "" if there is none.
func New(a *app.App, stateDir string) (*Guard, error) {
	cfg := a.Config
	if cfg.DryRun {
		return nil, cfg.Invalid("dry_run", "is true, and a guard sells for real; give it the live agent's settings, with dry_run: false")
	}
	if err := cfg.Require("rpc_url", "vault_address"); err != nil {
		return nil, err
	}
	g := &Guard{app: a, dir: cmp.Or(string(cfg.Guard.Dir), stateDir), redis: newAgentRedis(a), reclaimed: map[string]trade.ID{}}
	g.stops.ownRuleFirst = a.Explicit("trading.stop_loss_pct")
	if err := g.openKey(); err != nil {
		return nil, err
	}
	g.latest.Store(g.newReport())
	return g, nil
}

func (g *Guard) address() common.Address { return app.AddressOf(g.key) }

// Run guards until ctx ends. With once it ends as soon as no stop is due and no
// sale is under way, and fails if a position is left without protection.
func (g *Guard) Run(ctx context.Context, once bool) (*Report, error) {
	if !once {
		stop, err := g.serve()
		if err != nil {
			return nil, err
		}
		defer stop()
	}
	g.reporter = newReporter(g.app)
	defer g.reporter.close()

	outer := ctx
	ctx, g.halt = context.WithCancelCause(ctx)
	var reading sync.WaitGroup
	defer reading.Wait()
	defer g.halt(nil)
	reading.Go(func() { g.redis.follow(ctx) })

	if err := g.startPatiently(ctx, once); err != nil {
		if outer.Err() != nil {
			return g.latest.Load(), nil //nolint:nilerr // It was told to stop before it had started.
		}
		return nil, err
	}
	var err error
	if once {
		err = g.trader.RunOnce(ctx)
	} else {
		g.trader.Run(ctx)
	}
	if ctx.Err() != nil && outer.Err() == nil {
		err = context.Cause(ctx)
	}
	_ = g.trader.Close(context.WithoutCancel(ctx)) // its store is in memory
	g.store.save()
	report := g.latest.Load()
	if once && err == nil && !report.Ready {
		err = errors.New(report.Reason)
	}
	if !once {
		g.reporter.stopped(report)
	}
	return report, err
}

// startPatiently outlasts a node that is down, unless the run is a single pass.
func (g *Guard) startPatiently(ctx context.Context, once bool) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := g.start(ctx)
		if err != nil && ctx.Err() == nil {
			report := g.newReport()
			report.Alerts = []books.Alert{{Key: "start", Message: "the guard cannot start, so it checks no stop: " + g.app.Redact.String(err.Error())}}
			report.State, report.Reason = stateFailing, report.Alerts[0].Message
			g.publish(report)
		}
		if once || app.IsBadInput(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(retry.Backoff(backoff.DefaultInitialInterval, startPauseMax)), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, pause time.Duration) {
		g.app.Log.Error("the guard could not start, and will try again", zap.Error(err), zap.Duration("in", pause.Round(time.Second/10)))
	}))
	return err
}

func (g *Guard) start(ctx context.Context) error {
	node, err := g.app.Dial(ctx)
	if err != nil {
		return err
	}
	open := func(id books.Identity) statemgr.Store {
		g.store = openStore(g.dir, id, &g.stops, g.app.Log)
		return g.store
	}
	if g.trader, err = g.app.BuildGuard(ctx, node, g.key, open, g.stopOf); err != nil {
		return err
	}
	if err := g.checkKey(ctx); err != nil {
		return err
	}
	g.redis.awaitFirst(ctx)
	g.trader.Cycled = g.cycled
	g.trader.Books.Watch(g.noteSales)
	g.app.Log.Info("guarding the vault", zap.Stringer("vault", g.app.Config.Vault), zap.Stringer("guard", g.address()),
		zap.Duration("grace", g.app.Config.Guard.Grace), zap.String("file", g.store.path))
	return nil
}

// cycled runs on the cycle's goroutine, after each.
func (g *Guard) cycled(err error) {
	state := g.trader.Books.State()
	if err := g.checkSession(state.Status.Session); err != nil {
		g.halt(err)
	}
	g.readStops()
	g.publish(g.report(state, err))
	g.adoptIfBetter(state, err)
	g.stops.forget(state, g.agentBooks())
	g.store.saveIfDue()
}

// checkOnlySender is for a guard that started while the one endpoint that may take its sales was down.
func (g *Guard) checkOnlySender(chainID uint64) error {
	if cfg := g.app.Config; cfg.PrivateRPC == "" || cfg.PublicExits {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), privateWait)
	defer cancel()
	return g.app.CheckPrivate(ctx, chainID)
}

// agentBooks returns the last state that was read from the agent's Redis, or nil.
// It must not be changed.
func (g *Guard) agentBooks() *books.State {
	state := g.redis.state.Load()
	if state == nil || g.trader.Books.State().Identity.Check(state.Identity) != nil {
		return nil
	}
	return state
}
