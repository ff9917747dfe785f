package trade

// LossCharge is what the second vault charges its loss budget for a swap: the most that it can have
// lost, if each feed was off by its deviation. given and got are dollars by the feeds, and the
// deviations are fractions.
func LossCharge(given, givenDeviation, got, gotDeviation float64) float64 {
	return max(0, given*(1+givenDeviation)-got*(1-gotDeviation))
}
