package e2e

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zqagent/trade"
)

// troubledStarts are the troubles that need an agent started in their own way. Each
// returns it at work.
var troubledStarts = map[string]func(e exposed) *process{
	"a closed pipe": func(e exposed) *process {
		// sed reads both streams up to that line, and then leaves.
		agent := startProgram(e.t, "bash", e.env, "-c", `exec "$0" run > >(sed '/"done":721/q') 2>&1`, binary)
		agent.await(`"done":721`)
		return agent
	},
	"dust of another position": func(e exposed) *process {
		e.set("ZQ_TRADING_TOKENS=WBTC,WETH")
		e.once("BUY", nil)
		require.Len(e.t, e.view().Positions, 2)
		agent := e.run()
		agent.await(`"done":721`)
		wbtc := trade.Currency{Symbol: "WBTC", Decimals: 8}
		e.asOwner("withdraw", wbtc.Units(e.chain.Balance("WBTC", e.chain.Vault)).Sub(wbtc.Int(1)).Decimal(), "WBTC")
		e.chain.SetPrice("WBTC", 0.9*e.chain.Price("WBTC"))
		return agent
	},
	"a removed token": func(e exposed) *process {
		e.set("ZQ_TRADING_TOKENS=WBTC")
		agent := e.run()
		agent.await(`"done":721`)
		return agent
	},
}

// BenchmarkStopToBroadcast times a stop from the block in which it falls due to
// its broadcast, at an interval of one second.
func BenchmarkStopToBroadcast(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(exitTroubles)) {
		b.Run(name, func(b *testing.B) {
			timeStop(b, func(e exposed) (*process, func()) {
				agent := e.run()
				agent.await(`"done":721`)
				return agent, exitTroubles[name](e, agent)
			})
		})
	}
	for _, name := range slices.Sorted(maps.Keys(troubledStarts)) {
		b.Run(name, func(b *testing.B) {
			timeStop(b, func(e exposed) (*process, func()) { return troubledStarts[name](e), func() {} })
		})
	}
}

func timeStop(b *testing.B, begin func(exposed) (agent *process, end func())) {
	var slowest time.Duration
	for b.Loop() {
		e := newExposed(b, "ZQ_INTERVAL=1s", "ZQ_LEASE_TTL=10s")
		agent, end := begin(e)
		due := time.Now()
		e.chain.SetPrice("WETH", 1900)
		e.awaitSale(agent)
		e.node.change(func() { slowest = max(slowest, e.node.sentAt.Sub(due)) })
		end()
		agent.kill()
	}
	b.ReportMetric(slowest.Seconds(), "s-slowest")
	b.ReportMetric(0, "ns/op")
}
