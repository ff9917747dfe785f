package formula

import (
	"math"
	"time"

	"zqagent/market/indicator"
)

// step computes a node's value from those of its arguments.
type step func(a, b, c float64) float64

// operation is what a kind of node does.
type operation struct {
	name string
	// pure is the step of an operation without a memory. For any other, begin makes
	// a step, which must then be called once for each candle.
	pure  step
	begin func(periods [2]int) step
	// lookback and settling are what it adds to its arguments', and keeps is how many
	// numbers it stores, all for its longest period.
	lookback, settling, keeps linear
	dimension                 func(*Node) dimension
	// remembers is set when its value can depend on candles of any age.
	remembers bool
	// lack ends the sentence that says why it has no value, though its arguments have.
	lack string
}

// linear is a count that grows with a period.
type linear struct{ times, plus int }

func (l linear) of(period int) int { return l.times*period + l.plus }

var missing = math.NaN()

// finite makes an infinity missing.
func finite(x float64) float64 { return x + (x - x) } //nolint:staticcheck // x - x is NaN for an infinity

// verdict is a comparison's result, which is missing when either side is.
func verdict(holds bool, a, b float64) float64 {
	switch {
	case math.IsNaN(a) || math.IsNaN(b):
		return missing
	case holds:
		return 1
	}
	return 0
}

func both(a, b float64) float64 {
	if math.IsNaN(a*b) && (a == 0 || b == 0) {
		return 0
	}
	return a * b
}

func pure(name string, dimension func(*Node) dimension, lack string, compute step) *operation {
	return &operation{name: name, pure: compute, dimension: dimension, lack: lack}
}

// The operations whose values the graph or the machine supplies.
var (
	numberConstant = &operation{name: "number"}
	truthConstant  = &operation{name: "truth"}
	leaf           = &operation{name: "leaf"}
	outsideInput   = &operation{name: "input", dimension: unknownResult, lack: "has no value at that time"}
)

// Arithmetic.
var (
	add       = pure("+", alike, "", func(a, b, _ float64) float64 { return finite(a + b) })
	subtract  = pure("-", alike, "", func(a, b, _ float64) float64 { return finite(a - b) })
	multiply  = pure("*", product, "", func(a, b, _ float64) float64 { return finite(a * b) })
	divide    = pure("/", quotient, "divides by zero", func(a, b, _ float64) float64 { return finite(a / b) })
	remainder = pure("%", alike, "divides by zero", func(a, b, _ float64) float64 { return math.Mod(a, b) })
	// Pow makes 1 of NaN to the power of 0, which the product undoes.
	power = pure("**", raised, "is not a real number", func(a, b, _ float64) float64 {
		return finite(math.Pow(a, b)) + 0*a*b
	})
	negate     = pure("negate", likeFirst, "", func(a, _, _ float64) float64 { return 0 - a })
	least      = pure("min", alike, "", func(a, b, _ float64) float64 { return min(a, b) })
	greatest   = pure("max", alike, "", func(a, b, _ float64) float64 { return max(a, b) })
	absolute   = pure("abs", likeFirst, "", func(a, _, _ float64) float64 { return math.Abs(a) })
	squareRoot = pure("sqrt", root, "is the root of a negative number", func(a, _, _ float64) float64 {
		return math.Sqrt(a)
	})
	logarithm = pure("log", onlyPlain, "is the logarithm of a number that is not positive",
		func(a, _, _ float64) float64 { return finite(math.Log(a)) })
	exponent = pure("exp", onlyPlain, "", func(a, _, _ float64) float64 { return finite(math.Exp(a)) })
	floor    = pure("floor", likeFirst, "", func(a, _, _ float64) float64 { return math.Floor(a) })
	ceiling  = pure("ceil", likeFirst, "", func(a, _, _ float64) float64 { return math.Ceil(a) })
	round    = pure("round", likeFirst, "", func(a, _, _ float64) float64 { return math.Round(a) })
	// share is a part over its whole, and a half of nothing: a flat market is at neither extreme.
	share = pure("share", plainResult, "", func(part, whole, _ float64) float64 {
		if whole == 0 {
			return 0.5
		}
		return finite(part / whole)
	})
)

// Comparisons and logic. One side settles "and" or "or" even when the other is missing.
var (
	above   = pure(">", compared, "", func(a, b, _ float64) float64 { return verdict(a > b, a, b) })
	below   = pure("<", compared, "", func(a, b, _ float64) float64 { return verdict(a < b, a, b) })
	atLeast = pure(">=", compared, "", func(a, b, _ float64) float64 { return verdict(a >= b, a, b) })
	atMost  = pure("<=", compared, "", func(a, b, _ float64) float64 { return verdict(a <= b, a, b) })
	equal   = pure("==", compared, "", func(a, b, _ float64) float64 { return verdict(a == b, a, b) })
	unequal = pure("!=", compared, "", func(a, b, _ float64) float64 { return verdict(a != b, a, b) })
	not     = pure("not", plainResult, "", func(a, _, _ float64) float64 { return 1 - a })
	and     = pure("and", plainResult, "", func(a, b, _ float64) float64 { return both(a, b) })
	or      = pure("or", plainResult, "", func(a, b, _ float64) float64 {
		if a == 1 || b == 1 {
			return 1
		}
		return a + b
	})
	choose = pure("?", alike, "", func(condition, a, b float64) float64 {
		switch condition {
		case 1:
			return a
		case 0:
			return b
		}
		return missing
	})
	fallback = pure("??", alike, "", func(a, b, _ float64) float64 {
		if math.IsNaN(a) {
			return b
		}
		return a
	})
)

