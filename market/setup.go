package market

// Setup is one of 27 kinds of market: a trend, a momentum and a volatility,
// each at one of three levels. The number is stored, on chain too.
type Setup uint8

// Setups is how many there are.
const Setups = 27

// Where each factor's three levels split.
const (
	trendSplitHourly              = 0.01
	momentumLow, momentumHigh     = 40, 60
	volatilityLow, volatilityHigh = 0.85, 1.15
)

var levelNames = [3][3]string{
	{"downtrend", "sideways", "uptrend"},
	{"oversold", "neutral", "overbought"},
	{"calm", "normal", "volatile"},
}

// NewSetup combines three levels, each 0 (low), 1 or 2 (high).
func NewSetup(trend, momentum, volatility int) Setup {
	return Setup(trend*9 + momentum*3 + volatility)
}

func level(x, low, high float64) int {
	switch {
	case x < low:
		return 0
	case x > high:
		return 2
	}
	return 1
}

// Levels returns the levels of trend, momentum and volatility.
func (s Setup) Levels() [3]int { return [3]int{int(s) / 9 % 3, int(s) / 3 % 3, int(s) % 3} }

// Distance counts the factors in which two setups differ.
func (s Setup) Distance(other Setup) int {
	a, b, n := s.Levels(), other.Levels(), 0
	for i := range a {
		if a[i] != b[i] {
			n++
		}
	}
	return n
}

// String names the setup, as in "uptrend, overbought, calm".
func (s Setup) String() string {
	l := s.Levels()
	return levelNames[0][l[0]] + ", " + levelNames[1][l[1]] + ", " + levelNames[2][l[2]]
}

// Name names the setup for one token, as in "WETH: uptrend, overbought, calm".
func (s Setup) Name(symbol string) string { return symbol + ": " + s.String() }
