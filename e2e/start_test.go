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

// sellsFromItsStart requires a due stop to be sold by an agent, and by a guard, that starts
// after a trouble has set in. trouble returns the environment to start in.
func sellsFromItsStart(t *testing.T, trouble func(*testing.T, guarded) []string) {
	for _, command := range []string{"run", "guard"} {
		t.Run(command, func(t *testing.T) {
			g := newGuarded(t)
			g.once("BUY", nil)
			g.say("HOLD")
			env := trouble(t, g)
			g.chain.SetPrice("WETH", 1900)
			g.awaitSale(startProcess(t, env, command))
		})
	}
}

func TestAPrivateEndpointThatIsDownAtTheStartBlocksNoPublicExit(t *testing.T) {
	sellsFromItsStart(t, func(t *testing.T, g guarded) []string {
		private, down := flakyNode(t, g.chain.URL)
		down.Store(true)
		return g.with("ZQ_PRIVATE_RPC_URL="+private, "ZQ_PUBLIC_EXITS=true")
	})
}

func TestADelistedTokenBlocksNoOtherStopAtTheStart(t *testing.T) {
	sellsFromItsStart(t, func(_ *testing.T, g guarded) []string {
		g.set("ZQ_TRADING_TOKENS=WETH,WBTC")
		g.asOwner("token", "remove", "WBTC")
		return g.env
	})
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
