package decision

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"zqagent/decision/mask"
	"zqagent/decision/strategy"
	"zqagent/internal/plain"
	"zqagent/trade"
)

const (
	expressionBytesMax   = 70
	strategyLineBytesMax = 160
)

// strategyFacts is what the strategy would do, and why.
type strategyFacts struct {
	Name    string       `json:"name"`
	Confirm bool         `json:"confirm,omitempty"`
	Action  trade.Action `json:"action"`
	Reason  string       `json:"reason"`
	// Lines are its named values and rules, of which More are left out.
	Lines  []string `json:"lines,omitempty"`
	More   int      `json:"more,omitempty"`
	Params string   `json:"params,omitempty"`
	// Sells and Trails say that it has a rule for selling, and one that raises the stop.
	Sells  bool `json:"sells,omitempty"`
	Trails bool `json:"trails,omitempty"`
	// Refuses is set when it has no size or stop to buy with. Otherwise Stop and Target are a buy's, or 0.
	Refuses bool    `json:"refuses,omitempty"`
	Stop    float64 `json:"stop,omitempty"`
	Target  float64 `json:"target,omitempty"`
	// Adds is set when an open position could take another buy.
	Adds bool `json:"adds,omitempty"`

	// size is what a buy would spend, in the true base, or 0 for the stake.
	size float64
}

func (f *Facts) confirming() bool { return f.Strategy != nil && f.Strategy.Confirm }

func (f *Facts) gatherStrategy(req *Request, m *mask.Mask, depth *Depth) {
	advice := req.Strategy
	if advice == nil {
		return
	}
	program, scale := advice.Runner.Program(), m.PriceScale(req.Token.Symbol)
	explained := advice.Explain()
	if m != nil {
		explained.Symbols = m.Symbols // a value may be named after any token
		explained = explained.Masked(scale)
	}
	var expressions []string
	lines := explained.LinesBy(func(v strategy.Value) string {
		v.Expression, v.Needs = plain.Clip(v.Expression, expressionBytesMax), "" // the reason has those numbers
		if v.Hidden && v.Expression == "" || v.Name == "" && (v.Hidden || v.Expression == "") {
			return "" // the mask has left nothing to tell
		}
		expressions = append(expressions, v.Expression)
		if v.Hidden {
			return plain.Clip(v.Name+" = "+v.Expression, strategyLineBytesMax)
		}
		return plain.Clip(v.String(), strategyLineBytesMax) + f.unit(v)
	})
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	shown := min(len(lines), depth.StrategyLines)
	buy, err := advice.Runner.Buy(&advice.Account)
	f.Strategy = &strategyFacts{
		Name: plain.Line(explained.Strategy, patternCharsMax), Confirm: req.Confirm,
		Action: explained.Action, Reason: plain.Line(cmp.Or(explained.Why, explained.Reason), strategyLineBytesMax),
		Lines: lines[:shown], More: len(lines) - shown, Params: paramsIn(expressions[:shown], program.ParamValues()),
		Sells: program.Keys().Sells, Trails: program.Has("trail"),
		Refuses: err != nil, Stop: buy.Stop * scale, Target: buy.Target * scale, size: buy.Size,
		Adds: advice.Account.Holding && advice.Account.Buys < program.MaxBuys,
	}
}

// unit is what follows a value's number.
func (f *Facts) unit(v strategy.Value) string {
	switch {
	case v.Number == nil:
		return ""
	case v.Unit == strategy.Price && v.Of != "":
		return " " + f.Base + " per " + v.Of
	case v.Unit == strategy.Price:
		return " " + f.Base + " per " + f.Symbol
	case v.Unit == strategy.Amount:
		return " " + f.Base
	case v.Unit == strategy.Volume:
		return " (a volume, as the source counts it)"
	}
	return ""
}

// paramsIn lists the parameters that some expressions name. A mask has removed
// the expressions that may state a price, so their parameters stay hidden too.
func paramsIn(expressions []string, params map[string]float64) string {
	names := strings.FieldsFunc(strings.Join(expressions, " "), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	var named []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if slices.Contains(names, name) {
			named = append(named, name+" "+plain.Number(params[name]))
		}
	}
	return plain.Clip(strings.Join(named, ", "), strategyLineBytesMax)
}

func (f *Facts) writeStrategy(p *promptBuilder) {
	s := f.Strategy
	if s == nil {
		return
	}
	p.line("\nThe strategy %s would %s: %s", s.Name, s.Action, s.Reason)
	if len(s.Lines) > 0 {
		p.line("Values and rules (lengths in candles; x[1] is x a candle ago):\n%s", strings.Join(s.Lines, "\n"))
	}
	if len(s.Lines) > 0 && s.More > 0 {
		p.line("and %d more lines", s.More)
	}
	if s.Params != "" {
		p.line("Its parameters: %s", s.Params)
	}
}
