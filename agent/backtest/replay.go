package backtest

import (
	"context"
	"errors"
	"slices"
	"time"

	"zqagent/agent/paper"
	"zqagent/market"
	"zqagent/trade"
)

const noCandle = "its file has no candle here"

// replay is the market of a backtest: a paper.Market and an agent.CandleSource.
type replay struct {
	// times are the opens of the candles to play.
	times  []int64
	period int64
	tracks []track
	// watched are the tokens that the strategy reads and does not trade.
	watched []track
	// history is how many candles the agent gets at its start.
	history int
	base    track // empty when the base is a dollar
	kept    float64
	gasUSD  float64
	atClose bool

	look trade.Look
	// between is set from a candle's close until the next one opens.
	between bool
	// served counts the tokens that were given candles since the last close.
	served int
	// ended is set from the last close, which is not decided on: nothing follows it.
	ended bool
}

// track is one token's candles, in the base, and how far they have been played.
type track struct {
	symbol  string
	candles []market.Candle
	closed  int // how many have closed
	served  int // how many the agent has been given
}

// pass counts the candles that open by a time as closed.
func (t *track) pass(opens int64) {
	for t.closed < len(t.candles) && t.candles[t.closed].Time <= opens {
		t.closed++
	}
}

// closeAt passes the candles that open by a time, and returns the newest.
func (t *track) closeAt(opens int64) *market.Candle {
	t.pass(opens)
	return &t.candles[t.closed-1]
}

// serve returns at most so many of the closed candles that the agent has not had.
func (t *track) serve(most int) []market.Candle {
	fresh := t.candles[max(t.served, t.closed-most):t.closed]
	t.served = t.closed
	return fresh
}

// opening returns the next candle if it opens at a time, and otherwise nil.
func (t *track) opening(at int64) *market.Candle {
	if t.closed < len(t.candles) && t.candles[t.closed].Time == at {
		return &t.candles[t.closed]
	}
	return nil
}

func newReplay(plan *Plan) (*replay, error) {
	r := &replay{
		period: int64(plan.Settings.Timeframe / time.Second), base: track{candles: plan.BaseCandles},
		kept: plan.Costs.kept(), gasUSD: plan.Costs.GasUSD, atClose: plan.AtClose, history: market.HistoryCandles,
	}
	if program := plan.Settings.Strategy; program != nil {
		r.history = program.History()
	}
	for i, token := range plan.Settings.Watched {
		r.watched = append(r.watched, track{symbol: token.Symbol, candles: inBase(plan.WatchedCandles[i], plan.BaseCandles)})
	}
	for i, token := range plan.Settings.Tokens {
		r.tracks = append(r.tracks, track{symbol: token.Symbol, candles: inBase(plan.Candles[i], plan.BaseCandles)})
		r.look.Tokens = append(r.look.Tokens, trade.TokenLook{Token: token, Fee: 1 - r.kept})
	}
	// The books price gas through ether. Where ether is not the base, any price
	// for it gives the same cost, and a dollar keeps the sum exact.
	r.look.BaseUSD, r.look.EtherUSD, r.look.SwapGas = trade.USD.MustParse("1"), trade.USD.MustParse("1"), trade.Ether.Approximate(r.gasUSD)
	var err error
	r.times, err = timeline(r.tracks, plan.From, plan.Until)
	return r, err
}

// closeCandle moves to the close of a step's candle.
func (r *replay) closeCandle(step int) {
	opens := r.times[step]
	r.look.Block++
	r.look.Time, r.between, r.served, r.ended = opens+r.period, !r.atClose, 0, step == len(r.times)-1
	for i := range r.tracks {
		c, seen := r.tracks[i].closeAt(opens), &r.look.Tokens[i]
		seen.Price, seen.Stale, seen.Range = c.Close, "", trade.Range{Open: c.Open, High: c.High, Low: c.Low, Close: c.Close}
		if c.Time != opens {
			seen.Stale, seen.Range = noCandle, unmoved(c.Close)
		} else if r.atClose {
			seen.Range = trade.At(c.Close)
		}
	}
	if r.base.candles != nil {
		r.priceBase(r.base.closeAt(opens).Close)
	}
}

