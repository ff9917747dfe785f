package agent

import (
	"context"

	"zqagent/internal/books"
	"zqagent/internal/risk"
	"zqagent/market"
	"zqagent/trade"
)

// nextCandle moves the token's indicators on by one candle. It reports false if
// none is unread, or the strategy needs another token's that may still come.
func (a *Agent) nextCandle(t *token, i int, now int64) bool {
	if i == len(t.unread) || a.awaitsInputs {
		return false
	}
	c := t.unread[i]
	for k := range t.others {
		feed := t.others[k].feed
		if feed.last.Time < c.Time && !a.parts.Await && (feed.fetching || now < c.Time+a.period+min(a.period/2, seconds(risk.ShortestAnswerLife))) {
			return false
		}
	}
	for k := range t.others {
		other, read := &t.others[k], 0
		for ; read < len(other.unread) && other.unread[read].Time <= c.Time; read++ {
			t.runner.AddOther(other.feed.token.Symbol, other.unread[read])
		}
		other.unread = other.unread[read:]
	}
	t.series.Add(c)
	if t.runner != nil {
		t.runner.Add(c)
	}
	return true
}

// followCandles reads the token's unread candles, and does to its position or shadow
// what each would have done as it closed.
func (a *Agent) followCandles(ctx context.Context, look *trade.Look, t *token) (err error) {
	read, p := 0, a.books.State().Positions[t.Symbol]
	lostLevels := p != nil && a.keys.levels && p.Levels == trade.Levels{}
	for ; err == nil && a.nextCandle(t, read, look.Time); read++ {
		c := &t.unread[read]
		if t.unwatched.until > c.Time {
			err = a.followMissedPeak(t, c)
		}
		if t.runner != nil && err == nil {
			err = a.followStrategy(t, c, read == len(t.unread)-1, lostLevels)
		}
	}
	if read > 0 {
		t.unread, t.reading = append(t.unread[:0], t.unread[read:]...), t.series.Reading()
	}
	if err != nil || t.runner == nil {
		return err
	}
	if read > 0 && a.parts.Explain {
		t.runner.Decide(new(a.account(t, p))) // the values may depend on the account
		t.values = a.storable(t.runner.ValuesLine())
	}
	if p == nil {
		return nil
	}
	if lostLevels && p.Levels == (trade.Levels{}) && t.series.Ready() {
		return a.restoreLevels(t, p) // the candle of its buy is not among those that were read
	}
	if held := a.holding(look, t); p.ExitSignal != "" && t.dueSince.IsZero() && held.Position != nil {
		return a.sell(ctx, look, t, held, trade.ExitSignal, exitRange(&look.Tokens[t.index]).Close)
	}
	return nil
}

// noteUnwatched keeps the span in which the agent was down or the feed stale, so
// that candles can supply the peak that was missed.
func (a *Agent) noteUnwatched(look *trade.Look, t *token) {
	if a.Exits.TrailingStopPct == 0 || a.parts.Await {
		return
	}
	last := &a.books.State().Status
	if look.Tokens[t.index].Stale == "" && look.Time-last.Time <= 2*seconds(a.Interval)+seconds(blockWait) {
		return
	}
	if t.unwatched.until <= t.reading.Candle.Time+a.period { // the candles of the last span have been read
		t.unwatched.from = last.Time
	}
	t.unwatched.until = look.Time
}

func (a *Agent) followMissedPeak(t *token, c *market.Candle) error {
	p := a.books.State().Positions[t.Symbol]
	if p == nil || c.Time+a.period <= max(t.unwatched.from, p.OpenedAt) {
		return nil
	}
	peak := c.High
	if c.Time < p.OpenedAt {
		peak = c.Close // its high may have come before the buy
	}
	if peak <= p.Peak {
		return nil
	}
	return a.books.Apply(&books.Peaked{Symbol: t.Symbol, Price: peak})
}
