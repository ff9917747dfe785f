package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/internal/testchain"
)

func TestAPrivateEndpointThatIsDownAtTheStartBlocksNoPublicExit(t *testing.T) {
	for _, command := range []string{"run", "guard"} {
		t.Run(command, func(t *testing.T) {
			g := newGuarded(t)
			g.once("BUY", nil)
			g.say("HOLD")
			private, down := flakyNode(t, g.chain.URL)
			down.Store(true)
			g.chain.SetPrice("WETH", 1900)
			p := startProcess(t, g.with("ZQ_PRIVATE_RPC_URL="+private, "ZQ_PUBLIC_EXITS=true"), command)
			g.awaitSale(p)
		})
	}
}

func TestADelistedTokenBlocksNoOtherStopAtTheStart(t *testing.T) {
	for _, command := range []string{"run", "guard"} {
		t.Run(command, func(t *testing.T) {
			g := newGuarded(t)
			g.once("BUY", nil)
			g.say("HOLD")
			g.set("ZQ_TRADING_TOKENS=WETH,WBTC")
			g.asOwner("token", "remove", "WBTC")
			g.chain.SetPrice("WETH", 1900)
			p := startProcess(t, g.env, command)
			g.awaitSale(p)
		})
	}
}

func TestAHeldTokenThatIsDelistedIsSaidToHaveNoStop(t *testing.T) {
	e := newExposed(t)
	e.asOwner("token", "remove", "WETH")
	agent := startProcess(t, e.env, "run", "--once")
	require.NotZero(t, agent.wait())
	require.Contains(t, agent.String(), "the position in WETH has no stop-loss")
	require.Contains(t, agent.String(), "the vault does not list")
}

func TestWithNothingToSellADelistedTokenStopsTheStart(t *testing.T) {
	r := newRig(t, testchain.Options{})
	r.set("ZQ_TRADING_TOKENS=WETH,WBTC")
	exposed{rig: r}.asOwner("token", "remove", "WBTC")
	agent := startProcess(t, r.env, "run")
	require.Equal(t, 2, agent.wait())
	require.Contains(t, agent.String(), "the vault does not list WBTC")
}
