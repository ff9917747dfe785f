package rpc

import (
	"math"
	"slices"
	"sort"
	"time"

	"zqagent/internal/lists"
)

const (
	// exitCalls is what one exit takes, from reading the chain to sending.
	exitCalls = 10
	// exitWait is how long an exit may have to wait for a limit to refill.
	exitWait = 2 * time.Second
	// callsKeptMax and callsKeptFor bound the record of calls, and so the limits that can be kept.
	callsKeptMax = 4096
	callsKeptFor = 3 * time.Minute
	// learnedGapMax keeps a learned limit above a call every two seconds, since
	// an outage, or another program with the same key, looks like a limit near zero.
	learnedGapMax = 2 * time.Second
)

// limit allows so many calls in any window of time. The zero limit allows all.
type limit struct {
	calls  int
	window time.Duration
}

func perSecond(calls float64) limit {
	switch {
	case calls <= 0:
		return limit{}
	case calls < 1:
		return limit{1, time.Duration(float64(time.Second) / calls)}
	}
	return limit{int(min(calls, callsKeptMax)), time.Second}
}

func (l limit) rate() float64 {
	if l.calls == 0 {
		return math.Inf(1)
	}
	return float64(l.calls) / l.window.Seconds()
}

// share is how much of the limit may be in use before a priority must wait. A
// limit that refills slowly keeps room for one exit.
func (l limit) share(priority Priority) int {
	reserve := max(0, min(l.calls/2, exitCalls-int(l.rate()*exitWait.Seconds())))
	switch priority {
	case Background:
		return l.calls - reserve
	case Normal:
		return l.calls - reserve*3/4
	case Watch:
		return l.calls - reserve/2
	}
	return l.calls
}

// callLog is when recent calls were answered, oldest first. A call counts from
// its answer, the latest moment at which the node can have counted it.
type callLog []time.Time

func (log callLog) add(calls int, now time.Time) callLog {
	return lists.Last(append(log.after(now.Add(-callsKeptFor)), slices.Repeat([]time.Time{now}, calls)...),
		callsKeptMax)
}

func (log callLog) after(moment time.Time) callLog {
	return log[sort.Search(len(log), func(i int) bool { return log[i].After(moment) }):]
}

// estimate returns the limit of a node that refused calls and has just served
// one again: the fastest pace that it has been seen to keep up since a moment.
func (log callLog) estimate(since, now time.Time) limit {
	best := limit{1, learnedGapMax}
	recent := log.after(since)
	for i, at := range recent {
		calls := len(recent) - i
		candidate := limit{calls, min(max(now.Sub(at), time.Second), time.Duration(calls)*learnedGapMax)}
		if candidate.rate() > best.rate() || i == 0 {
			best = candidate
		}
	}
	return best
}
