package risk

import (
	"fmt"

	"zqagent/internal/plain"
	"zqagent/trade"
)

// TightExits warns of each exit rule that lies within the cost of a round trip, which is a fraction.
func TightExits(rules trade.ExitRules, cost float64) (warnings []string) {
	for _, rule := range []struct {
		key string
		pct float64
	}{{"stop_loss_pct", rules.StopLossPct}, {"take_profit_pct", rules.TakeProfitPct}, {"trailing_stop_pct", rules.TrailingStopPct}} {
		if rule.pct > 0 && rule.pct <= 100*cost {
			warnings = append(warnings, fmt.Sprintf("trading.%s is %s%%, which is inside the %.2f%% that a round trip costs. It is a percentage: for %s%%, write %[4]s.",
				rule.key, plain.Number(rule.pct), 100*cost, plain.Number(min(100*rule.pct, 50))))
		}
	}
	return warnings
}
