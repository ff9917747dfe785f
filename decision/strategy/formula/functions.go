package formula

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/expr-lang/expr/ast"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/market"
)

// anyNumbers marks a function that takes one or more numbers, or lists of them.
const anyNumbers = "a, b, …"

type function struct {
	// arguments names them, as the docs do.
	arguments string
	build     func(call) *Node
	// arithmetic is set when it only combines its arguments' present values.
	arithmetic bool
}

// functions is filled by init, because its members compile calls in turn.
var functions map[string]function

func init() {
	functions = map[string]function{
		"sma": ofSeries(sma), "ema": ofSeries(ema), "rsi": ofSeries(rsi), "stdev": ofSeries(stdev),
		"highest": ofSeries(highest), "lowest": ofSeries(lowest),
		"roc":         {arguments: "x, n", build: call.roc},
		"macd":        {arguments: "x, fast, slow", build: call.macd},
		"macd_signal": {arguments: "x, fast, slow, n", build: call.macdSignal},
		"macd_hist":   {arguments: "x, fast, slow, n", build: call.macdHistogram},
		"bb_upper":    band(add), "bb_lower": band(subtract),
		"atr":        {arguments: "n", build: call.atr},
		"adx":        {arguments: "n", build: call.adx},
		"cci":        {arguments: "n", build: call.cci},
		"mfi":        {arguments: "n", build: call.mfi},
		"willr":      {arguments: "n", build: call.willr},
		"volatility": {arguments: "n", build: call.volatility},
		"breakout":   {arguments: "n", build: call.breakout},
		"wma":        {arguments: "x, n", build: call.wma},
		"hma":        {arguments: "x, n", build: call.hma},
		"dema":       {arguments: "x, n", build: call.dema},
		"tema":       {arguments: "x, n", build: call.tema},
		"vwap":       {arguments: "n", build: call.vwap},
		"obv":        {build: call.obv},
		"stoch":      {arguments: "n, smooth", build: call.stoch},
		"stoch_rsi":  {arguments: "x, n, k", build: call.stochRSI},
		"sar":        {arguments: "step, most", build: call.sar},
		"supertrend": {arguments: "n, k", build: call.supertrend},
		"plus_di":    directional(true), "minus_di": directional(false),

		"crossover": crossing(above, atMost), "crossunder": crossing(below, atLeast),
		"barssince": {arguments: "condition", build: call.barsSince},
		"valuewhen": {arguments: "condition, x", build: call.valueWhen},

		"min": folding(least), "max": folding(greatest),
		"sum":  {"list", call.sum, true},
		"mean": {anyNumbers, call.mean, true},
		"abs":  ofNumber(absolute), "sqrt": ofNumber(squareRoot), "log": ofNumber(logarithm), "exp": ofNumber(exponent),
		"floor": ofNumber(floor), "ceil": ofNumber(ceiling), "round": ofNumber(round),

		"at":    {arguments: `"1d", x`, build: call.at},
		"of":    {arguments: `"WBTC", x`, build: call.of},
		"rank":  {arguments: "x", build: call.rank},
		"input": {arguments: `"name"`, build: call.input},
	}
}

// Functions returns how each function is called, as in "sma(x, n)".
func Functions() (signatures []string) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		signatures = append(signatures, name+"("+functions[name].arguments+")")
	}
	return signatures
}

// call is a scope at a call with the right number of arguments.
type call struct {
	scope
	args []ast.Node
}

func (s scope) call() *Node {
	name, args := calledName(s.tree), children(s.tree)
	f, known := functions[name]
	switch wanted := len(strings.Fields(f.arguments)); {
	case name == "map":
		s.refuse(s.tree, listRemedy)
	case !known && (s.values[name] != nil || slices.Contains(Names(), name)):
		s.refuse(s.tree, "%s is not a function; write %[1]s alone, or %[1]s[1] for one candle ago", name)
	case !known:
		s.refuse(s.tree, "unknown function %.40s%s", name,
			plain.DidYouMean(name, misspeltAs(name), "see docs/strategies.md for the list"))
	case f.arguments == anyNumbers && len(args) == 0, f.arguments != anyNumbers && len(args) != wanted:
		s.refuse(s.tree, "%s has the wrong number of arguments; write %s(%s)", brief(s.tree), name, f.arguments)
	}
	return f.build(call{s, args})
}

