package backtest

import (
	"math"
	"slices"

	"zqagent/decision/strategy"
	"zqagent/decision/strategy/formula"
	"zqagent/market"
)

// Never is when a token joins whose candles end before it can be traded.
const Never = math.MaxInt64

// Start is when trading can begin. The candles before it only fill the indicators, and count
// neither for a strategy nor for the holding that it is set beside.
type Start struct {
	// Step is that of the first decision, or the last step if there can be none.
	Step int
	// Joins has, for each traded token, the open of the first candle that it can be bought on.
	Joins []int64
}

// Trades reports whether any token can be bought.
func (s Start) Trades() bool { return slices.Min(s.Joins) != Never }

// Start finds when a program first can buy each token. Without one, that is once the setups have
// their candles. It goes by the values that exist, so it also waits for an input, or for
// another token, whose data begins late.
func (t *Timeline) Start(program *strategy.Program, input formula.Input, wallet float64) Start {
	first, last := t.Span()
	program = program.Among(t.TradedSymbols())
	start := Start{Joins: make([]int64, len(t.Traded))}
	for i := range t.Traded {
		track := &t.Traded[i]
		ready, end := market.WarmupCandles-1, track.Before(last) // the last close is not decided on
		if program != nil {
			ready = t.firstBuyable(program.NewRunner(track.Symbol, input), track.Candles[:end], wallet)
		}
		start.Joins[i] = Never
		if ready = max(ready, track.Before(first)); ready < end {
			start.Joins[i] = track.Candles[ready].Time
		}
	}
	start.Step, _ = slices.BinarySearch(t.Times, min(slices.Min(start.Joins), last))
	return start
}

// firstBuyable returns the index of the first candle on which a runner can buy, or their number.
func (t *Timeline) firstBuyable(runner *strategy.Runner, candles []market.Candle, wallet float64) int {
	others := slices.Concat(t.Traded, t.Watched)
	for i, c := range candles {
		for k := range others {
			other := &others[k]
			for ; len(other.Candles) > 0 && other.Candles[0].Time <= c.Time; other.Candles = other.Candles[1:] {
				runner.AddOther(other.Symbol, other.Candles[0])
			}
		}
		runner.Add(c)
		if i+1 >= market.WarmupCandles && runner.CanBuy(wallet) {
			return i
		}
	}
	return len(candles)
}

// From is the date that a report gives a start: the close of the first decision's candle or,
// where no candle went to the warm-up, the beginning of the range that was asked for.
func (t *Timeline) From(step int) int64 {
	if step == 0 {
		return t.Times[0]
	}
	return t.Times[step] + t.Period
}

// WarmupCandles counts the candles of the range that have closed by From.
func (t *Timeline) WarmupCandles(step int) int {
	closed, _ := slices.BinarySearch(t.Times, t.From(step)-t.Period+1)
	return closed
}

// Roles parts the tokens into those that are traded from a start, and those that are only read.
func (t *Timeline) Roles(start Start) (traded, read []string) {
	traded, read = []string{}, []string{}
	for i, track := range slices.Concat(t.Traded, t.Watched) {
		if i < len(t.Traded) && start.Joins[i] != Never {
			traded = append(traded, track.Symbol)
		} else {
			read = append(read, track.Symbol)
		}
	}
	return traded, read
}
