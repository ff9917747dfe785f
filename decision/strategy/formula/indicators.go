package formula

import (
	"math"

	"zqagent/market"
)

// wholeWindowMax is the longest period of an indicator that reads all of it at each candle.
const wholeWindowMax = 1000

func band(side *operation) function {
	return function{arguments: "x, n, k", build: func(c call) *Node {
		x, period := c.series(0), c.period(1)
		return c.number(side, c.indicator(sma, period, x),
			c.number(multiply, c.numeric(c.args[2]), c.indicator(stdev, period, x)))
	}}
}

func crossing(now, before *operation) function {
	return function{arguments: "a, b", build: func(c call) *Node {
		a, b := c.series(0), c.series(1)
		return c.truth(and, c.truth(now, a, b), c.earlier(c.truth(before, a, b), 1))
	}}
}

// change is x over its value so many candles ago, less 1.
func (c call) change(x *Node, candles int) *Node {
	return c.number(subtract, c.number(divide, x, c.earlier(x, candles)), c.constant(1))
}

func (c call) roc() *Node {
	return c.number(multiply, c.change(c.series(0), c.period(1)), c.constant(100))
}

func (c call) macd() *Node {
	x, fast, slow := c.series(0), c.period(1), c.period(2)
	return c.apply(&Node{op: macd, args: []*Node{x}, periods: [2]int{max(fast, slow), min(fast, slow)}})
}

func (c call) macdSignal() *Node {
	line := c.macd()
	return c.indicator(ema, c.period(3), line)
}

func (c call) macdHistogram() *Node { return c.number(subtract, c.macd(), c.macdSignal()) }

func (c call) adx() *Node {
	return c.indicator(adx, c.period(0), c.field(highField), c.field(lowField))
}

func (c call) breakout() *Node { return c.indicator(breakout, c.period(0), c.field(closeField)) }

func (c call) trueRange() *Node {
	last := c.earlier(c.field(closeField), 1)
	return c.number(subtract, c.number(greatest, c.field(highField), last), c.number(least, c.field(lowField), last))
}

func (c call) atr() *Node { return c.indicator(wilder, c.period(0), c.trueRange()) }

func (c call) typicalPrice() *Node {
	sum := c.fold(add, []*Node{c.field(highField), c.field(lowField), c.field(closeField)})
	return c.number(divide, sum, c.constant(3))
}

func (c call) cci() *Node {
	return c.indicator(cci, c.whole(c.args[0], "the period", 1, wholeWindowMax), c.typicalPrice())
}

func (c call) mfi() *Node {
	price, period := c.typicalPrice(), c.period(0)
	flow := func(direction *operation, threshold float64) *Node {
		moved := c.truth(direction, c.change(price, 1), c.constant(threshold))
		return c.indicator(sma, period,
			c.number(choose, moved, c.number(multiply, price, c.field(volumeField)), c.constant(0)))
	}
	const rounding = 1e-14 // two typical prices that are equal in decimals may differ by this much
	in, out := flow(above, rounding), flow(below, -rounding)
	return c.number(multiply, c.number(share, in, c.number(add, in, out)), c.constant(100))
}

func (c call) willr() *Node {
	top := c.indicator(highest, c.period(0), c.field(highField))
	bottom := c.indicator(lowest, c.period(0), c.field(lowField))
	fall := c.number(share, c.number(subtract, top, c.field(closeField)), c.number(subtract, top, bottom))
	return c.number(multiply, fall, c.constant(-100))
}

func (c call) volatility() *Node {
	candlesInYear := float64(365*market.Day) / float64(max(c.frame.length, 1))
	return c.number(multiply, c.indicator(stdev, c.period(0), c.change(c.field(closeField), 1)),
		c.constant(math.Sqrt(candlesInYear)))
}

func (c call) wma() *Node {
	x := c.series(0)
	return c.indicator(wma, c.whole(c.args[1], "the period", 1, wholeWindowMax), x)
}

// twiceLess is 2a - b, by which an average makes up for its lag.
func (c call) twiceLess(a, b *Node) *Node { return c.number(subtract, c.number(add, a, a), b) }

