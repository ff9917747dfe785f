package oracle

import (
	"math"
	"slices"

	"zqagent/trade"
)

// A wild round is a price that the market never had. Past rounds have no pool to be checked
// against, so one is known by its shape: the feed leaps away, and then leaps back.
const (
	// calmRounds is how many rounds show a feed's usual step, and leapSteps how many times the
	// largest of those a leap must be. Any step over leapAlways, a logarithm, is one.
	calmRounds = 20
	leapSteps  = 3
	leapAlways = 0.25
	// wildRunMax is how many rounds in a row can be wild. A leap within trade.WildGap must be undone at once.
	wildRunMax = 3
)

func apart(a, b tick) float64 { return math.Abs(math.Log(a.dollars / b.dollars)) }

// leaps reports whether a round is too far from those before it to be taken on its word.
func leaps(before []tick, next tick, gap float64) bool {
	if len(before) == 0 || gap == 0 {
		return false
	}
	step := apart(next, before[len(before)-1])
	if step <= gap {
		return false
	}
	usual := 0.0
	for i := max(1, len(before)-calmRounds); i < len(before); i++ {
		usual = max(usual, apart(before[i], before[i-1]))
	}
	return step > min(leapSteps*usual, leapAlways)
}

// withoutWild drops the wild rounds. If the feed ends on a leap that it may yet undo, leaptAt
// is the time of that, and otherwise 0.
func withoutWild(ticks []tick, trust trade.Trust) (kept []tick, leaptAt int64) {
	gap := float64(trust.MaxPoolGapBps) / 10_000
	kept = make([]tick, 0, len(ticks))
	for i := 0; i < len(ticks); i++ {
		if leaps(kept, ticks[i], gap) {
			from, run := kept[len(kept)-1], 1
			leap := apart(ticks[i], from)
			if leap > trade.WildGap {
				run = wildRunMax
			}
			later := ticks[i+1 : min(i+1+run, len(ticks))]
			back := slices.IndexFunc(later, func(t tick) bool { return apart(t, from) < leap/3 })
			if back >= 0 && apart(later[back], ticks[i+back]) > leap/2 {
				i += back
				continue
			}
			if len(later) < run && leaptAt == 0 {
				leaptAt = ticks[i].time
			}
		}
		kept = append(kept, ticks[i])
	}
	return kept, leaptAt
}

// atPeg takes a dollar base as $1 while it is off its peg, so that its fall is not read as a
// rally of every token.
func atPeg(base []tick, trust trade.Trust) {
	for i := range base {
		if trust.OffPeg(base[i].dollars) {
			base[i].dollars = 1
		}
	}
}
