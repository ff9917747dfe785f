package agent

import (
	"fmt"
	"slices"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/plain"
	"zqagent/internal/timeframe"
	"zqagent/trade"
)

const (
	alertRunesMax = 600
	// GasSwapsLow is the number of swaps below which gas money is worth an alert.
	GasSwapsLow = 10
	// sessionNotice is how long before it stops buys that a session's end is announced.
	sessionNotice = 3 * 24 * time.Hour
)

// updateStatus fills in the status, and raises the alerts that a look alone shows.
func (a *Agent) updateStatus(look *trade.Look) {
	state, s := a.books.State(), &a.status
	s.Block, s.Time, s.BaseUSD, s.GasMoney = look.Block, look.Time, state.Rate(look), look.Account.Balance
	watched := 0
	for i := range a.tokens {
		t := &a.tokens[i]
		s.Tokens[i] = books.TokenStatus{
			Symbol: t.Symbol, Price: exitPrice(&look.Tokens[i]), Ready: t.series.Ready(), Setup: uint8(t.reading.Setup),
			Waiting: t.waiting, NextDecision: timeframe.Open(look.Time, a.period) + a.period,
		}
		if stale := look.Tokens[i].Stale; stale != "" {
			a.raise("feed "+t.Symbol, stale)
		}
		if t.fetchErr != nil {
			a.raise("candles "+t.Symbol, "no candles for "+t.Symbol+": "+t.fetchErr.Error())
		}
		if state.Positions[t.Symbol] != nil {
			watched++
		}
	}
	if watched < len(state.Positions) {
		a.raiseUnwatched(state)
	}
	if a.badAnswers >= badAnswersAlert {
		a.raise("model", fmt.Sprintf("the model keeps failing to give a valid answer: %s", a.lastBadAnswer))
	}
	if look.Session != nil {
		s.Session = *look.Session
		a.watchKey(look)
	}
}

func (a *Agent) raiseUnwatched(state *books.State) {
	for symbol := range state.Positions {
		if !slices.ContainsFunc(a.Tokens, func(t trade.Token) bool { return t.Symbol == symbol }) {
			a.raise("exit "+symbol, fmt.Sprintf("the position in %s has no stop-loss, since it is not in trading.tokens; add it there, or sell it with zqagent vault sell", symbol))
		}
	}
}

func (a *Agent) watchKey(look *trade.Look) {
	switch session := look.Session; {
	case !session.Active:
		a.raise("session", "the agent's key has no session, so it can neither buy nor sell; the owner can run zqagent vault grant")
	case session.ExpiresAt-look.Time < a.ClosingTime()+seconds(sessionNotice):
		a.raise("session", fmt.Sprintf("the session ends at %s and buys stop at %s; the owner can renew it with zqagent vault grant",
			plain.Stamp(session.ExpiresAt), plain.Stamp(session.ExpiresAt-a.ClosingTime())))
	}
	if look.Account.Balance.Float() < GasSwapsLow*look.SwapGas.Float() {
		a.raise("gas", fmt.Sprintf("the agent's key has gas money for fewer than %d swaps; the owner can run zqagent vault deposit --gas", GasSwapsLow))
	}
}

// keepStatus carries the stored status over a cycle that saw nothing.
func (a *Agent) keepStatus() {
	stored, s := &a.books.State().Status, &a.status
	s.Block, s.Time, s.BaseUSD, s.GasMoney, s.Session = stored.Block, stored.Time, stored.BaseUSD, stored.GasMoney, stored.Session
	for i := range a.tokens {
		s.Tokens[i] = stored.Token(a.tokens[i].Symbol)
		s.Tokens[i].Symbol = a.tokens[i].Symbol
	}
}
