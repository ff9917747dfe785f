package strategy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/trade"
)

func TestAFilesOwnNamesHideThoseOfThePositionsPrices(t *testing.T) {
	r := runner(t, `
params: {first_buy: 1, take: 2, portfolio_weight: 3}
values: {peak: 'max(peak[1] ?? 0, close)', last_buy: 4, rank: 5, add_at: 6}
enter: true
size: first_buy + take + portfolio_weight + last_buy + rank + add_at + peak`, 100, 50)
	size, err := r.Size(&Account{})
	require.NoError(t, err)
	assert.Equal(t, 121.0, size)
	assert.Equal(t, Keys{Size: true}, r.Program().Keys())
}

func TestKeysThatCannotWorkTogetherAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"enter: true\nadd_at: entry * 0.9":       "add_at needs max_buys",
		"weight: 1\nadd_at: entry * 0.9":         "add_at cannot stand beside weight",
		"portfolio_weight: 1\nenter: true":       "enter cannot stand beside portfolio_weight",
		"portfolio_weight: 1\nweight: 1":         "keep one of them",
		"portfolio_weight: 50":                   "50 is not a share",
		"enter: true\ntake: close > 1":           "where a number is needed",
		"enter: rank(profit_pct) == 1":           "depends on the account or the position",
		"enter: peak[1] > 1":                     "have no history",
		"enter: true\nvalues: {x: rank(x)}":      "depends on itself",
		"enter: true\nminimal_roi: entry * 1.04": "did you mean take?",
	} {
		_, err := Parse("test.yaml", text, nil)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestMovingLevelsFollowTheAccountAndAddNothingWhenUnsure(t *testing.T) {
	held := Account{Holding: true, Entry: 95, FirstBuy: 100, LastBuy: 90, Peak: 110, Buys: 2, Quantity: 1}
	justBought, full := held, held
	justBought.JustBought, full.Buys = true, 3
	for _, test := range []struct {
		rules     string
		account   Account
		take, add float64
	}{
		{"take: peak - 1\nadd_at: first_buy - 20", justBought, 109, 80},
		{"take: peak - 1\nadd_at: first_buy - 20", full, 109, 0},
		{"add_at: last_buy", justBought, 0, 0},
		{"add_at: last_buy", held, 0, 90},
		{"take: entry - 100\nadd_at: 80", held, 0, 80},
		{"take: sma(close, 5)\nadd_at: 80", held, 123, 0},
		{"exit: close[5] > 1\nadd_at: 80", held, 0, 0},
		{"add_at: close[5]", held, 0, 0},
	} {
		r := runner(t, "enter: true\nmax_buys: 3\n"+test.rules, 100)
		got := r.MovingLevels(&test.account, trade.MovingLevels{TakePrice: 123, AddPrice: 70})
		assert.Equal(t, trade.MovingLevels{TakePrice: test.take, AddPrice: test.add}, got, test.rules)
		assert.Equal(t, trade.Hold, r.Decide(&test.account).Action, "enter only opens a position")
	}
}

func TestABuyThatItsTakeWouldSellAtOnceIsRefused(t *testing.T) {
	flat := &Account{Equity: 1000, Cash: 1000, Stake: 100}
	_, err := runner(t, "enter: true\ntake: entry", 100).Buy(flat)
	require.ErrorContains(t, err, "take is 100, which is not above the price of 100")
	buy, err := runner(t, "enter: true\ntake: entry + 5\ntarget: 120", 100).Buy(flat)
	require.NoError(t, err)
	assert.Equal(t, 105.0, buy.Target)
}
