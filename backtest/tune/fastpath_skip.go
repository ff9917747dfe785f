package tune

import "math"

// scanWindow is how many candles each column is searched at a time, so that one
// column is never searched far beyond the candle that another has found.
const scanWindow = 32

// skip passes the steps, from one on, at which nothing can happen, and returns the next to play.
func (r *run) skip(from int) int {
	next := len(r.Times) - 1
	for i := range r.tokens {
		t := &r.tokens[i]
		if t.wake < from {
			t.wake = r.wake(t, from)
		}
		next = min(next, t.wake)
	}
	if r.accruedAt != 0 {
		next = min(next, max(from, r.nextInterest()))
	}
	if next == from {
		return next
	}
	if r.valuesAtMarket {
		for step := from; step < next && (r.open > 0 || step == from); step++ {
			r.closeCandle(step)
			r.valueAtMarket()
		}
	}
	for i := range r.tokens {
		t := &r.tokens[i]
		if closed := t.closedBy(next - 1); closed > t.read {
			t.read, t.decided = closed, closed // each was a HOLD
		}
	}
	r.noteDays(next)
	return next
}

// wake returns the first step, from one on, at which something may happen to a token.
func (r *run) wake(t *token, from int) int {
	// Its last candle is always played, since what is held is sold there.
	last := t.closedBy(len(r.Times)-1) - 1
	switch {
	case t.holding && t.position.exitSignalled:
		return from
	case t.read > last:
		return math.MaxInt
	case !t.ready():
		return t.stepOf(t.read)
	case t.holding:
		return t.stepOf(r.nextEvent(t, last))
	}
	return t.stepOf(t.seeker.NextBuy(t.read, last))
}

// nextEvent returns the first unread candle that may end or change a position, or else last.
func (r *run) nextEvent(t *token, last int) int {
	rules, entry, mayBuy := &r.settings.Exits, &t.position.Entry, t.position.buys < r.program.MaxBuys
	floor, _ := rules.Stop(*entry)
	ceiling := rules.Target(*entry)
	if ceiling == 0 {
		ceiling = math.Inf(1)
	}
	if rules.TrailingStopPct > 0 || r.keys.Peak {
		ceiling = min(ceiling, entry.Peak)
	}
	if expiry := rules.Expiry(*entry); expiry > 0 {
		last = max(t.read, min(last, t.Before(expiry-r.Period)))
	}
	for from := t.read; from < last; from += scanWindow {
		end := min(from+scanWindow, last)
		found := t.seeker.NextExit(entry.StopPrice, from, end)
		if mayBuy {
			found = t.seeker.NextBuy(from, found)
		}
		found = t.firstBeyond(floor, ceiling, from, found)
		if found < end {
			return found
		}
	}
	return last
}

// firstBeyond returns the first candle in [from, until) that reaches either of two prices, or until.
func (t *track) firstBeyond(floor, ceiling float64, from, until int) int {
	for from < until {
		end := min(from-from%reachCandles+reachCandles, until)
		if r := t.reaches[from/reachCandles]; float64(r.low) <= floor || float64(r.high) >= ceiling {
			for ; from < end; from++ {
				if c := &t.Candles[from]; c.Low <= floor || c.High >= ceiling {
					return from
				}
			}
		}
		from = end
	}
	return until
}