// misspeltAs returns the functions that a name may be a slip for. Indicators have short names
// that differ by a letter, and kama is no misspelling of ema.
func misspeltAs(name string) []string {
	name = strings.ToLower(name)
	letters := func(word string) []byte { return slices.Compact(slices.Sorted(slices.Values([]byte(word)))) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(known string) bool {
		return !slices.Equal(letters(known), letters(name)) && !strings.HasPrefix(known, name+"_") &&
			levenshtein.ComputeDistance(name, known) > len(name)/5
	})
}

func (c call) series(i int) *Node { return c.onMarket(c.numeric(c.args[i]), c.args[i]) }
func (c call) period(i int) int   { return c.whole(c.args[i], "the period", 1, periodMax) }

var textPattern = regexp.MustCompile(`^\w[\w./+ -]{0,63}$`)

// text returns the first argument, which must be a name in quotes.
func (c call) text() string {
	literal, ok := c.args[0].(*ast.StringNode)
	if name := calledName(c.tree); !ok || !textPattern.MatchString(literal.Value) {
		c.refuse(c.args[0], "the first argument must be a name in quotes, as in %s(%s)", name,
			functions[name].arguments)
	}
	return literal.Value
}

func ofSeries(op *operation) function {
	return function{arguments: "x, n", build: func(c call) *Node {
		x := c.series(0)
		return c.indicator(op, c.period(1), x)
	}}
}

func ofNumber(op *operation) function {
	return function{"x", func(c call) *Node { return c.number(op, c.numeric(c.args[0])) }, true}
}

func folding(op *operation) function {
	return function{anyNumbers, func(c call) *Node { return c.fold(op, c.items()) }, true}
}

// items returns the numbers among the arguments, and in those that are lists.
func (c call) items() (items []*Node) {
	if len(c.args) == 1 && !isList(c.args[0]) {
		c.refuse(c.tree, "%s needs a list or several numbers; over past candles, use highest, lowest or sma",
			calledName(c.tree))
	}
	for _, arg := range c.args {
		items = append(items, c.numbers(arg)...)
	}
	return items
}

func (c call) fold(op *operation, items []*Node) *Node {
	result := items[0]
	for _, item := range items[1:] {
		result = c.number(op, result, item)
	}
	return result
}

func (c call) sum() *Node { return c.fold(add, c.items()) }

func (c call) mean() *Node {
	items := c.items()
	return c.number(divide, c.fold(add, items), c.constant(float64(len(items))))
}

func (c call) at() *Node {
	length, err := market.ParseTimeframe(c.text())
	if err != nil {
		c.refuse(c.args[0], "%s %v", brief(c.args[0]), err)
	}
	if own := c.frame.length; own > 0 && length%own != 0 {
		c.refuse(c.args[0], "candles of %s cannot make candles of %s; give at() a multiple of %[1]s, "+
			"or use a shorter timeframe", market.FormatTimeframe(own), market.FormatTimeframe(length))
	}
	return c.elsewhere(longerCandle, c.frameOf(c.frame.symbol, length))
}

func (c call) of() *Node {
	symbol := c.text()
	i := lists.IndexFold(c.others, symbol)
	if i < 0 {
		i, c.others = len(c.others), append(c.others, symbol)
	}
	return c.elsewhere(otherToken, c.frameOf(c.others[i], c.frame.length))
}

// elsewhere compiles the second argument in another frame, and brings its value here.
func (c call) elsewhere(op *operation, there scope) *Node {
	return c.bringHere(op, there, c.onMarket(there.compile(c.args[1]), c.args[1]))
}

func (c call) bringHere(op *operation, there scope, x *Node) *Node {
	if x.frame == nil || there.frame == c.frame {
		return x
	}
	return c.apply(&Node{op: op, args: []*Node{x, there.field(timeField), c.field(timeField)}, Truth: x.Truth})
}

func (c call) input() *Node {
	name := c.text()
	if !slices.Contains(c.inputs, name) {
		c.inputs = append(c.inputs, name)
	}
	return c.apply(&Node{op: outsideInput, name: name, args: []*Node{c.field(timeField)}})
}
