package agent

import (
	"time"

	"zqagent/market"
)

const (
	// monthDays is the shortest of the usual sessions.
	monthDays = 30
	// A strategy that may hold for ever gets a session of so many candles, up to so many days.
	openEndedCandles = 90
	openEndedDaysMax = 180
	sessionDaysMax   = 3650
)

// UsualSessionDays is how long a session lasts by default, if the loss budget covers that. It
// leaves about a month beyond the time that a position may be held.
func (s *Settings) UsualSessionDays() int {
	days := max(monthDays, monthDays-1+int(time.Duration(s.ClosingTime())*time.Second/market.Day))
	if s.Strategy != nil && s.Exits.MaxHold == 0 {
		days = max(days, min(int(openEndedCandles*s.Timeframe/market.Day), openEndedDaysMax))
	}
	return min(days, sessionDaysMax)
}
