package decision

import (
	"slices"
	"strings"
	"time"

	"zqagent/decision/mask"
	"zqagent/decision/tools"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

const closesKept = 8

// The spans, in days, over which the token's moves are shown, and those of the others.
var (
	ownSpans   = []int{1, 7, 30, 90, 365}
	otherSpans = []int{1, 7, 30}
)

// otherToken is how another token has moved, up to its newest close, which is Age seconds old.
type otherToken struct {
	Symbol string       `json:"token"`
	Age    int64        `json:"age,omitempty"`
	Moves  []tools.Move `json:"moves"`
}

func (f *Facts) gatherMarket(req *Request, charts []tools.Chart, m *mask.Mask, depth *Depth) {
	r, scale := &req.Reading, m.PriceScale(req.Token.Symbol)
	f.Price, f.RSI, f.TrendPct = req.Price*scale, r.RSI, pct(r.EMAFast-r.EMASlow, r.EMASlow)
	f.VolatilityPct, f.Turbulence = 100*r.Volatility, r.VolatilityRatio
	for _, c := range req.Series.Recent(closesKept) {
		f.Closes = append(f.Closes, c.Close*scale)
	}
	for i := range charts {
		switch c := &charts[i]; {
		case c.Symbol == req.Token.Symbol:
			f.Candles = tools.ChartRows(c.Candles(req.Timeframe, depth.Candles), req.Timeframe, scale)
			f.Moves = moves(c, ownSpans, scale)
		case len(f.OtherTokens) < depth.OtherTokens:
			_, closed := c.Last()
			if moved := moves(c, otherSpans, m.PriceScale(c.Symbol)); len(moved) > 0 {
				f.OtherTokens = append(f.OtherTokens,
					otherToken{m.Name(c.Symbol), max(0, r.Candle.Time+seconds(req.Timeframe)-closed), moved})
			}
		}
	}
}

// moves measures each span that the chart reaches back to. Long candles can make two spans one.
func moves(c *tools.Chart, spans []int, scale float64) (found []tools.Move) {
	for _, days := range spans {
		if move, known := c.Move(days); known {
			move.Low, move.High = move.Low*scale, move.High*scale
			found = append(found, move)
		}
	}
	return slices.CompactFunc(found, func(a, b tools.Move) bool { return a.Seconds == b.Seconds })
}

func (f *Facts) writeMarket(p *promptBuilder) {
	when := ""
	if f.Time != 0 {
		when = ", " + plain.Stamp(f.Time)
	}
	p.line("\nMarket: %s in %s, %s candles%s", f.Symbol, f.Base, plain.Span(seconds(f.Timeframe)), when)
	p.line("Price now: %s", f.money(f.Price))
	if len(f.Candles) > 0 {
		p.line("Finished candles, oldest first. %s", tools.ChartTable(f.Candles))
	}
	for _, move := range f.Moves {
		p.line("Last %s: %s, between %s and %s", plain.Span(move.Seconds), plain.Change(move.ReturnPct),
			plain.Number(move.Low), f.money(move.High))
	}
	p.line("The 24-candle EMA is %s%% from the 96-candle EMA. RSI-14 is %.1f, on a scale of 0 to 100",
		signed(f.TrendPct), f.RSI)
	p.line("Standard deviation of the last 24 candles' returns: %.2f%%, or %.2f times that of up to 720",
		f.VolatilityPct, f.Turbulence)
	if len(f.OtherTokens) > 0 {
		p.line("Other tokens' prices in %s:", f.Base)
	}
	for _, other := range f.OtherTokens {
		text := strings.Join(lists.Map(other.Moves,
			func(m tools.Move) string { return plain.Change(m.ReturnPct) + " in " + plain.Span(m.Seconds) }), ", ")
		if other.Age > 0 {
			text += ", up to " + plain.Span(other.Age) + " ago"
		}
		p.line("- %s %s", other.Symbol, text)
	}
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }
