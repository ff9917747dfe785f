package backtest

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"zqagent/internal/learning"
	"zqagent/internal/show"
	"zqagent/market/candlefile"
	"zqagent/trade"
)

const daysPerYear = 365

// Group sums up some round trips.
type Group struct {
	Name   string `json:"name"`
	Trades int    `json:"total_trades"`
	Wins   int    `json:"wins"`
	// WinRate is a percentage.
	WinRate      float64 `json:"win_rate"`
	AvgProfitPct float64 `json:"avg_profit_pct"`
	// Profit is exact, in the base, after fees, slippage and gas.
	Profit             json.Number `json:"total_profit"`
	AvgDurationSeconds int64       `json:"avg_duration_seconds"`

	profit, gains, losses float64
}

// Trade is one round trip. Its prices are the market's, before costs.
type Trade struct {
	Token      string           `json:"token"`
	OpenedAt   time.Time        `json:"opened_at"`
	ClosedAt   time.Time        `json:"closed_at"`
	EntryPrice float64          `json:"entry_price"`
	ExitPrice  float64          `json:"exit_price"`
	Reason     trade.ExitReason `json:"exit_reason"`
	ProfitPct  float64          `json:"profit_pct"`
	Profit     json.Number      `json:"profit"`
}

// Paid is what the swaps cost, in the base, beside the rates assumed.
type Paid struct {
	Costs
	Fees     float64 `json:"fees"`
	Slippage float64 `json:"slippage"`
	Gas      float64 `json:"gas"`
}

// Ratios are the measures of a result. One that is undefined is nil.
type Ratios struct {
	ProfitFactor *float64 `json:"profit_factor"`
	// Expectancy is the mean profit of a trade, in the base.
	Expectancy *float64 `json:"expectancy"`
	Sharpe     *float64 `json:"sharpe"`
	Sortino    *float64 `json:"sortino"`
	Calmar     *float64 `json:"calmar"`
	CAGRPct    *float64 `json:"cagr_pct"`
	// The deepest fall of equity from a peak, with open positions at each close.
	MaxDrawdown    float64 `json:"max_drawdown"`
	MaxDrawdownPct float64 `json:"max_drawdown_pct"`
}

// Report is what came of a backtest. Amounts are in the base unless named otherwise.
type Report struct {
	Group
	Provider  string    `json:"provider"`
	Learning  bool      `json:"learning"`
	Base      string    `json:"base"`
	Timeframe string    `json:"timeframe"`
	From      time.Time `json:"from"`
	To        time.Time `json:"to"`
	Candles   int       `json:"candles"`
	Stake     float64   `json:"stake"`
	Wallet    float64   `json:"starting_balance"`
	// ProfitUSD adds up each trade's profit in dollars of its own day.
	ProfitUSD json.Number `json:"total_pnl"`
	ProfitPct float64     `json:"total_profit_pct"`
	// BuyAndHoldPct is the tokens' mean change since their first decisions.
	BuyAndHoldPct float64 `json:"buy_and_hold_pct"`
	Ratios
	Paid Paid `json:"costs"`
	Usage
	NetProfitUSD json.Number `json:"net_pnl"`

	// Swaps counts every buy and sale; a trade is a round trip from flat to flat.
	Swaps          int `json:"swaps"`
	Decisions      int `json:"decisions"`
	InvalidAnswers int `json:"invalid_answers"`
	// Blocked counts answers by the gate that stopped them, and Locks by name.
	Blocked map[string]int `json:"blocked"`
	Locks   map[string]int `json:"locks"`

	Tokens      []Group       `json:"tokens"`
	ExitReasons []Group       `json:"exit_reasons"`
	Patterns    show.Patterns `json:"patterns"`
	Warnings    []string      `json:"warnings"`
	Verdict     Verdict       `json:"verdict"`
	// Compared has the other variants' reports.
	Compared []*Report `json:"compared,omitempty"`
	// TradeList is empty until ListTrades is called.
	TradeList []Trade `json:"trades,omitempty"`

	// Lessons are what the run learned, to carry into an agent.
	Lessons learning.Lessons `json:"-"`

	trips  []roundTrip
	points []point
	daily  []float64 // profit, after the model's bill
}

func (r *run) report(learned *learning.Patterns) *Report {
	rec, performance, times := r.record, &r.books.State().Performance, r.replay.times
	base := r.Wallet.Currency().Symbol
	report := &Report{
		Group: sum(r.Name, rec.trips, func(*roundTrip) bool { return true }), Provider: r.Provider.Name(), Learning: r.Settings.Learning,
		Base: base, Timeframe: candlefile.Length(r.Settings.Timeframe), From: utc(times[0]), To: utc(r.replay.look.Time), Candles: len(times),
		Stake: rec.stake, Wallet: rec.wallet, ProfitUSD: exact(performance.ProfitUSD), ProfitPct: 100 * performance.Profit.Float() / rec.wallet,
		Swaps: rec.swaps, Decisions: rec.decisions, InvalidAnswers: rec.invalid, Blocked: rec.blocked, Locks: rec.locks, ExitReasons: []Group{},
		Patterns: show.NewPatterns(learned), Lessons: learning.Lessons{Timeframe: r.Settings.Timeframe, Base: base, Patterns: *learned},
		Paid: r.paid(), Usage: r.Cache.usage(), trips: rec.trips, points: rec.points,
	}
	for i, token := range r.Settings.Tokens {
		report.BuyAndHoldPct += 100 * rec.change(i) / float64(len(r.Settings.Tokens))
		report.Tokens = append(report.Tokens, sum(token.Symbol, rec.trips, func(t *roundTrip) bool { return t.token == i }))
	}
	for reason := trade.StopLoss; reason.Known(); reason++ {
		if g := sum(reason.String(), rec.trips, func(t *roundTrip) bool { return t.Reason == reason }); g.Trades > 0 {
			report.ExitReasons = append(report.ExitReasons, g)
		}
	}
	report.NetProfitUSD = exact(performance.ProfitUSD.Sub(report.bill))
	report.measure(rec, report.bill.Float()/r.replay.look.BaseUSD.Float())
	report.Warnings = r.warnings()
	report.Verdict = judge(report.daily, report.Trades, max(r.Variants, 1), base)
	return report
}

