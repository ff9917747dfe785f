package risk

import (
	"cmp"
	"fmt"
	"time"

	"zqagent/decision/learning"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/trade"
)

const (
	// holdAssumed stands in for max_hold where that is off.
	holdAssumed = 24 * time.Hour
	// HeldBackCandlesMax ends a shadow where max_hold does not, and a decline too. Where nothing
	// sells, either would otherwise stand for good.
	HeldBackCandlesMax = 200
)

// HoldingTime is the longest that a position is expected to stay open, in seconds.
func HoldingTime(rules trade.ExitRules) int64 { return seconds(cmp.Or(rules.MaxHold, holdAssumed)) }

// ShadowRules returns the rules that end a buy which is followed on paper.
func ShadowRules(rules trade.ExitRules, timeframe time.Duration) trade.ExitRules {
	rules.MaxHold = cmp.Or(rules.MaxHold, HeldBackCandlesMax*timeframe)
	return rules
}

// ProbeDue reports whether a failed setup should be tried on paper. Without that, a veto on
// a setup that nobody proposes could never lift.
func ProbeDue(scores *learning.Scores, setup market.Setup, rules trade.ExitRules, now int64) bool {
	return scores.Verdict(setup) == learning.FailedSetup && Minute(now)-Minute(scores.ScoredAt) >= HoldingTime(rules)
}

// TightExits warns of each exit rule that lies within the cost of a round trip, which is a fraction.
func TightExits(rules trade.ExitRules, cost float64) (warnings []string) {
	for _, rule := range []struct {
		key string
		pct float64
	}{{"stop_loss_pct", rules.StopLossPct}, {"take_profit_pct", rules.TakeProfitPct},
		{"trailing_stop_pct", rules.TrailingStopPct}} {
		if rule.pct > 0 && rule.pct <= 100*cost {
			warnings = append(warnings,
				fmt.Sprintf("trading.%s is %s%%, which is inside the %.2f%% that a round trip costs. "+
					"It is a percentage: for %s%%, write %[4]s.",
					rule.key, plain.Number(rule.pct), 100*cost, plain.Number(min(100*rule.pct, 50))))
		}
	}
	return warnings
}
