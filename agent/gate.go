package agent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"zqagent/internal/learning"
	"zqagent/trade"
)

// The gates that can block an answer, as decisions name them.
const (
	gateConfidence  = "confidence"
	gatePosition    = "position"
	gateOutdated    = "outdated"
	gateMarket      = "market_data"
	gateVeto        = "pattern_veto"
	gateFunding     = "funding_gate"
	gateStopped     = "stopped"
	gateLock        = "lock"
	gateOpenTrades  = "max_open_trades"
	gateBalance     = "balance"
	gateSession     = "session"
	gateGasMoney    = "gas_money"
	gateCost        = "cost"
	gateDrift       = "price_drift"
	gatePoolGap     = "pool_gap"
	gateQuote       = "quote"
	gateOracleFloor = "oracle_floor"
	gateSimulation  = "simulation"
)

const (
	// shortestAnswerLife is how long an answer stays good on short timeframes; on
	// longer ones it lasts a candle.
	shortestAnswerLife = 5 * time.Minute
	// holdAssumed stands in for max_hold where that is off.
	holdAssumed = 24 * time.Hour
	// closingMargin is the time left to sell in, after max_hold, before a session ends.
	closingMargin = time.Hour
	// gasMargin is how many times today's price of gas an exit must be able to pay.
	gasMargin = 3
)

// refusal names a gate and says why it is shut.
type refusal struct{ gate, detail string }

func refuse(gate, format string, args ...any) *refusal {
	return &refusal{gate, fmt.Sprintf(format, args...)}
}

// verdict is an order ready to send, or a refusal. With neither, the answer
// waits for another transaction and is gated again.
type verdict struct {
	order   *trade.Order
	send    sendFunc
	refused *refusal
}

// gate judges a BUY or SELL against the present, not against its prompt.
func (a *Agent) gate(ctx context.Context, look *trade.Look, t *token) (v verdict) {
	q, seen := &t.question, &look.Tokens[t.index]
	position := a.books.State().Positions[t.Symbol]
	if v.refused = a.gateAnswer(look, t, position); v.refused != nil {
		return v
	}
	if q.answer.Action == trade.Sell {
		v.order = a.sale(look, position, seen, q.id, trade.ExitSignal, seen.Price)
		v.send, v.refused = a.prepareSale(ctx, look, seen, v.order)
		return v
	}
	if a.unsettled(look, "") {
		return v
	}
	for _, check := range [...]func(*Agent, *trade.Look, *token) *refusal{
		(*Agent).gateMarket, (*Agent).gateLearning, (*Agent).gateLocks, (*Agent).gateMoney, (*Agent).gateSession,
	} {
		if v.refused = check(a, look, t); v.refused != nil {
			return v
		}
	}
	v.order = &trade.Order{
		ID: q.id, Action: trade.Buy, Token: t.Token, AmountIn: a.Stake,
		Deadline: a.deadline(look), Head: q.head, Setup: uint8(q.setup), Price: seen.Price,
	}
	quote, refused := a.quote(ctx, v.order)
	if refused == nil {
		refused = a.gatePrice(q, seen, a.stake/quote.Float()*(1-seen.Fee))
	}
	if refused == nil {
		refused = a.oracleFloor(look, seen, v.order, quote)
	}
	if v.refused = refused; refused == nil {
		v.send, v.refused = a.prepare(ctx, look, v.order, quote)
	}
	return v
}

func (a *Agent) gateAnswer(look *trade.Look, t *token, position *trade.Position) *refusal {
	q := &t.question
	mark := a.books.State().Marks[t.Symbol]
	acted := mark != nil && (mark.ActedAt >= q.candle+a.period || slices.Contains(mark.Acted, q.id))
	switch {
	case q.answer.Confidence < a.MinConfidence:
		return refuse(gateConfidence, "%d is below min_confidence of %d", q.answer.Confidence, a.MinConfidence)
	case positionID(position) != q.position || look.Tokens[t.index].Head != q.head || acted:
		return refuse(gateOutdated, "%s was traded after the question was asked", t.Symbol)
	case q.answer.Action == trade.Buy && position != nil:
		return &refusal{gatePosition, "a position is already open"}
	case q.answer.Action == trade.Sell && position == nil:
		return &refusal{gatePosition, "there is no position to sell, and the agent never sells short"}
	case look.Time-q.time > max(a.period, seconds(shortestAnswerLife)):
		return refuse(gateOutdated, "the question was asked at %s, too long ago", stamp(q.time))
	}
	return nil
}

func (a *Agent) gateMarket(look *trade.Look, t *token) *refusal {
	if why := cmp.Or(a.stall, look.Tokens[t.index].Stale); why != "" {
		return &refusal{gateMarket, why}
	}
	return nil
}

