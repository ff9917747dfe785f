package decision

import (
	"maps"
	"slices"
	"time"

	"zqagent/internal/input"
	"zqagent/internal/learning"
	"zqagent/internal/lists"
	"zqagent/market"
	"zqagent/trade"
)

const (
	tradesShown   = 5
	patternsShown = 5
	closesShown   = 8
	// blindPrice is what a blind prompt calls the last close.
	blindPrice = 100
)

// Facts is all that a decision's prompt is made of. It is kept with the
// decision, so that the prompt can be made again.
type Facts struct {
	// Time is 0 in a blind prompt. Every other time is an age, in seconds.
	Time          int64           `json:"time,omitempty"`
	Symbol        string          `json:"token"`
	Base          string          `json:"base"`
	Timeframe     time.Duration   `json:"timeframe_ns"`
	Price         float64         `json:"price"`
	Closes        []float64       `json:"closes"`
	TrendPct      float64         `json:"trend_pct"`
	RSI           float64         `json:"rsi"`
	VolatilityPct float64         `json:"volatility_pct"`
	Turbulence    float64         `json:"volatility_ratio"`
	Stake         string          `json:"stake,omitempty"`
	FeesPct       float64         `json:"fees_pct"`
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
	// Learned is nil when learning is off.
	Learned  *learnedFacts `json:"learned,omitempty"`
	Memories []string      `json:"memories,omitempty"`

	Inputs []input.Reading `json:"inputs,omitempty"`
}

type pastTrade struct {
	Symbol    string           `json:"token"`
	Age       int64            `json:"age"`
	ReturnPct float64          `json:"return_pct"`
	Reason    trade.ExitReason `json:"reason"`
}

type heldFacts struct {
	Quantity  string  `json:"quantity,omitempty"`
	Age       int64   `json:"age"`
	Entry     float64 `json:"entry"`
	ReturnPct float64 `json:"return_pct"`
	Stop      float64 `json:"stop"`
	Target    float64 `json:"target"`
	Reasoning string  `json:"reasoning"`
}

type learnedFacts struct {
	Current    learning.Pattern `json:"current"`
	Failed     patternList      `json:"failed"`
	Successful patternList      `json:"successful"`
}

type patternList struct {
	Shown []learning.Pattern `json:"shown,omitempty"`
	More  int                `json:"more,omitempty"`
}

// blindName stands in for every symbol in a blind prompt.
func blindName(asked string) func(string) string {
	return func(symbol string) string {
		if symbol == asked {
			return "TOKEN"
		}
		return "OTHER"
	}
}

func sameName(symbol string) string { return symbol }

// gatherFacts copies what the prompt needs out of a request. Blind facts have no
// date, symbol or amount, and prices in hundredths of the last close, so that a
// model cannot tell which stretch of history it is being shown.
func gatherFacts(req *Request, blind bool) *Facts {
	r, perf := &req.Reading, &req.State.Performance
	f := &Facts{
		Timeframe: req.Timeframe, Setup: r.Setup, RSI: r.RSI, TrendPct: pct(r.EMAFast-r.EMASlow, r.EMASlow),
		VolatilityPct: 100 * r.Volatility, Turbulence: r.VolatilityRatio, FeesPct: 100 * req.Fees, GasPct: 100 * req.Gas,
		Exits: req.Exits, MinConfidence: req.MinConfidence, Trades: perf.Trades, WinRate: perf.WinRate(), Others: len(req.State.Positions),
	}
	name, scale := sameName, 1.0
	if blind {
		name, scale = blindName(req.Token.Symbol), blindPrice/r.Candle.Close
		f.Base, f.Profit = "CASH", signed(pct(perf.Profit.Float(), req.Stake.Float()))+"% of one stake"
	} else {
		f.Time, f.Base, f.Stake = req.Time, req.State.Identity.Base.Symbol, req.Stake.String()
		f.Profit = number(perf.Profit.Float()) + " " + f.Base + " (" + signed(perf.ProfitUSD.Float()) + " USD)"
	}
	f.Symbol, f.Price = name(req.Token.Symbol), req.Price*scale
	for _, c := range req.Series.Recent(closesShown) {
		f.Closes = append(f.Closes, c.Close*scale)
	}
	for _, t := range slices.Backward(lists.Last(perf.Recent, tradesShown)) {
		f.Recent = append(f.Recent, pastTrade{name(t.Symbol), req.Time - t.ClosedAt, 100 * t.Return(), t.Reason})
	}
	if p := req.Position(); p != nil {
		stop, _ := req.Exits.Stop(p.Entry)
		f.Others--
		f.Holding = &heldFacts{
			Age: req.Time - p.OpenedAt, Entry: p.EntryPrice() * scale, ReturnPct: pct(p.Unrealized(req.Price), p.Cost.Float()+p.Spent.Float()),
			Stop: stop * scale, Target: req.Exits.Target(p.Entry) * scale, Reasoning: p.Thesis.Reasoning,
		}
		if !blind {
			f.Holding.Quantity = number(p.Quantity.Float())
		}
	}
	if req.Learning {
		patterns := &req.State.Patterns
		f.Learned = &learnedFacts{
			patterns.Get(req.Token.Symbol, r.Setup),
			strongest(patterns, learning.FailedSetup, req.Token.Symbol, name),
			strongest(patterns, learning.Successful, req.Token.Symbol, name),
		}
		f.Learned.Current.Symbol = f.Symbol
	}
	return f
}

// strongest lists the token's own patterns before those of others.
func strongest(patterns *learning.Patterns, verdict learning.Verdict, symbol string, name func(string) string) patternList {
	own, others := learning.Patterns{Tokens: map[string]*learning.Scores{}}, learning.Patterns{Tokens: maps.Clone(patterns.Tokens)}
	if scores := patterns.Tokens[symbol]; scores != nil {
		own.Tokens[symbol] = scores
		delete(others.Tokens, symbol)
	}
	all := append(own.List(verdict), others.List(verdict)...)
	list := patternList{Shown: all[:min(len(all), patternsShown)], More: max(0, len(all)-patternsShown)}
	for i := range list.Shown {
		list.Shown[i].Symbol = name(list.Shown[i].Symbol)
	}
	return list
}

func pct(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * part / whole
}
