package decision

import (
	"slices"
	"time"

	"zqagent/decision/mask"
	"zqagent/decision/tools"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/market/feed"
	"zqagent/trade"
)

// Depth says how much of each list a decision's prompt shows, and how much its tools may add.
type Depth struct {
	Candles, OtherTokens, Trades, Patterns, Memories, StrategyLines int
	// ToolTokens bounds what a decision's tool calls and their results add to its prompt.
	ToolTokens int
}

// usualDepth keeps a prompt within 3,000 tokens, and a whole decision within a context of 8,000.
var usualDepth = Depth{
	Candles: 16, OtherTokens: 5, Trades: 5, Patterns: 5, Memories: 5, StrategyLines: 14, ToolTokens: 2400,
}

// Facts is all that a decision's prompt is made of. It is kept with the
// decision, so that the prompt can be made again.
type Facts struct {
	// Time is 0 in a blind prompt. Every other time is an age, in seconds.
	Time      int64         `json:"time,omitempty"`
	Symbol    string        `json:"token"`
	Base      string        `json:"base"`
	Timeframe time.Duration `json:"timeframe_ns"`
	Price     float64       `json:"price"`
	// Closes are those of the last few Candles.
	Closes        []float64 `json:"closes"`
	TrendPct      float64   `json:"trend_pct"`
	RSI           float64   `json:"rsi"`
	VolatilityPct float64   `json:"volatility_pct"`
	Turbulence    float64   `json:"volatility_ratio"`
	// Stake is what a buy would spend. FeesPct and GasPct are a round trip's costs, as
	// percentages of it, and SlippagePct is the part of FeesPct that a backtest assumes.
	Stake         string          `json:"stake,omitempty"`
	FeesPct       float64         `json:"fees_pct"`
	SlippagePct   float64         `json:"slippage_pct,omitempty"`
	GasPct        float64         `json:"gas_pct"`
	Exits         trade.ExitRules `json:"exits"`
	MinConfidence int             `json:"min_confidence"`

	Trades  int          `json:"trades"`
	WinRate float64      `json:"win_rate"`
	Profit  string       `json:"profit"`
	Recent  []pastTrade  `json:"recent,omitempty"`
	Holding *heldFacts   `json:"position,omitempty"`
	Others  int          `json:"other_positions,omitempty"`
	Setup   market.Setup `json:"setup"`
	// RecentOfEquity is set where the returns in Recent are shares of equity.
	RecentOfEquity bool `json:"recent_of_equity,omitempty"`
	// Learned is nil when learning is off.
	Learned  *learnedFacts `json:"learned,omitempty"`
	Memories []string      `json:"memories,omitempty"`

	Inputs      []feed.InputReading `json:"inputs,omitempty"`
	Blind       bool                `json:"blind,omitempty"`
	Account     accountFacts        `json:"account,omitzero"`
	Candles     []tools.ChartRow    `json:"candles,omitempty"`
	Moves       []tools.Move        `json:"moves,omitempty"`
	OtherTokens []otherToken        `json:"other_tokens,omitempty"`
	// Strategy is nil where there is none.
	Strategy *strategyFacts `json:"strategy,omitempty"`
}

type pastTrade struct {
	Symbol    string           `json:"token"`
	Age       int64            `json:"age"`
	ReturnPct float64          `json:"return_pct"`
	Reason    trade.ExitReason `json:"reason"`
}

// newMask returns the mask of a blind decision.
func newMask(req *Request, charts []tools.Chart) *mask.Mask {
	symbols, closes := []string{req.Token.Symbol}, map[string]float64{}
	for i := range charts {
		if charts[i].Symbol != req.Token.Symbol {
			symbols = append(symbols, charts[i].Symbol)
		}
		closes[charts[i].Symbol], _ = charts[i].Last()
	}
	closes[req.Token.Symbol] = req.Reading.Candle.Close
	return mask.New(req.Time, req.equity(), symbols, closes)
}

// gatherFacts copies what the prompt needs out of a request. Under a mask they have no
// date, symbol, true price or true amount, so that a model cannot tell which stretch
// of history it is being shown.
func gatherFacts(req *Request, charts []tools.Chart, m *mask.Mask, depth *Depth) *Facts {
	f := &Facts{
		Blind: m != nil, Symbol: m.Name(req.Token.Symbol), Base: m.Base(req.State.Identity.Base.Symbol),
		Timeframe: req.Timeframe, Setup: req.Reading.Setup, Exits: req.Exits, MinConfidence: req.MinConfidence,
	}
	if !f.Blind {
		f.Time = req.Time
	}
	f.gatherRecord(req, m, depth)
	f.gatherStrategy(req, m, depth)
	f.gatherAccount(req, m)
	f.gatherMarket(req, charts, m, depth)
	return f
}

// gatherRecord takes the performance and the patterns.
func (f *Facts) gatherRecord(req *Request, m *mask.Mask, depth *Depth) {
	perf := &req.State.Performance
	f.Trades, f.WinRate, f.Profit = perf.Trades, perf.WinRate(), f.money(perf.Profit.Float()*m.MoneyScale())
	if !f.Blind {
		f.Profit += " (" + signed(perf.ProfitUSD.Float()) + " USD)"
	}
	// Where a strategy sizes its buys, a large return on a small one would pass for a large result.
	f.RecentOfEquity = req.Strategy != nil && req.Strategy.Runner.Program().SizesBuys()
	for _, t := range slices.Backward(lists.Last(perf.Recent, depth.Trades)) {
		result := 100 * t.Return()
		if f.RecentOfEquity {
			result = pct(t.Profit.Float(), req.equity())
		}
		f.Recent = append(f.Recent, pastTrade{m.Name(t.Symbol), req.Time - t.ClosedAt, result, t.Reason})
	}
	if req.Learning {
		f.gatherLearned(req, m, depth)
	}
}

func (f *Facts) money(x float64) string { return plain.Number(x) + " " + f.Base }

func pct(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * part / whole
}