func utc(unix int64) time.Time { return time.Unix(unix, 0).UTC() }

func exact(a trade.Amount) json.Number { return json.Number(a.Decimal()) }

func sum(name string, trips []roundTrip, belongs func(*roundTrip) bool) Group {
	g := Group{Name: name}
	var profit trade.Amount
	for i := range trips {
		t := &trips[i]
		if !belongs(t) {
			continue
		}
		g.Trades, g.AvgProfitPct, g.AvgDurationSeconds = g.Trades+1, g.AvgProfitPct+100*t.Return(), g.AvgDurationSeconds+t.ClosedAt-t.OpenedAt
		profit = profit.Add(t.Profit)
		if t.Profit.Sign() > 0 {
			g.Wins, g.gains = g.Wins+1, g.gains+t.Profit.Float()
		} else {
			g.losses -= t.Profit.Float()
		}
	}
	g.Profit, g.profit = exact(profit), profit.Float()
	if g.Trades > 0 {
		n := float64(g.Trades)
		g.WinRate, g.AvgProfitPct, g.AvgDurationSeconds = 100*float64(g.Wins)/n, g.AvgProfitPct/n, g.AvgDurationSeconds/int64(g.Trades)
	}
	return g
}

func (r *run) paid() Paid {
	fee, traded := r.Costs.FeePct/100, r.record.traded
	paid := Paid{Costs: r.Costs, Fees: traded * fee, Slippage: traded * (1 - fee) * r.Costs.SlippagePct / 100}
	for i := range r.record.trips {
		paid.Gas += r.record.trips[i].GasCost.Float()
	}
	return paid
}

// defined returns nil for what is no finite number.
func defined(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// measure works out the ratios. A stake is fixed and profit does not compound,
// so a day's return is its profit over the starting balance. bill is in the base.
func (r *Report) measure(rec *record, bill float64) {
	before := rec.wallet
	for _, equity := range rec.days {
		r.daily, before = append(r.daily, equity-before), equity
	}
	m, years := momentsOf(r.daily), float64(r.To.Unix()-rec.began)/day/daysPerYear
	cagrPct := 100 * (math.Pow(1+r.profit/rec.wallet, 1/years) - 1)
	r.Ratios = Ratios{
		ProfitFactor: defined(r.gains / r.losses), Expectancy: defined(r.profit / float64(r.Trades)),
		Sharpe: defined(m.mean / m.deviation * math.Sqrt(daysPerYear)), Sortino: defined(m.mean / m.downside * math.Sqrt(daysPerYear)),
		CAGRPct: defined(cagrPct), Calmar: defined(cagrPct / rec.drawdownPct), MaxDrawdown: rec.drawdown, MaxDrawdownPct: rec.drawdownPct,
	}
	for i := range r.daily {
		r.daily[i] -= bill / m.n
	}
}

// Compare sets other variants beside this one, and takes on their warnings.
func (r *Report) Compare(others []*Report) {
	r.Compared = others
	shared := len(r.Warnings)
	for _, other := range others {
		for _, warning := range other.Warnings {
			if !slices.Contains(r.Warnings[:shared], warning) {
				r.Warnings = append(r.Warnings, other.Name+": "+warning)
			}
		}
	}
}

// ListTrades fills TradeList.
func (r *Report) ListTrades() {
	r.TradeList = make([]Trade, len(r.trips))
	for i := range r.trips {
		t := &r.trips[i]
		r.TradeList[i] = Trade{t.Symbol, utc(t.OpenedAt), utc(t.ClosedAt), t.entry, t.exit, t.Reason, 100 * t.Return(), exact(t.Profit)}
	}
}

func (r *run) warnings() []string {
	warnings, rec := []string{}, r.record
	switch {
	case r.Cache != nil && r.Blind:
		warnings = append(warnings, "Hindsight: the model may remember this period. Dates and symbols were hidden and prices rescaled, "+
			"which reduces its recall and does not remove it. Only candles from after its training are a fair test.")
	case r.Cache != nil:
		warnings = append(warnings, "Hindsight: the model saw true dates, symbols and prices, and may remember what came next. "+
			"Only candles from after its training are a fair test.")
	}
	if rec.invalid > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of %d answers were not valid, and counted as HOLD.", rec.invalid, rec.decisions))
	}
	if short := rec.blocked["balance"]; short > 0 {
		warnings = append(warnings, fmt.Sprintf("The wallet lacked a stake for %d buys; backtest.wallet_stakes sets its size.", short))
	}
	if missing := r.replay.missing(); missing > 0 {
		warnings = append(warnings, fmt.Sprintf("%d candles are missing from the files. Nothing trades in a gap, and an exit that falls due in one fills after it.", missing))
	}
	for _, t := range r.replay.tracks {
		if r.From == 0 && t.candles[0].Time < r.replay.times[0] || r.Until == 0 && t.closed < len(t.candles) {
			return append(warnings, "The files cover different spans, and only the span that they share was played.")
		}
	}
	return warnings
}
