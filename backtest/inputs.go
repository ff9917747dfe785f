package backtest

import (
	"fmt"
	"slices"
)

// inputWarnings says where an input had no value, and what a live agent has that this run had not.
func (r *run) inputWarnings() (warnings []string) {
	played := r.replay.Times
	if r.replay.start.Trades() {
		played = played[r.replay.start.Step:]
	}
	for _, in := range r.Inputs.All() {
		if in.Push {
			continue
		}
		missing := 0
		for _, opens := range played {
			if in.Read(opens+r.replay.Period).Value == nil {
				missing++
			}
		}
		if missing > 0 {
			warnings = append(warnings, fmt.Sprintf("The input %s was missing or stale at %d of %d candles; "+
				"check its file's span, and its delay and max_age.", in.Name, missing, len(played)))
		}
	}
	return slices.Concat(warnings, r.signals.warnings(), r.LeftOut)
}
