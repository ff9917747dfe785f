package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/learning"
	"zqagent/trade"
)

// rebuildPause is the time between tries at taking on a token that is held.
const rebuildPause = time.Minute

// errNotListed is why a rebuild brings no new token.
var errNotListed = errors.New("the vault does not list it")

// rebuild is the work of replacing the settings.
type rebuild struct {
	running bool
	after   time.Time
	err     error
}

// adoptSettings notices that the last run had other settings.
func (a *Agent) adoptSettings() error {
	state := a.books.State()
	if a.Strategy != nil && state.Status.Exits != a.Exits {
		a.earlierExits = state.Status.Exits
	}
	// Now too, since this cycle may store the new rules and get no further.
	err := a.pinEarlierStops()
	if state.Patterns.Scope != a.rescoped.To && !a.Guard {
		a.rescoped.From = a.rescoped.To
		if ran := state.Status.Timeframe; ran != 0 {
			a.rescoped.From = learning.Scope(ran, "")
		}
		err = errors.Join(err, a.books.Apply(&a.rescoped))
	}
	return err
}

// keepEarlierStops also covers a buy of the last run that has only now been booked.
func (a *Agent) keepEarlierStops() error {
	err := a.pinEarlierStops()
	if a.level {
		a.earlierExits = trade.ExitRules{}
	}
	return err
}

// pinEarlierStops gives open positions, as their own, the stops that a changed
// default would take from them. A rule that the user set applies as it is.
func (a *Agent) pinEarlierStops() (err error) {
	earlier := a.earlierExits
	if a.OwnStopLoss || earlier.StopLossPct == a.Exits.StopLossPct {
		earlier.StopLossPct = 0
	}
	if a.OwnTrailingStop || earlier.TrailingStopPct == a.Exits.TrailingStopPct {
		earlier.TrailingStopPct = 0
	}
	if earlier.StopLossPct == 0 && earlier.TrailingStopPct == 0 {
		return nil
	}
	for symbol, p := range a.books.State().Positions {
		if stop, reason := earlier.Stop(p.Entry); stop > p.StopPrice {
			err = errors.Join(err, a.books.Apply(&books.StopRaised{Symbol: symbol, Levels: trade.Levels{StopPrice: stop, Trailed: reason == trade.TrailingStop}}))
		}
	}
	return err
}

// heldTokens returns the tokens of the open positions and of the pending buys, by symbol.
func heldTokens(state *books.State) []trade.Token {
	held := map[string]trade.Token{}
	for _, pending := range state.Unsettled() {
		for _, attempt := range pending.Attempts {
			if order := attempt.Order; order != nil && order.Action == trade.Buy {
				held[order.Token.Symbol] = order.Token
			}
		}
	}
	for symbol, p := range state.Positions {
		held[symbol] = p.Token
	}
	return slices.SortedFunc(maps.Values(held), func(a, b trade.Token) int { return cmp.Compare(a.Symbol, b.Symbol) })
}

// watchUnlisted takes on the tokens that are held and not in the settings, so that
// their positions are managed until they are sold.
func (a *Agent) watchUnlisted() {
	state, watched := a.books.State(), 0
	for _, t := range a.tokens {
		if books.PositionIn(state, t.Token) != nil {
			watched++
		}
	}
	if watched == len(state.Positions) && len(state.Journal) == 0 {
		return
	}
	for _, held := range heldTokens(state) {
		if a.watches(held) {
			continue
		}
		if a.parts.Rebuild != nil && !a.rebuild.running && !a.now.Before(a.rebuild.after) {
			a.startRebuild()
		}
		if !a.rebuild.running || a.rebuild.err != nil {
			a.raise(books.ExitAlertKey(held.Symbol), fmt.Sprintf("the position in %s has no stop-loss, since its market cannot be opened (%v); "+
				"see that trading.tokens and the vault list it, or sell it with zqagent vault sell", held.Symbol, cmp.Or(a.rebuild.err, errors.ErrUnsupported)))
		}
	}
}

func (a *Agent) watches(held trade.Token) bool {
	return slices.ContainsFunc(a.tokens, func(t *token) bool { return t.Token == held })
}

// startRebuild takes on the held tokens.
func (a *Agent) startRebuild() {
	a.buildBeside(a.parts.Rebuild, func(settings Settings, parts Parts, err error) {
		if err == nil && !slices.ContainsFunc(slices.Concat(settings.Tokens, settings.ExitOnly), func(t trade.Token) bool { return !a.watches(t) }) {
			err = errNotListed
		}
		if err != nil {
			a.rebuild = rebuild{err: err, after: a.now.Add(rebuildPause)}
			return
		}
		a.rebuild = rebuild{after: a.now.Add(min(a.Interval, time.Second))}
		a.configure(settings, parts)
	})
}

// buildBeside has new settings and parts made beside the cycle. The next cycle starts by calling built.
func (a *Agent) buildBeside(build func(context.Context, []trade.Token) (Settings, Parts, error), built func(Settings, Parts, error)) {
	held := heldTokens(a.books.State())
	a.rebuild.running = true
	work := func(ctx context.Context) func() {
		settings, parts, err := build(ctx, held)
		return func() {
			a.rebuild.running = false
			built(settings, parts, err)
		}
	}
	if a.parts.Await {
		a.inbox.put(work(a.workCtx))
	} else {
		a.runAsync(work)
	}
}

// reload reads the settings again. If they cannot be used, the old ones go on.
func (a *Agent) reload(command books.Command) {
	switch {
	case a.parts.Reload == nil:
		a.refuse(command, "this agent has no settings to read again")
	case !a.rebuild.running:
		a.buildBeside(a.parts.Reload, func(settings Settings, parts Parts, err error) {
			switch {
			case !a.books.Holding() || !a.level || a.hasReply(command):
				// What an exit knows in a time of trouble must not be started afresh.
			case err != nil:
				a.loadedAt = a.now.Unix() + 1
				a.refuse(command, "the old settings go on: "+err.Error())
			default:
				a.loadedAt = a.now.Unix() + 1
				a.configure(settings, parts)
				a.reply(command, books.Reply{Text: parts.Reloaded()})
			}
		})
	}
}

// followReload has a standby that took over read the settings, if the last holder did so after it had.
func (a *Agent) followReload() {
	if len(a.books.State().Replies) == 0 || a.parts.Reload == nil || !a.level || !a.books.Holding() {
		return
	}
	last, found := books.LastReply(a.books.State(), func(r books.Reply) bool { return r.Command == books.CommandReload && !r.Refused })
	if found && last.Time >= a.loadedAt && last.Time <= a.now.Unix() {
		a.reload(books.Command{Name: books.CommandReload, Terms: books.Terms{ID: trade.ExitID(last.Request, int(a.loadedAt))}})
	}
}