func (a *Agent) gateLearning(_ *trade.Look, t *token) *refusal {
	if !a.Learning {
		return nil
	}
	patterns := &a.books.State().Patterns
	if p := patterns.Get(t.Symbol, t.question.setup); p.Verdict == learning.FailedSetup {
		return refuse(gateVeto, "%s has failed, with a score of %.2f", p.Name(), p.Score)
	}
	if a.FundingGate && !patterns.Approved.Funded() {
		return refuse(gateFunding, "approved entries score %.2f, and money moves from 1", patterns.Approved.Score())
	}
	return nil
}

func (a *Agent) gateLocks(look *trade.Look, t *token) *refusal {
	state := a.books.State()
	if a.books.Control().Stopped {
		return &refusal{gateStopped, "buying is stopped; zqagent start resumes it"}
	}
	if lock := state.Lock(t.Symbol, look.Time); lock != nil {
		return refuse(gateLock, "%s until %s: %s", lock.Name, stamp(lock.Until), lock.Reason)
	}
	if len(state.Positions) >= a.MaxOpenTrades {
		return refuse(gateOpenTrades, "%d positions are open, which is max_open_trades", len(state.Positions))
	}
	return nil
}

func (a *Agent) gateMoney(look *trade.Look, t *token) *refusal {
	state := a.books.State()
	if held := state.Holding(a.Stake.Currency()); held.Cmp(a.Stake) < 0 {
		return refuse(gateBalance, "the vault has %s, less than the stake of %s", held, a.Stake)
	}
	fees, gas := look.RoundTripCost(&look.Tokens[t.index], a.stake)
	if most := a.Protections.MaxCostPct; most > 0 && 100*(fees+gas) > most {
		return refuse(gateCost, "a round trip would cost %.2f%% of the stake, above protections.max_cost_pct of %g; raise the stake, or wait for cheaper gas",
			100*(fees+gas), most)
	}
	if look.Session == nil {
		return nil
	}
	// This buy, and the exit of every position.
	if need := look.SwapGas.MulBpsUp(gasMargin * bpsWhole * (2 + len(state.Positions))); look.Account.Balance.Cmp(need) < 0 {
		return refuse(gateGasMoney, "the agent's key has %s and needs %s to be sure of selling again; the owner can run zqagent vault deposit --gas",
			look.Account.Balance, need)
	}
	return nil
}

// holdingTime is the longest that a position is expected to stay open, in seconds.
func (s *Settings) holdingTime() int64 { return seconds(cmp.Or(s.Exits.MaxHold, holdAssumed)) }

// ClosingTime is how long a session must still last for a buy, in seconds.
func (s *Settings) ClosingTime() int64 {
	return s.holdingTime() + seconds(closingMargin+s.Interval+2*s.Deadline)
}

// gateSession holds back a buy that the vault would refuse, or that could not
// be sold before the session ends.
func (a *Agent) gateSession(look *trade.Look, t *token) *refusal {
	session, seen := look.Session, &look.Tokens[t.index]
	if session == nil {
		return nil
	}
	spend := a.Stake.ValueUp(look.BaseUSD)
	held := seen.Balance.ValueUp(seen.USD)
	switch total := held.Add(look.Base.ValueDown(look.BaseUSD)); {
	case !session.Active:
		return &refusal{gateSession, "the agent's key has no session; the owner can run zqagent vault grant"}
	case look.Time+a.ClosingTime() > session.ExpiresAt:
		return refuse(gateSession, "the session ends at %s, before this position could be closed; the owner can renew it with zqagent vault grant", stamp(session.ExpiresAt))
	case spend.Cmp(session.PerTxLimit) > 0:
		return refuse(gateSession, "the stake is worth %s, above the session's %s a swap", spend, session.PerTxLimit)
	case session.DailySpent.Add(spend).Cmp(session.DailyLimit) > 0:
		return refuse(gateSession, "%s of the session's %s a day is used, which leaves less than the stake", session.DailySpent, session.DailyLimit)
	case held.Add(spend).Cmp(total.MulBpsDown(100*session.MaxPositionSizePct)) > 0:
		return refuse(gateSession, "%s would be more of the vault than the session's %d%%", t.Symbol, session.MaxPositionSizePct)
	}
	return nil
}

// gatePrice compares the price of a fresh quote with the prompt's and the oracle's.
func (a *Agent) gatePrice(q *question, seen *trade.TokenLook, pool float64) *refusal {
	apartBps := func(x, from float64) float64 { return math.Abs(x/from-1) * bpsWhole }
	if gap := apartBps(pool, seen.Price); !(gap <= float64(a.MaxPoolGapBps)) {
		return refuse(gatePoolGap, "the pool's price is %.2f%% from the oracle's, above max_pool_gap_bps of %d", gap/100, a.MaxPoolGapBps)
	}
	if drift := max(apartBps(pool, cmp.Or(q.pool, q.price)), apartBps(seen.Price, q.price)); !(drift <= float64(a.MaxDriftBps)) {
		return refuse(gateDrift, "the price moved %.2f%% after the question was asked, above max_drift_bps of %d", drift/100, a.MaxDriftBps)
	}
	return nil
}
