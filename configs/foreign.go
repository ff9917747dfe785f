package configs

import "strings"

// foreignNames are what other trading programs call our settings, each before any that it ends in.
var foreignNames = [][2]string{
	{"trailing_stop_loss", "trailing_stop_pct"}, {"trailing_stoploss", "trailing_stop_pct"},
	{"trailing_stop_positive", "trailing_stop_pct"},
	{"trailing_stop", "trailing_stop_pct"}, {"stoploss", "stop_loss_pct"}, {"stop_loss", "stop_loss_pct"},
	{"minimal_roi", "take_profit_pct"}, {"takeprofit", "take_profit_pct"}, {"take_profit", "take_profit_pct"},
	{"stake_currency", "base"}, {"pair_whitelist", "tokens"}, {"ticker_interval", "timeframe"},
}

// foreignHint points from such a name, as a key or a variable, to ours. It is empty for any other.
func foreignHint(name string) string {
	for _, names := range foreignNames {
		if !strings.HasSuffix("_"+strings.ToLower(strings.ReplaceAll(name, ".", "_")), "_"+names[0]) {
			continue
		}
		ours := "trading." + names[1]
		if strings.HasPrefix(name, "ZQ_") {
			ours = "ZQ_TRADING_" + strings.ToUpper(names[1])
		}
		if strings.HasSuffix(names[1], "_pct") {
			return "; did you mean " + ours + "? It is a percentage, so 10% is 10"
		}
		return "; did you mean " + ours + "?"
	}
	return ""
}
