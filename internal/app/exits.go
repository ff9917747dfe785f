package app

import "zqagent/agent/risk"

// WarnOfTightExits logs each exit that lies within a round trip's fees and slippage, as
// the backtest settings assume them.
func (a *App) WarnOfTightExits() {
	costs := a.Config.Backtest
	for _, warning := range risk.TightExits(a.Config.Trading.ExitRules(), 2*(costs.FeePct+costs.SlippagePct)/100) {
		a.Log.Warn(warning)
	}
}
