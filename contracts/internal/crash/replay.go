package main

import (
	"math"
	"time"

	"zqagent/market"
	"zqagent/trade"
)

const (
	// The floor's other two claims on the tolerance, each at its worst: V2's
	// fee, and a USDC feed that reads low by its whole deviation.
	poolFee       = 0.003
	baseFeedError = 0.003

	lookSeconds  = 60 // the agent's default interval
	entrySeconds = 10 // a position opens this often
	daySeconds   = 24 * 60 * 60
)

// rules are the agent's default exits.
var rules = trade.ExitRules{StopLossPct: 3, TakeProfitPct: 4.5, MaxHold: 24 * time.Hour}

// feed is an oracle that updates only on its deviation and heartbeat.
type feed struct {
	name      string
	deviation float64
	heartbeat int // seconds
	latency   int // seconds from seeing a price to its being on chain
}

// perSecond draws straight lines through each minute's open, extremes and close.
func perSecond(minutes []market.Candle) []float64 {
	const legSeconds = 20
	prices := make([]float64, 0, 60*len(minutes))
	for _, c := range minutes {
		points := [4]float64{c.Open, c.Low, c.High, c.Close}
		if c.Close < c.Open {
			points[1], points[2] = c.High, c.Low
		}
		for second := range 60 {
			from, to := points[second/legSeconds], points[second/legSeconds+1]
			prices = append(prices, from+(to-from)*float64(second%legSeconds)/legSeconds)
		}
	}
	return prices
}

// answers returns what the feed shows each second. It has one update under way at a time.
func (f feed) answers(prices []float64) []float64 {
	shown := make([]float64, len(prices))
	answer, seen, lands := prices[0], prices[0], 0
	for now, price := range prices {
		if now > lands && (math.Abs(price/answer-1) >= f.deviation || now-lands >= f.heartbeat) {
			seen, lands = price, now+f.latency
		}
		if now == lands {
			answer = seen
		}
		shown[now] = answer
	}
	return shown
}

// allowed is the vault's floor, for a sale into a pool at the market's price.
func allowed(price, answer float64, toleranceBps int) bool {
	return price*(1-poolFee) >= answer/(1-baseFeedError)*(1-float64(toleranceBps)/10_000)
}

// outcome is what the floor did to a day's stop-losses.
type outcome struct {
	stops, delayed int
	totalSeconds   int
	longestSeconds int
	worstCost      float64 // the price's greatest fall during a delay, as a fraction
}

func (o outcome) delayedShare() float64 { return float64(o.delayed) / float64(o.stops) }

// replay opens positions all through the first day of the prices. A stop that
// the floor refuses is tried again at each look, until the prices end.
func replay(prices, answers []float64, toleranceBps int) (o outcome) {
	for opened := 0; opened < daySeconds; opened += entrySeconds {
		due, stopped := stopTime(prices, opened)
		if !stopped {
			continue
		}
		sold := due
		for !allowed(prices[sold], answers[sold], toleranceBps) && sold+lookSeconds < len(prices) {
			sold += lookSeconds
		}
		o.stops++
		if sold > due {
			o.delayed++
			o.totalSeconds += sold - due
			o.longestSeconds = max(o.longestSeconds, sold-due)
			o.worstCost = max(o.worstCost, 1-prices[sold]/prices[due])
		}
	}
	return o
}

func stopTime(prices []float64, opened int) (now int, stopped bool) {
	entry := trade.Entry{OpenedAt: int64(opened), Reference: prices[opened]}
	for now = opened + lookSeconds; now < len(prices); now += lookSeconds {
		if reason, _ := rules.Due(entry, trade.At(prices[now]), int64(now)); reason != trade.NoExit {
			return now, reason == trade.StopLoss
		}
	}
	return 0, false
}
