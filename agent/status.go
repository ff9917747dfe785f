package agent

import (
	"fmt"
	"strings"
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
	// noticeLife is how long something that happened once stands as an alert.
	noticeLife = 24 * time.Hour
	// sessionNotice is how long before it stops buys that a session's end is announced.
	sessionNotice = 3 * 24 * time.Hour
)

// updateStatus fills in the status, and raises the alerts that a look alone shows.
func (a *Agent) updateStatus(look *trade.Look, booksErr error) {
	state, s := a.books.State(), &a.status
	s.Block, s.Time, s.BaseUSD, s.GasMoney, s.Tokens = look.Block, look.Time, state.Rate(look), look.Account.Balance, s.Tokens[:0]
	s.SeenAt = a.now.Unix()
	if a.stall != "" {
		s.SeenAt = min(a.headSeenAt.Unix(), look.Time)
	}
	if booksErr != nil && a.Guard {
		a.raise("cycle", "the guard cannot read the vault's history, so it guards only the positions that it already knows; "+
			"give it the agent's redis_url, or a node that keeps old blocks: "+booksErr.Error())
	} else if booksErr != nil {
		a.raise("cycle", "the books cannot be brought level with the chain, so nothing is bought; exits go on: "+booksErr.Error())
	}
	for _, t := range a.tokens {
		if !t.exitOnly || state.Positions[t.Symbol] != nil {
			a.updateToken(look, t)
		}
	}
	if a.parts.Lacks != nil {
		a.raise("settings", "started with only what could be opened, since positions may be open; restart once this is mended: "+a.parts.Lacks.Error())
	}
	for _, feed := range a.feeds {
		if feed.err != nil {
			a.raise("candles "+feed.token.Symbol, "the candles of "+feed.token.Symbol+" are incomplete: "+feed.err.Error())
		}
	}
	for i := range state.Errors {
		if fault := &state.Errors[i]; fault.Alert != "" && a.now.Unix()-fault.Last < seconds(noticeLife) && !a.mended(look, fault) {
			a.stand(fault.Alert, fault.Notice(a.books.Control()), fault.Last)
		}
	}
	if a.badAnswers >= badAnswersAlert {
		a.raise("model", "the model keeps failing to give a valid answer: "+a.lastBadAnswer)
	}
	if look.Session != nil {
		s.Session = *look.Session
		a.watchKey(look)
	}
}

// mended reports whether the cause of a notice is gone before its day is over.
func (a *Agent) mended(look *trade.Look, fault *books.Fault) bool {
	if symbol, found := strings.CutPrefix(fault.Alert, "ownership "); found {
		t := a.token(symbol) // the tokens in doubt have left the vault
		return t != nil && !look.Tokens[t.index].BalanceUnknown && look.Tokens[t.index].Balance.IsZero()
	}
	// A key that may be stolen can do no more once its session is revoked.
	return fault.Alert == "key" && look.Session != nil && !look.Session.Active
}

func (a *Agent) updateToken(look *trade.Look, t *token) {
	seen := &look.Tokens[t.index]
	a.status.Tokens = append(a.status.Tokens, books.TokenStatus{
		Symbol: t.Symbol, Price: exitPrice(seen), Ready: t.series.Ready(), Setup: uint8(t.reading.Setup),
		Waiting: t.waiting, NextDecision: timeframe.Open(look.Time, a.period) + a.period, Values: t.values, Head: seen.Head,
		ExitOnly: t.exitOnly,
	})
	if seen.Stale != "" {
		a.raise("feed "+t.Symbol, seen.Stale)
	}
	if t.missing != "" && a.books.State().Positions[t.Symbol] != nil {
		a.raise("strategy "+t.Symbol, fmt.Sprintf("the strategy cannot judge the position in %s, which keeps its stop: %s", t.Symbol, t.missing))
	}
	if !t.dueSince.IsZero() || len(a.books.State().Journal) > 0 {
		a.watchExit(look, t)
	}
}

func (a *Agent) watchKey(look *trade.Look) {
	switch session := look.Session; {
	case a.Guard && !session.Active:
		a.raise("session", "the guard's key has no session, so it cannot sell; the owner can run zqagent vault grant --guard")
	case a.Guard && session.ExpiresAt-look.Time < seconds(sessionNotice):
		a.raise("session", fmt.Sprintf("the guard's session ends at %s; the owner can renew it with zqagent vault grant --guard", plain.Stamp(session.ExpiresAt)))
	case a.Guard:
	case !session.Active:
		a.raise("session", "the agent's key has no session, so it can neither buy nor sell; the owner can run zqagent vault grant")
	case session.ExpiresAt-look.Time < a.ClosingTime()+seconds(sessionNotice):
		a.raise("session", fmt.Sprintf("the session ends at %s and buys stop at %s; the owner can renew it with zqagent vault grant",
			plain.Stamp(session.ExpiresAt), plain.Stamp(session.ExpiresAt-a.ClosingTime())))
	}
	switch low := look.Account.Balance.Float() < GasSwapsLow*look.SwapGas.Float(); {
	case low && a.Guard:
		a.raise("gas", fmt.Sprintf("the guard's key has gas money for fewer than %d swaps; the owner can run zqagent vault grant --guard", GasSwapsLow))
	case low:
		a.raise("gas", fmt.Sprintf("the agent's key has gas money for fewer than %d swaps; the owner can run zqagent vault deposit --gas", GasSwapsLow))
	}
	if a.Guard && look.Account.Balance.Cmp(gasForSales(look, a.books.State())) < 0 {
		a.raise(books.SalesGasAlert, "the guard may be unable to pay for its sales; the owner can run zqagent vault grant --guard")
	}
}

// gasForSales is a sale of each open position, or of the next if there is none, and one
// more: a node takes a sale only if the key could pay for its gas limit, which has headroom.
func gasForSales(look *trade.Look, state *books.State) trade.Amount {
	needed := look.SwapGas.MulBpsUp(10_000 * (max(len(state.Positions), 1) + 1))
	for i := range look.Tokens {
		if t := &look.Tokens[i]; state.Positions[t.Token.Symbol] != nil {
			needed = needed.Add(t.ExtraGas)
		}
	}
	return needed
}

// keepStatus carries the stored status over a cycle that saw nothing.
func (a *Agent) keepStatus() {
	stored, s := &a.books.State().Status, &a.status
	s.Block, s.Time, s.BaseUSD, s.GasMoney, s.Session = stored.Block, stored.Time, stored.BaseUSD, stored.GasMoney, stored.Session
	s.SeenAt, s.Tokens = stored.SeenAt, s.Tokens[:0]
	for _, t := range a.tokens {
		kept := stored.Token(t.Symbol)
		kept.Symbol = t.Symbol
		s.Tokens = append(s.Tokens, kept)
	}
}
