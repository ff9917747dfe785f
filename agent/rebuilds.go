package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// rebuildPause is the time between tries at opening the market of a held token.
const rebuildPause = time.Minute

var errNotListed = errors.New("the vault does not list it")

// rebuilds replaces the settings and parts between two cycles: to reload them, or to
// take on a token that is held and that they do not name.
type rebuilds struct {
	*shared
	configure func(Settings, Parts)
	running   bool
	// err is why the last try at a held token failed. The next is not before notBefore.
	err       error
	notBefore time.Time
	// loadedAt is the first second, by the wall clock, in which a reload is news to this copy.
	loadedAt int64
}

// start has new settings and parts made beside the cycle. A later cycle begins by calling built.
func (r *rebuilds) start(build Builder, built func(*cycle, Settings, Parts, error)) {
	held := heldTokens(r.books.State())
	r.running = true
	work := func(ctx context.Context) result {
		settings, parts, err := build(ctx, held)
		return func(c *cycle) {
			r.running = false
			built(c, settings, parts, err)
		}
	}
	if r.parts.Await {
		r.background.deliver(work(r.background.ctx))
	} else {
		r.background.start(work)
	}
}

// watchUnlisted takes on the tokens that are held and not in the settings, so that their
// positions are managed until they are sold.
func (r *rebuilds) watchUnlisted(c *cycle) {
	state, watched := r.books.State(), 0
	for _, t := range r.tokens {
		if state.Position(t.Token) != nil {
			watched++
		}
	}
	if watched == len(state.Positions) && len(state.Journal) == 0 {
		return
	}
	for _, held := range slices.DeleteFunc(heldTokens(state), r.watches) {
		if r.parts.Rebuild != nil && !r.running && !c.now.Before(r.notBefore) {
			r.start(r.parts.Rebuild, r.takeOnHeld)
		}
		if !r.running || r.err != nil {
			r.alerts.raise(books.ExitAlertKey(held.Symbol), fmt.Sprintf(
				"the position in %s has no stop-loss, since its market cannot be opened (%v); see that trading.tokens "+
					"and the vault list it, or sell it with zqagent vault sell", held.Symbol, cmp.Or(r.err,
					errNoRebuild)))
		}
	}
}

func (r *rebuilds) takeOnHeld(c *cycle, settings Settings, parts Parts, err error) {
	if err == nil && len(slices.DeleteFunc(slices.Concat(settings.Tokens, settings.ExitOnly), r.watches)) == 0 {
		err = errNotListed
	}
	if r.err = err; err != nil {
		r.notBefore = c.now.Add(rebuildPause)
		return
	}
	r.notBefore = c.now.Add(min(r.Interval, time.Second))
	r.configure(settings, parts)
}

func (r *rebuilds) watches(held trade.Token) bool {
	return slices.ContainsFunc(r.tokens, func(t token) bool { return t.Token == held })
}

// heldTokens returns the tokens of the open positions and of the pending buys, by symbol.
func heldTokens(state *books.State) []trade.Token {
	held := map[string]trade.Token{}
	for _, order := range state.PendingBuys() {
		held[order.Token.Symbol] = order.Token
	}
	for symbol, p := range state.Positions {
		held[symbol] = p.Token
	}
	return slices.SortedFunc(maps.Values(held), func(a, b trade.Token) int { return cmp.Compare(a.Symbol, b.Symbol) })
}
