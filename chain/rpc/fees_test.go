package rpc

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"zqagent/trade"
)

var wei = trade.Ether.Int

func offer(tip, limit int64) Fees { return Fees{Tip: wei(tip), Cap: wei(limit)} }

// numbers are the tip, the cap and the least cap, in wei.
func numbers(f Fees) [3]int64 {
	return [3]int64{f.Tip.Units().Int64(), f.Cap.Units().Int64(), f.CapMin.Units().Int64()}
}

func TestEachCeilingLeavesRoomForTheNextToReplaceIt(t *testing.T) {
	buy, sell, exitMax := &trade.Order{Action: trade.Buy}, &trade.Order{Action: trade.Sell}, wei(1000)
	for maxFee, want := range map[int64]int64{799: 799, 800: 800, 801: 800} {
		require.Equal(t, wei(want).String(), FeeCeiling(buy, wei(maxFee), exitMax).String())
	}
	cancelMax := FeeCeiling(nil, wei(1), exitMax)
	require.Equal(t, wei(900).String(), cancelMax.String())
	require.Equal(t, exitMax, FeeCeiling(sell, wei(1), exitMax))

	_, room := ReplacementFees(Fees{}, cancelMax, offer(800, 800))
	require.True(t, room, "a cancel replaces the dearest buy")
	_, room = ReplacementFees(Fees{}, exitMax, offer(900, 900))
	require.True(t, room, "a sale replaces the dearest cancel")
}

func TestGoingFeesAllowTheBaseFeeToDoubleUpToTheCeiling(t *testing.T) {
	for _, test := range []struct {
		tip, ceiling int64
		want         [3]int64
	}{
		{0, 1000, [3]int64{1, 201, 101}}, {1, 1000, [3]int64{1, 201, 101}}, {2, 1000, [3]int64{2, 202, 102}},
		{10, 211, [3]int64{10, 210, 110}}, {10, 210, [3]int64{10, 210, 110}}, {10, 209, [3]int64{10, 209, 110}},
		{10, 10, [3]int64{10, 10, 110}}, {10, 9, [3]int64{9, 9, 110}},
	} {
		require.Equal(t, test.want, numbers(GoingFees(wei(100), wei(test.tip), wei(test.ceiling))), "%+v", test)
	}
}

func TestAReplacementOutbidsTheBestOfEachFeeOrFollowsTheMarket(t *testing.T) {
	earlier := []Fees{offer(100, 400), offer(40, 1000)}
	fees, room := ReplacementFees(offer(124, 1249), wei(9999), earlier...)
	require.True(t, room)
	require.Equal(t, [3]int64{125, 1250, 1100}, numbers(fees))
	fees, _ = ReplacementFees(Fees{Tip: wei(126), Cap: wei(1251), CapMin: wei(1101)}, wei(9999), earlier...)
	require.Equal(t, [3]int64{126, 1251, 1101}, numbers(fees))
	fees, room = ReplacementFees(offer(7, 70), wei(70))
	require.True(t, room, "there is nothing to outbid")
	require.Equal(t, [3]int64{7, 70, 0}, numbers(fees))
}

func TestAReplacementNeedsRoomForATenthMoreRoundedUp(t *testing.T) {
	for earlier, least := range map[int64]int64{1000: 1100, 1001: 1102, 1: 2} {
		_, room := ReplacementFees(Fees{}, wei(least), offer(1, earlier))
		require.True(t, room, earlier)
		_, room = ReplacementFees(Fees{}, wei(least-1), offer(1, earlier))
		require.False(t, room, earlier)
	}
}

func TestAnOfferIsGenerousAtTenTipsAndTheBaseFee(t *testing.T) {
	going := offer(10, 500)
	require.True(t, GenerousFees(offer(100, 500), going, wei(100)))
	require.False(t, GenerousFees(offer(99, 500), going, wei(1)))
	require.False(t, GenerousFees(offer(100, 499), going, wei(100)))
	require.False(t, GenerousFees(offer(100, 500), going, wei(101)))
}

func TestEscalationEndsOnlyWhenBothFeesAreAtTheCeiling(t *testing.T) {
	fees, room := EscalatedFees(offer(3, 100), wei(201))
	require.True(t, room)
	require.Equal(t, [3]int64{30, 200, 0}, numbers(fees))
	fees, room = EscalatedFees(offer(99, 100), wei(100))
	require.True(t, room)
	require.Equal(t, [3]int64{100, 100, 0}, numbers(fees))
	_, room = EscalatedFees(offer(100, 100), wei(100))
	require.False(t, room)
}

func TestNoOfferPassesItsCeilingOrTipsOverItsCap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string) trade.Amount { return wei(rapid.Int64Range(0, 1e12).Draw(t, name)) }
		ceiling, last := draw("ceiling"), Fees{Tip: draw("last tip"), Cap: draw("last cap")}
		going := GoingFees(draw("base fee"), draw("tip"), ceiling)
		replacement, _ := ReplacementFees(going, ceiling, last)
		escalated, _ := EscalatedFees(last, ceiling)
		for _, fees := range []Fees{going, replacement, escalated} {
			require.LessOrEqual(t, fees.Cap.Cmp(ceiling), 0)
			require.LessOrEqual(t, fees.Tip.Cmp(fees.Cap), 0)
		}
	})
}
