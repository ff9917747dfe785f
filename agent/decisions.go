package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"zqagent/agent/risk"
	"zqagent/decision"
	"zqagent/decision/strategy"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// badAnswersAlert is how many invalid answers in a row raise an alert.
const badAnswersAlert = 3

// decisions decides on each token once a candle: it asks the strategy and the provider,
// passes the answer through the gates, and records what came of it.
type decisions struct {
	*shared
	market  *marketData
	orders  *orders
	exits   *exits
	program *strategy.Program
	keys    strategy.Keys
	// modelDecidesAlone is set where there is a model, and the user has chosen no strategy.
	modelDecidesAlone bool
	study             *study
	// deciders has one for each token.
	deciders []*decider
	// funds are as of the newest candles' close. stake is the setting as a float.
	funds strategy.Funds
	stake float64
	// request is reused, so that a HOLD allocates nothing.
	request decision.Request
	// badAnswers counts the invalid answers in a row.
	badAnswers    int
	lastBadAnswer string
}

// decider is the work on one token's decisions.
type decider struct {
	*tokenSeries
	// question is the decision in the making. It is being asked, or is answered and awaits its gates.
	question         question
	asking, answered bool
	// decided is the record of the last one.
	decided *books.Decided
	// waiting says why there is no decision on the newest candle yet.
	waiting string
	// values are the strategy's at that candle, and missing says which exit rule has none.
	values, missing string
	// exitTrace explains the strategy's signal to sell.
	exitTrace json.RawMessage
	// minutesUntil is how far one-minute candles have been asked for.
	minutesUntil    int64
	fetchingMinutes bool
	// These are reused, so that a HOLD allocates nothing.
	advice   strategy.Advice
	ofCandle books.Decided
	hold     books.Passed
	moved    books.PaperMoved
}

func newDecisions(s *shared, m *marketData, o *orders, x *exits) *decisions {
	d := &decisions{
		shared: s, market: m, orders: o, exits: x, program: m.program, keys: m.program.Keys(), stake: s.Stake.Float(),
		modelDecidesAlone: m.program.IsFallback && s.hasModel(),
	}
	d.study = newStudy(s, m.program, d.modelDecidesAlone)
	for _, series := range m.series {
		d.deciders = append(d.deciders, &decider{tokenSeries: series})
	}
	return d
}

// decide asks about each token's newest candle, once, and acts on the answers.
// A strategy's sales go first, so that its buys have the cash.
func (d *decisions) decide(ctx context.Context, c *cycle) error {
	for _, t := range d.deciders {
		d.pruneSignals(c, t)
	}
	if d.keys.Sells {
		for _, t := range d.deciders {
			if err := d.sellFirst(ctx, c, t); err != nil {
				return err
			}
		}
		d.funds.TurnToBuys()
	}
	for _, t := range d.deciders {
		if !t.asking && !t.answered && d.canDecide(c, t, trade.Buy) {
			if d.parts.Headless && d.advise(d.books.State(), t).Signal.Action == trade.Hold {
				if err := d.holdUnseen(t); err != nil {
					return err
				}
				continue
			}
			d.ask(ctx, c, t, market.Signal{})
		}
		if err := d.act(ctx, c, t); err != nil {
			return err
		}
		c.answerWaits = c.answerWaits || t.answered && c.look.Time-t.question.Time < seconds(eagerTime)
	}
	for _, t := range d.deciders {
		if err := d.hear(ctx, c, t); err != nil {
			return err
		}
	}
	return nil
}

// holdUnseen records a HOLD whose reasons nobody will read. Most of a backtest's decisions are such.
func (d *decisions) holdUnseen(t *decider) error {
	t.hold.Symbol, t.hold.Candle = t.Symbol, t.reading.Candle.Time
	return d.books.Apply(&t.hold)
}

// sellFirst makes the sale that the strategy wants at a new candle. It does not wait for
// the model, whose answer about an older candle is dropped.
func (d *decisions) sellFirst(ctx context.Context, c *cycle, t *decider) error {
	state := d.books.State()
	underWay := (t.asking || t.answered) && t.question.candle == t.reading.Candle.Time
	if underWay && t.answered && t.question.answer.Action == trade.Sell {
		return d.act(ctx, c, t) // it had to wait, and every buy waits for it
	}
	if state.Positions[t.Symbol] == nil || underWay || !d.canDecide(c, t, trade.Sell) {
		return nil
	}
	advice := d.advise(state, t)
	if advice.Signal.Action != trade.Sell {
		return nil
	}
	t.asking = false
	d.funds.ExpectSale(advice.Signal.Share * advice.Account.Quantity * t.reading.Candle.Close)
	d.ask(ctx, c, t, market.Signal{})
	return d.act(ctx, c, t)
}

