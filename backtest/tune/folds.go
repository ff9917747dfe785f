package tune

import (
	"fmt"
	"slices"

	"zqagent/internal/errs"
	"zqagent/internal/plain"
)

// The least that a stretch must have, for its daily returns to say anything.
const (
	stretchDaysMin    = 5
	stretchCandlesMin = 20
)

// cut is where one stretch ends and the next begins: the end of a UTC day.
type cut struct {
	// days counts those before it, and step is that of the last close before it.
	days, step int
}

// cutInto divides the candles, from the step at which every setting can trade, into one more
// stretch than there are folds. The last cut is the end of the candles.
func cutInto(folds int, m *fastMarket, ready int) ([]cut, error) {
	remedy := "give a longer file, or widen --timerange"
	for fewer := folds; fewer >= min(folds, 1); fewer-- {
		cuts, fit := equalStretches(fewer+1, m, ready)
		if fit && fewer == folds {
			return cuts, nil
		} else if fit {
			remedy = fmt.Sprintf("pass --folds %d, or give a longer file", fewer)
			break
		}
	}
	first, last := m.Span()
	return nil, errs.Markf(ErrSearch, "the candles are too short for %d folds. They cover %s to %s, and leave "+
		"%d candles once the slowest setting can trade. "+
		"That must make %d stretches, each of at least %d days and %d candles; %s",
		folds, plain.Time(first), plain.Stamp(last+m.Period), len(m.Times)-1-ready, folds+1, stretchDaysMin,
		stretchCandlesMin, remedy)
}

// equalStretches gives each about as many candles, and reports whether all are long enough.
func equalStretches(count int, m *fastMarket, ready int) (cuts []cut, fit bool) {
	const day = 24 * 60 * 60
	last := len(m.Times) - 1
	for i := 1; i < count; i++ {
		midnight := (m.Times[ready+(last-ready)*i/count] + m.Period) / day
		after, _ := slices.BinarySearch(m.Times, midnight*day-m.Period+1)
		cuts = append(cuts, cut{int(midnight - m.FirstDay), after - 1})
	}
	cuts = append(cuts, cut{m.Days(), last})
	before := cut{m.DayOf(ready), ready}
	for _, c := range cuts {
		if c.days-before.days < stretchDaysMin || c.step-before.step < stretchCandlesMin {
			return nil, false
		}
		before = c
	}
	return cuts, true
}
