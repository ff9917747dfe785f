package main

import (
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"zqagent/contracts"
	"zqagent/contracts/dev/world"
	"zqagent/internal/testing/testchain"
	"zqagent/internal/testing/testenv"
)

func TestFeedUpdatesOnlyOnDeviationAndHeartbeat(t *testing.T) {
	prices := []float64{100, 99.5, 98, 97.5, 97.4, 97.3, 97.2, 97.1}
	require.Equal(t, []float64{100, 100, 98, 98, 98, 98, 97.2, 97.2}, feed{deviation: 0.01, heartbeat: 4}.answers(prices))
	require.Equal(t, []float64{100, 100, 100, 100, 98, 98, 98, 98}, feed{deviation: 0.01, heartbeat: 4, latency: 2}.answers(prices))
}

func TestAStopWaitsForTheFeed(t *testing.T) {
	step := func(at int) []float64 {
		return append(slices.Repeat([]float64{100}, at), slices.Repeat([]float64{90}, 2*daySeconds-at)...)
	}
	// Only the position opened at 0 saw 100. It is due at 60 and sold at 180.
	require.Equal(t, outcome{stops: 1, delayed: 1, totalSeconds: 120, longestSeconds: 120}, replay(step(5), step(130), 300))
}

func TestTheModelsFloorIsTheVaults(t *testing.T) {
	c := testchain.Start(t, testchain.Options{})
	weth := c.Token("WETH")
	c.Do(func(b *world.Batch) { b.Transfer(weth, c.Vault, weth.Units(0.05)) })
	c.SetFeed("USDC", 1-baseFeedError, 0)
	sale := contracts.NewVault().PackSwap(weth.Address, false, weth.Units(0.05), common.Big0, big.NewInt(c.Now()+60), [32]byte{1}, [32]byte{}, 0)
	for price, want := range map[float64]bool{1951.6: false, 1951.8: true} {
		c.MovePool("WETH", price)
		_, err := c.Client.CallContract(t.Context(), ethereum.CallMsg{From: c.Agent, To: &c.Vault, Data: sale}, nil)
		require.Equal(t, want, err == nil, "the vault at %v", price)
		require.Equal(t, want, allowed(price, 2000, contracts.DefaultToleranceBps), "the model at %v", price)
	}
}

func TestTheDefaultIsTheTightestThatDelaysUnderOneStopInTwenty(t *testing.T) {
	prices, err := load(testenv.Shared(t, "data/clean/eth-usd-1m.csv"))
	require.NoError(t, err)
	tightest := slices.IndexFunc(tolerances, func(bps int) bool {
		return !slices.ContainsFunc(feeds, func(f feed) bool {
			return f.latency <= 15 && replay(prices, f.answers(prices), bps).delayedShare() >= 0.05
		})
	})
	require.Equal(t, contracts.DefaultToleranceBps, tolerances[tightest])
}