// canDecide reports whether there is a candle to decide on, and notes what stands in the way.
// A decision that can only be to sell asks less of the feeds.
func (d *decisions) canDecide(c *cycle, t *decider, upTo trade.Action) bool {
	cursor, candle := d.books.State().Cursors[t.Symbol], t.reading.Candle.Time
	if t.waiting = d.marketObstacle(c, t, upTo); t.waiting != "" {
		return false
	}
	for _, obstacle := range [...]func(*cycle, *decider) string{d.fetchObstacle, d.candleObstacle} {
		if t.waiting = obstacle(c, t); t.waiting != "" {
			return false
		}
	}
	if cursor != nil && (cursor.Candle >= candle || cursor.ActedAt >= candle+d.period) {
		return false // it has been decided
	}
	t.waiting = d.swapObstacle(c, t)
	return t.waiting == ""
}

// Each obstacle says what keeps a token from being decided on, or is empty.

func (d *decisions) marketObstacle(c *cycle, t *decider, upTo trade.Action) string {
	switch seen := &c.look.Tokens[t.index]; {
	case t.exitOnly:
		return "it is not in trading.tokens, and is only looked after until it is sold"
	case c.stall != "":
		return "the node is stalled"
	case !seen.PricedFor(upTo) || !(seen.Price > 0) || d.feedStrays(c.look, seen):
		return "its price feed cannot be trusted now"
	}
	return ""
}

func (d *decisions) fetchObstacle(c *cycle, t *decider) string {
	switch {
	case t.feed.fetching:
		return "its candles are being fetched"
	case d.market.inputs.awaited && len(t.unread) > 0:
		return "its inputs are being fetched"
	case len(t.unread) > 0 || d.market.awaitsLateCandles(c.now):
		return "it waits for another token's candle"
	}
	return ""
}

func (d *decisions) candleObstacle(c *cycle, t *decider) string {
	switch candle := t.reading.Candle.Time; {
	case !t.indicators.Ready():
		return fmt.Sprintf("it has %d of the %d candles that a decision needs", t.indicators.Len(),
			market.WarmupCandles)
	case c.look.Time >= candle+3*d.period:
		return "its newest candle, of " + plain.Stamp(candle) + ", is too old"
	}
	return ""
}

func (d *decisions) swapObstacle(c *cycle, t *decider) string {
	switch {
	case d.books.State().Positions[t.Symbol].BeingSold():
		return "its position is being sold"
	case d.orders.unconfirmed(c.look, t.Symbol):
		return "its last swap is not confirmed yet"
	}
	return ""
}

// act gates the token's answer, if it has one, and records it unless it has to wait.
func (d *decisions) act(ctx context.Context, c *cycle, t *decider) error {
	if !t.answered {
		return nil
	}
	err := d.settle(ctx, c, t)
	if !t.answered {
		t.dropSignalQuestion()
	}
	return err
}

