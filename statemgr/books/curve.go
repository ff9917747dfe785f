package books

const secondsPerDay = 24 * 60 * 60

// Curve compounds each closed round trip's profit as a share of the equity of
// its moment, so deposits and withdrawals do not move it. Its values are the
// growth since the start: 0.1 is 10% up.
type Curve struct {
	Growth float64 `json:"growth"`
	Peak   float64 `json:"peak"`
	// Day is the start of the UTC day of the last close, and DayStart the
	// growth as that day began.
	Day      int64   `json:"day"`
	DayStart float64 `json:"day_start"`
}

// growthMin keeps a total loss from leaving nothing to measure against.
const growthMin = -0.999999

// Add takes a profit, and the equity that it left.
func (c *Curve) Add(at int64, profit, equityAfter float64) {
	if day := at - at%secondsPerDay; day > c.Day {
		c.Day, c.DayStart = day, c.Growth
	}
	if before := equityAfter - profit; before > 0 {
		c.Growth = max(growthMin, float64((1+c.Growth)*(equityAfter/before))-1)
		c.Peak = max(c.Peak, c.Growth)
	}
}

// DrawdownPct is how far the curve is below its peak.
func (c *Curve) DrawdownPct() float64 { return 100 * (1 - (1+c.Growth)/(1+c.Peak)) }

// DayLossPct is how far the curve fell on the day of the last close.
func (c *Curve) DayLossPct() float64 { return 100 * (1 - (1+c.Growth)/(1+c.DayStart)) }

// DayEnd is when that day ends.
func (c *Curve) DayEnd() int64 { return c.Day + secondsPerDay }