// The two that reach into another frame. Each takes a value there and the time of that frame's candle.
var (
	longerCandle = pure("at", likeFirst, "has no finished candle yet", func(a, _, _ float64) float64 { return a })
	otherToken   = pure("of", likeFirst, "", func(a, itsTime, ourTime float64) float64 {
		if itsTime != ourTime {
			return missing
		}
		return a
	})
)

// calendar has the parts of a candle's closing time, with the values that each can take.
var calendar = map[string]calendarPart{
	"hour": newCalendarPart("hour", 0, 23, "0 to 23", time.Time.Hour),
	"day":  newCalendarPart("day", 1, 31, "1 to 31", time.Time.Day),
	"weekday": newCalendarPart("weekday", 1, 7, "1 (Monday) to 7 (Sunday)", func(t time.Time) int {
		return (int(t.Weekday())+6)%7 + 1
	}),
}

type calendarPart struct {
	op          *operation
	first, last float64
	span        string
}

func newCalendarPart(name string, first, last float64, span string, part func(time.Time) int) calendarPart {
	op := pure(name, plainResult, "", func(unix, _, _ float64) float64 {
		return float64(part(time.Unix(int64(unix), 0).UTC()))
	})
	return calendarPart{op, first, last, span}
}

const tooLittleHistory = "has too little history"

type adder interface{ Add(float64) float64 }

// skipMissing passes over a missing value, as over a gap between candles, and is missing itself
// for that candle.
func skipMissing[T adder](state T) step {
	return func(x, _, _ float64) float64 {
		if math.IsNaN(x) {
			return missing
		}
		return finite(state.Add(x))
	}
}

// series is an indicator of one series and one period.
func series[T adder](
	name string, dimension func(*Node) dimension, lookback, settling, keeps linear, create func(period int) T,
) *operation {
	begin := func(periods [2]int) step { return skipMissing(create(periods[0])) }
	return &operation{
		name: name, begin: begin, lookback: lookback, settling: settling, keeps: keeps,
		dimension: dimension, lack: tooLittleHistory,
	}
}

var (
	window = linear{1, -1}
	// After these, an average's first value has less than 0.04% of the weight.
	emaSettling    = linear{5, 0}
	wilderSettling = linear{9, 0}
)

// Indicators.
var (
	sma     = series("sma", likeFirst, window, window, linear{1, 0}, indicator.NewSMA)
	highest = series("highest", likeFirst, window, window, linear{1, 0}, indicator.NewHighest)
	lowest  = series("lowest", likeFirst, window, window, linear{1, 0}, indicator.NewLowest)
	stdev   = series("stdev", likeFirst, window, window, linear{3, 0}, indicator.NewDeviation)
	cci     = series("cci", plainResult, window, window, linear{2, 0}, indicator.NewCCI)
	wma     = series("wma", likeFirst, window, window, linear{1, 0}, indicator.NewWMA)
	ema     = series("ema", likeFirst, window, emaSettling, linear{}, indicator.NewEMA)

	wilder    = series("wilder", likeFirst, window, wilderSettling, linear{}, indicator.NewWilder)
	wilderSum = series("wilder sum", likeFirst, window, wilderSettling, linear{}, indicator.NewWilderSum)
	rsi       = series("rsi", plainResult, linear{1, 0}, wilderSettling, linear{}, indicator.NewRSI)
	// A breakout can outlast any history. Twice its period is what sufficed on real prices.
	breakout = series("breakout", plainResult, linear{}, linear{2, 0}, linear{2, 0}, indicator.NewBreakout)

	macd = &operation{
		name: "macd", lookback: window, settling: emaSettling, dimension: likeFirst, lack: tooLittleHistory,
		begin: func(p [2]int) step { return skipMissing(indicator.NewMACD(p[0], p[1])) },
	}
	adx = &operation{
		name: "adx", lookback: linear{2, -1}, settling: linear{12, 0}, dimension: plainResult, lack: tooLittleHistory,
		begin: func(p [2]int) step {
			state := &indicator.ADX{Period: p[0]}
			return func(high, low, _ float64) float64 { return finite(state.Add(high, low)) }
		},
	}
	delay = &operation{
		name: "delay", lookback: linear{1, 0}, settling: linear{1, 0}, keeps: linear{1, 0}, dimension: likeFirst,
		lack: "needs an earlier value that is not there",
		begin: func(p [2]int) step {
			state := indicator.NewDelay(p[0])
			return func(x, _, _ float64) float64 { return state.Add(x) }
		},
	}
)