// unmoved is a range that meets no stop and no target.
func unmoved(price float64) trade.Range { return trade.Range{Close: price} }

// openCandle moves to the open of a step's candle. Stops and targets are left to
// its close, which sees a gap too.
func (r *replay) openCandle(step int) {
	r.look.Block++
	r.look.Time, r.between = r.times[step], false
	for i := range r.tracks {
		seen := &r.look.Tokens[i]
		seen.Stale = noCandle
		if c := r.tracks[i].opening(r.look.Time); c != nil {
			seen.Price, seen.Stale = c.Open, ""
		}
		seen.Range = unmoved(seen.Price)
	}
}

// standStill lets every token be sold at its last close.
func (r *replay) standStill() {
	for i := range r.look.Tokens {
		seen := &r.look.Tokens[i]
		seen.Stale, seen.Range = "", unmoved(seen.Price)
	}
}

func (r *replay) priceBase(dollars float64) {
	r.look.BaseUSD = trade.USD.Approximate(dollars)
	// The books take gas one for one where the base is ether, and by this price otherwise.
	r.look.EtherUSD, r.look.SwapGas = r.look.BaseUSD, trade.Ether.Approximate(r.gasUSD/dollars)
}

func (r *replay) index(symbol string) int {
	return slices.IndexFunc(r.tracks, func(t track) bool { return t.symbol == symbol })
}

// Observe implements paper.Market.
func (r *replay) Observe(context.Context) (*trade.Look, error) { return &r.look, nil }

// Quote implements paper.Market. An order's price is the market's, or the level
// that an exit rule met.
func (r *replay) Quote(_ context.Context, order *trade.Order) (trade.Amount, error) {
	if r.look.Tokens[r.index(order.Token.Symbol)].Stale != "" && !r.waits(order) {
		return trade.Amount{}, errors.New(noCandle)
	}
	if order.Action == trade.Buy {
		return order.Token.Approximate(order.AmountIn.Float() * r.kept / order.Price), nil
	}
	return r.look.Base.Currency().Approximate(order.AmountIn.Float() * r.kept * order.Price), nil
}

// waits reports whether an order is the provider's, and the next candle has yet to open.
func (r *replay) waits(order *trade.Order) bool { return r.between && order.Reason == trade.ExitSignal }

// Candles implements agent.CandleSource. It knows only those that have closed.
func (r *replay) Candles(_ context.Context, token trade.Token, _, _ int64) ([]market.Candle, error) {
	if r.ended {
		return nil, nil
	}
	for i := range r.watched {
		if t := &r.watched[i]; t.symbol == token.Symbol {
			t.pass(r.look.Time - r.period)
			return t.serve(r.history), nil
		}
	}
	fresh := r.tracks[r.index(token.Symbol)].serve(r.history)
	r.served += min(1, len(fresh))
	return fresh, nil
}

// venue is a paper venue that makes the provider's orders wait for the next
// open, as a live one makes them wait for a transaction in flight.
type venue struct {
	*paper.Venue
	replay *replay
}

// Busy is asked about every token before a buy, and about one before a question.
// It holds back buys at a close, and questions at an open.
func (v venue) Busy(_ *trade.Look, symbol string) bool {
	return !v.replay.atClose && v.replay.between == (symbol == "")
}

// Prepare holds back the provider's sales.
func (v venue) Prepare(ctx context.Context, look *trade.Look, order *trade.Order, quote trade.Amount) (func(context.Context) error, error) {
	if v.replay.waits(order) {
		return nil, nil
	}
	return v.Venue.Prepare(ctx, look, order, quote)
}
