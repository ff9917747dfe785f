package e2e

import (
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testchain"
)

// BenchmarkIdleRedisLoad counts the commands of a live agent with the default interval and lease,
// as the server does: with those inside scripts. It takes three minutes.
func BenchmarkIdleRedisLoad(b *testing.B) {
	const span = 3 * time.Minute
	r := newRig(b, testchain.Options{})
	r.once("HOLD", nil)
	startProcess(b, r.with("ZQ_INTERVAL=60s", "ZQ_LEASE_TTL=10s"), "run").await("trading through the vault")
	time.Sleep(5 * time.Second)
	require.NoError(b, r.redis.ConfigResetStat(b.Context()).Err())
	time.Sleep(span)
	stats, commands := r.redis.Info(b.Context(), "commandstats").Val(), -1 // less the reset
	for _, found := range regexp.MustCompile(`:calls=(\d+)`).FindAllStringSubmatch(stats, -1) {
		calls, _ := strconv.Atoi(found[1])
		commands += calls
	}
	b.Log(regexp.MustCompile(`\w+:calls=\d+`).FindAllString(stats, -1))
	b.ReportMetric(float64(commands)/span.Seconds(), "commands/s")
	require.LessOrEqual(b, float64(commands)/span.Seconds(), 0.6)
}
