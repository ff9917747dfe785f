package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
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

func TestAGuardWhosePrivateEndpointServesAnotherChainDoesNotStart(t *testing.T) {
	g := newGuarded(t)
	g.once("BUY", nil)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct{ ID json.RawMessage }
		_ = json.NewDecoder(r.Body).Decode(&call)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":"0x1"}`, call.ID)
	}))
	t.Cleanup(other.Close)
	p := startProcess(t, g.with("ZQ_PRIVATE_RPC_URL="+other.URL, "ZQ_PUBLIC_EXITS=false"), "guard", "--once", "--json")
	require.Equal(t, 2, p.wait())
	require.Contains(t, p.String(), "private_rpc_url serves chain 1")
}
