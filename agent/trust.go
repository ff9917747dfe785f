package agent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"zqagent/agent/risk"
	"zqagent/internal/plain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// doubtAllowance is how long a pool may stand off its feed before that raises an alert.
// A large swap pushes it off for some blocks, which is nobody's trouble.
const doubtAllowance = 5 * time.Minute

// observe reads the head block, and marks the prices that cannot be trusted. Any goroutine may call it.
func observe(ctx context.Context, venue Venue, urgency trade.Urgency, trust trade.Trust) (*trade.ChainState, error) {
	look, err := venue.Observe(ctx, urgency)
	if err == nil {
		look.Judge(trust)
	}
	return look, err
}

// trustedPrice is the feeds' price, or while that is in doubt the last that was not. It may be 0.
func (s *shared) trustedPrice(seen *trade.TokenState) float64 {
	if seen.Doubt == "" {
		return seen.Price
	}
	return s.books.State().Status.Token(seen.Token.Symbol).TrustedPrice()
}

// feedStrays reports whether the feed and the pool disagree because the feed has moved away.
func (s *shared) feedStrays(look *trade.ChainState, seen *trade.TokenState) bool {
	if !look.Trust.Disputes(seen) {
		return false
	}
	last := s.trustedPrice(seen)
	return last > 0 && math.Abs(math.Log(seen.Price/last)) > math.Abs(math.Log(seen.SpotPrice/last))
}

// noteDoubt keeps a token's last trusted price in its status, and raises an alert for a doubt
// that is large or lasts.
func (s *status) noteDoubt(look *trade.ChainState, seen *trade.TokenState, into *books.TokenStatus) {
	if seen.Doubt == "" {
		return
	}
	before := s.books.State().Status.Token(into.Symbol)
	into.DoubtedSince, into.LastTrusted = cmp.Or(before.DoubtedSince, look.Time), before.TrustedPrice()
	lasts := look.Time-into.DoubtedSince >= seconds(doubtAllowance)
	if look.OffPeg == "" && (lasts || seen.PoolGap() > trade.WildGap) {
		s.alerts.raise(priceAlertKey(into.Symbol), seen.Doubt+". Until they agree it is not bought, takes no "+
			"profit and keeps its last value; its stop holds. If this lasts, check both with zqagent tokens")
	}
}

func priceAlertKey(symbol string) string { return "price " + symbol }

// checkWithPool takes a stop that the feed has met, and returns the exit that is really due.
// The feed's word stands unless a quote for the whole position pays over a tenth more.
// The pool's own price shows whether it could, so no other stop waits for this quote.
func (x *exits) checkWithPool(
	ctx context.Context, c *cycle, t token, p *trade.Position, terms *exitTerms,
) (trade.ExitReason, float64) {
	seen, state := x.orders.observed(c, t), &x.states[t.index]
	feed, pool := seen.Token.Price, seen.Token.SpotPrice
	quote, err := x.venue.Quote(ctx, risk.Sale(trade.ID{}, p, p.Quantity, trade.StopLoss, feed, &seen))
	switch {
	case err == nil:
		state.unquotedSince = time.Time{}
		paid := quote.Float() / p.Quantity.Float()
		if paid <= feed*(1+trade.WildGap) {
			return terms.judge(c.look)
		}
		pool = paid / (1 - seen.Token.Fee) // levels are measured without the fee
	case state.unquotedSince.IsZero():
		state.unquotedSince = c.now // one failed request must not sell everything
	case c.now.Sub(state.unquotedSince) > exitAllowance:
		return terms.judge(c.look)
	}
	x.alerts.raise(priceAlertKey(t.Symbol), fmt.Sprintf("the feed prices %s at %s and the pool pays %s, "+
		"so its stop goes by the pool's quote until they agree. If this lasts, check both with zqagent tokens",
		t.Symbol, plain.Number(feed), plain.Number(pool)))
	return terms.judgeAt(c.look, trade.At(pool))
}