func (d *decisions) settle(ctx context.Context, c *cycle, t *decider) error {
	q, state := &t.question, d.books.State()
	if q.decided(state.Cursors[t.Symbol]) {
		t.answered = false // an exit settled it, or another copy did while this one had no lease
		return nil
	}
	var v verdict
	if q.actionable() {
		if d.parts.Headless && q.signal.ID == 0 {
			q.ID = trade.CandleID(state.Identity.Vault, t.Address, q.candle)
		}
		v = d.judge(ctx, c, t)
	} else {
		q.answer.Action = trade.Hold
	}
	switch {
	case q.unasked && v.refused == nil:
		t.answered = false // what barred the buy has lifted, so the model is asked after all
		return nil
	case v.waits:
		t.waiting = "its answer waits for another swap to settle"
		return nil
	case v.refused != nil && d.triesAgain(q, v.refused) && (q.signal.ID == 0 || len(t.signals) == 1):
		t.waiting = d.storable("its order will be tried again: " + v.refused.Detail)
		return nil
	}
	t.answered, t.waiting = false, ""
	d.noteAnswer(&q.answer)
	if t.decided = &t.ofCandle; q.signal.ID != 0 {
		t.decided = new(books.Decided) // each event must last until the commit
	}
	*t.decided = books.Decided{Trace: q.answer.Trace, Decision: books.Decision{
		ID: q.ID, Time: c.look.Time, Symbol: t.Symbol, Candle: q.candle, Setup: q.setup, Price: q.Price,
		Values: t.values, Inputs: q.inputs, Sizing: v.sizing,
		Provider: q.answer.Provider, Action: q.answer.Action, Thesis: q.answer.Thesis,
		Error:    d.storable(q.answer.Error),
		Declined: q.strategyBuys && q.answer.Action == trade.Hold && q.answer.Error == "",
	}}
	if q.signal.ID != 0 {
		t.decided.Candle, t.decided.Signal = 0, q.signal.ID
	}
	order := state.StandingOrder(t.Symbol)
	if order != nil && d.keys.Weight && order.Provider != books.OperatorProvider {
		// The weight has just been judged on what is held, so the older order is outdated.
		if err := d.books.Apply(&books.OrderEnded{Symbol: t.Symbol}); err != nil {
			return err
		}
	}
	switch {
	case v.becomesExit:
		t.decided.Detail = "one swap could not sell it all, so it is sold as an exit"
		if q.asExit {
			t.decided.Detail = "it is sold as an exit, which waits for nothing"
		}
		signal := &books.ExitSignalled{Symbol: t.Symbol, Reason: cmp.Or(q.answer.Reasoning, "a decision to sell")}
		return errors.Join(d.books.Apply(t.decided), d.books.Apply(signal), d.exits.check(ctx, c, t.token))
	case v.send != nil && q.answer.Action == trade.Buy && d.Approval:
		return d.awaitApproval(c, t, t.decided, v.ordered(), q)
	case v.send != nil:
		return d.orders.send(ctx, c, v, t.decided)
	case v.refused != nil:
		t.decided.Gate, t.decided.Detail = v.refused.Gate, d.storable(v.refused.Detail)
		if v.whole != nil {
			t.decided.Detail += "; the order stands until it can be sent"
			return errors.Join(d.books.Apply(t.decided), d.orders.place(c.look, v, t.decided))
		}
	}
	if err := d.books.Apply(t.decided); err != nil {
		return err
	}
	if d.modelDecidesAlone {
		return d.shadowUnsent(c, t)
	}
	return d.noteHeldBack(c, t)
}

// triesAgain reports whether a strategy's buy waits out a refusal. Its next chance may be a day
// away, so it lasts until the next candle closes. A price that has run away ends it.
func (d *decisions) triesAgain(q *question, refused *risk.Refusal) bool {
	return q.answer.Action == trade.Buy && refused.Passing() && refused.Gate != risk.GateDrift &&
		!d.program.IsFallback && !d.parts.Await
}

// undecided reports whether a question or an answer is under way.
func (d *decisions) undecided() bool {
	return slices.ContainsFunc(d.deciders, func(t *decider) bool { return t.asking || t.answered || t.fetchingMinutes })
}

// describe adds to the status what follows from the settings.
func (d *decisions) describe(s *books.Status) {
	s.Provider, s.Learning, s.VetoOff = d.parts.Provider.Name(), d.Learning, d.VetoOff
	s.CooldownCandles = d.Protections.CooldownCandles
	for _, watched := range d.Watched {
		s.Watched = append(s.Watched, watched.Symbol)
	}
	if p := d.program; !p.IsFallback {
		s.Strategy, s.MaxBuys = p.Name, min(p.MaxBuys, math.MaxInt32)
		s.Weighted, s.FixedWeight = d.keys.Weight, p.HasFixedWeight()
	}
}

func (d *decisions) describeToken(of token, s *books.TokenStatus) {
	t := d.deciders[of.index]
	s.Ready, s.Setup, s.Waiting, s.Values = t.indicators.Ready(), uint8(t.reading.Setup), t.waiting, t.values
}

func (d *decisions) raiseAlerts() {
	for _, t := range d.deciders {
		if t.missing != "" && d.books.State().Positions[t.Symbol] != nil {
			d.alerts.raise("strategy "+t.Symbol,
				fmt.Sprintf("the strategy cannot judge the position in %s, which keeps its stop: %s",
					t.Symbol, t.missing))
		}
	}
	if d.badAnswers >= badAnswersAlert {
		d.alerts.raise("model", "the model keeps failing to give a valid answer: "+d.lastBadAnswer)
	}
}