func (c call) hma() *Node {
	x, period := c.series(0), c.whole(c.args[1], "the period", 2, wholeWindowMax)
	ahead := c.twiceLess(c.indicator(wma, period/2, x), c.indicator(wma, period, x))
	return c.indicator(wma, int(math.Sqrt(float64(period))), ahead)
}

func (c call) dema() *Node {
	x, period := c.series(0), c.period(1)
	once := c.indicator(ema, period, x)
	return c.twiceLess(once, c.indicator(ema, period, once))
}

func (c call) tema() *Node {
	x, period := c.series(0), c.period(1)
	once := c.indicator(ema, period, x)
	twice := c.indicator(ema, period, once)
	lag := c.number(multiply, c.number(subtract, once, twice), c.constant(3))
	return c.number(add, lag, c.indicator(ema, period, twice))
}

func (c call) vwap() *Node {
	period, volume := c.period(0), c.field(volumeField)
	turnover := c.indicator(sma, period, c.number(multiply, c.typicalPrice(), volume))
	return c.number(divide, turnover, c.indicator(sma, period, volume))
}

func (c call) obv() *Node { return c.number(onBalance, c.field(volumeField), c.field(closeField)) }

// placeIn is where x stands between the lowest bottom and the highest top of a period, from 0 to 100.
func (c call) placeIn(period int, x, bottom, top *Node) *Node {
	bottom, top = c.indicator(lowest, period, bottom), c.indicator(highest, period, top)
	place := c.number(share, c.number(subtract, x, bottom), c.number(subtract, top, bottom))
	return c.number(multiply, place, c.constant(100))
}

func (c call) stoch() *Node {
	fast := c.placeIn(c.period(0), c.field(closeField), c.field(lowField), c.field(highField))
	return c.indicator(sma, c.period(1), fast)
}

func (c call) stochRSI() *Node {
	x := c.series(0)
	strength := c.indicator(rsi, c.period(1), x)
	return c.placeIn(c.period(2), strength, strength, strength)
}

// directional is Wilder's indicator of the moves upward, or of those downward.
func directional(upward bool) function {
	return function{arguments: "n", build: func(c call) *Node {
		high, low, zero, period := c.field(highField), c.field(lowField), c.constant(0), c.period(0)
		move, opposite := c.number(subtract, high, c.earlier(high, 1)), c.number(subtract, c.earlier(low, 1), low)
		if !upward {
			move, opposite = opposite, move
		}
		prevails := c.truth(above, move, c.number(greatest, opposite, zero))
		moves := c.indicator(wilderSum, period, c.number(choose, prevails, move, zero))
		ranges := c.indicator(wilderSum, period, c.trueRange())
		percent := c.number(multiply, c.number(divide, moves, ranges), c.constant(100))
		return c.number(choose, c.truth(above, ranges, zero), percent, zero)
	}}
}

func (c call) sar() *Node {
	var millionths [2]int
	for i, arg := range c.args {
		x, fixed := c.numeric(arg).Constant()
		if millionths[i] = int(math.Round(x * million)); !fixed || millionths[i] < 1 || x > 1 {
			c.refuse(arg, "%s must be a fixed number above 0 and at most 1, as in sar(0.02, 0.2)", brief(arg))
		}
	}
	return c.apply(&Node{op: parabolicStop, args: []*Node{c.field(highField), c.field(lowField)}, periods: millionths})
}

func (c call) supertrend() *Node {
	middle := c.number(divide, c.number(add, c.field(highField), c.field(lowField)), c.constant(2))
	return c.number(supertrend, middle, c.number(multiply, c.atr(), c.series(1)), c.field(closeField))
}

func (c call) event() *Node { return c.onMarket(c.condition(c.args[0]), c.args[0]) }

func (c call) barsSince() *Node { return c.number(barsSince, c.event()) }

func (c call) valueWhen() *Node {
	event := c.event()
	return c.number(valueWhen, c.series(1), event)
}
