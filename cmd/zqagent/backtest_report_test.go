package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHoldingDoesNotGainFromARiseDuringTheWarmUp(t *testing.T) {
	u := backtestUser{T: t}
	args := []string{"--candles=WETH=" + oddFile(t, "warmup-holding.csv"), "--strategy", oddFile(t, "warmup-holding.yaml")}
	report := u.report(args...)
	assert.Zero(t, report.BuyAndHoldPct)
	assert.Zero(t, report.BesideHolding.WholeWallet.ReturnPct)
	assert.Equal(t, "2024-07", report.BesideHolding.Months[0].Name)
	assert.Contains(t, u.succeeds(append([]string{"backtest"}, args...)...), "165 candles of 1d, from 2024-07-19 00:00")
}
