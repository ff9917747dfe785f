package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"zqagent/internal/testing/testchain"
)

// backedUp returns a vault with 1 WETH of the owner's and a position of the agent's, which has a
// home folder.
func backedUp(t *testing.T) exposed {
	t.Parallel()
	r := newRig(t, testchain.Options{})
	e := exposed{r, newPickyNode(t, r.chain.URL)}
	e.set("HOME=" + t.TempDir())
	e.deposit(1)
	e.once("BUY", nil)
	e.say("HOLD")
	return e
}

// restartRedisEmpty restarts Redis as one without persistence would.
func (r *rig) restartRedisEmpty() {
	r.server.Kill()
	require.NoError(r.t, os.RemoveAll(filepath.Join(r.server.Dir, "appendonlydir")))
	r.server.Start()
}

func (r *rig) buyingStopped() bool {
	return r.redis.HExists(r.t.Context(), "{"+r.key()+"}:control", "stopped").Val()
}

func TestAnAgentStartsWithoutRedisAndItsStopsHold(t *testing.T) {
	for name, trouble := range map[string]func(exposed) (end func()){
		"down":               func(e exposed) func() { e.server.Kill(); return e.server.Start },
		"down, and then new": func(e exposed) func() { e.server.Kill(); return e.restartRedisEmpty },
		"hung": func(e exposed) func() {
			e.server.Signal(syscall.SIGSTOP)
			return func() { e.server.Signal(syscall.SIGCONT) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := backedUp(t)
			end := trouble(e)
			agent := e.run()
			agent.await("buying nothing until the store is back")
			require.Greater(t, e.weth(), 1.0)
			e.chain.SetPrice("WETH", 1900)
			e.awaitSale(agent)
			end()
			agent.until("the sale in the books", func() bool { e.chain.Mine(); return e.view().TotalTrades == 1 })
			require.Equal(t, 2, e.audit())
		})
	}
}

func TestAnOldBackupNeverSellsTheOwnersTokens(t *testing.T) {
	e := backedUp(t)
	e.asOwner("sell", "0.05", "WETH")
	e.deposit(1)
	held := e.weth()
	e.server.Kill()
	e.chain.SetPrice("WETH", 1900)
	e.node.refuseMethods("eth_getLogs", "eth_getBlockReceipts")
	require.Equal(t, 1, startProcess(t, e.with("RPC_URL="+e.node.url), "run", "--once").wait())
	require.Equal(t, held, e.weth())
}

func TestStopentryOutlivesARestartOfBothTheAgentAndRedis(t *testing.T) {
	for name, stop := range map[string]func(exposed){
		"given while the agent is down": func(e exposed) { succeed(e.t, e.env, "stopentry") },
		"given from another machine": func(e exposed) {
			agent := startProcess(e.t, e.with("ZQ_INTERVAL=1d"), "run")
			agent.await("trading through the vault")
			succeed(e.t, e.with("HOME="+e.t.TempDir()), "stopentry")
			succeed(e.t, e.env, "reload") // its answer shows that the agent has heard
			agent.kill()
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := backedUp(t)
			e.once("SELL", nil)
			stop(e)
			e.restartRedisEmpty()
			e.once("BUY", nil)
			require.True(t, e.buyingStopped())
			require.Equal(t, 2, e.audit())

			// Redis wins: a start that this machine never heard of ends the stop, and for good.
			succeed(t, e.with("HOME="+t.TempDir()), "start")
			e.once("HOLD", nil)
			require.False(t, e.buyingStopped())
			e.restartRedisEmpty()
			e.once("BUY", nil)
			require.Equal(t, 3, e.audit())
		})
	}
}

func TestAPeakOutlivesARestartOfBothTheAgentAndRedis(t *testing.T) {
	e := backedUp(t)
	e.set("ZQ_TRADING_TRAILING_STOP_PCT=5", "ZQ_TRADING_TAKE_PROFIT_PCT=50")
	peak := func() float64 {
		positions := e.redis.HGet(t.Context(), "{"+e.key()+"}:state", "positions").Val()
		found := regexp.MustCompile(`"peak\w*":([\d.]+)`).FindStringSubmatch(gjson.Get(positions, "WETH").Raw)
		require.NotNil(t, found, positions)
		price, _ := strconv.ParseFloat(found[1], 64)
		return price
	}
	e.once("HOLD", map[string]float64{"WETH": 2200})
	e.once("HOLD", map[string]float64{"WETH": 2150})
	e.restartRedisEmpty()
	e.once("HOLD", nil)
	require.InDelta(t, 2200, peak(), 0.01)
}

func TestAFolderThatCannotBeWrittenOnlyWarns(t *testing.T) {
	t.Parallel()
	r, file := newRig(t, testchain.Options{}), filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	r.say("BUY")
	agent := startProcess(t, r.with("ZQ_STATE_DIR="+file), "run", "--once")
	require.Equal(t, 0, agent.wait(), "%s", agent)
	require.Contains(t, agent.stderr.String(), "set state_dir")
	require.Equal(t, 1, r.audit())
}
