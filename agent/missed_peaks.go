package agent

import (
	"context"

	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// A trailing stop hangs from the highest price. While the agent is down or the price is
// not trusted, nobody sees that price. The position therefore stores the span that was not
// watched, so that it outlives a restart, until candles have supplied its peak.

const minute = 60

// noteUnwatched records such a span, if one has just ended or still lasts.
func (d *decisions) noteUnwatched(look *trade.ChainState, t *decider) error {
	state := d.books.State()
	p, lastSeen := state.Positions[t.Symbol], state.Status.Time
	if p == nil || look.Tokens[t.index].Trusted() && look.Time-lastSeen <= seconds(2*d.Interval+blockWait) {
		return nil
	}
	span := trade.Span{From: max(lastSeen, p.OpenedAt), Until: look.Time}
	if p.Unwatched.Until != 0 {
		span.From = p.Unwatched.From
	}
	return d.books.Apply(&books.Unwatched{Symbol: t.Symbol, Span: span})
}

// raiseMissedPeak takes the peak of a candle that overlaps the unwatched span, and
// shortens the span by that candle.
func (d *decisions) raiseMissedPeak(t *decider, c *market.Candle, length int64) error {
	p, closed := d.books.State().Positions[t.Symbol], c.Time+length
	if p == nil || c.Time >= p.Unwatched.Until || closed <= p.Unwatched.From {
		return nil
	}
	peak := c.High
	if c.Time < p.OpenedAt {
		peak = c.Close // its high may have come before the buy
	}
	if peak > p.Peak {
		if err := d.books.Apply(&books.Peaked{Symbol: t.Symbol, Price: peak}); err != nil {
			return err
		}
	}
	rest := trade.Span{From: closed, Until: p.Unwatched.Until}
	if rest.Until-rest.From < minute { // no candle is finer
		rest = trade.Span{}
	}
	return d.books.Apply(&books.Unwatched{Symbol: t.Symbol, Span: rest})
}

// fetchMissedMinutes covers the part of the span that lies in the unfinished candle, which
// may be a day from its close. If that fails, the close supplies the peak after all.
func (d *decisions) fetchMissedMinutes(c *cycle, t *decider) {
	p, source := d.books.State().Positions[t.Symbol], d.parts.Minutes
	if p == nil || source == nil || t.fetchingMinutes || !c.look.Tokens[t.index].Trusted() {
		return
	}
	span, id := p.Unwatched, p.ID
	if span.Until <= t.minutesUntil || span.Until-span.From > d.period {
		return
	}
	t.fetchingMinutes, t.minutesUntil = true, span.Until
	d.background.start(func(ctx context.Context) result {
		minutes, _ := readSource(ctx, source, t.Token, span.From-minute, span.Until)
		return func(*cycle) {
			t.fetchingMinutes = false
			if p := d.books.State().Positions[t.Symbol]; p != nil && p.ID == id {
				for i := range minutes {
					_ = d.raiseMissedPeak(t, &minutes[i], minute) // a minute that is no price is passed over
				}
			}
		}
	})
}
