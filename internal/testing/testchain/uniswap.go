package testchain

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"zqagent/contracts"
	"zqagent/contracts/dev/world"
	"zqagent/internal/testing/testenv"
)

// Fee is the V3 tier that tokens are listed with. Each pair also has a pool at 3000.
const Fee = 500

// Uniswap is where Uniswap's own bytecode was deployed.
type Uniswap struct {
	V2Factory, V2Router                           common.Address
	V3Factory, SwapRouter, SwapRouter02, QuoterV2 common.Address
}

// Route returns the route of a kind, such as contracts.RouteV2.
func (u Uniswap) Route(kind uint8) world.Route {
	switch kind {
	case contracts.RouteV3SwapRouter:
		return world.Route{Kind: kind, Router: u.SwapRouter, Fee: Fee}
	case contracts.RouteV3SwapRouter02:
		return world.Route{Kind: kind, Router: u.SwapRouter02, Fee: Fee}
	default:
		return world.Route{Kind: kind, Router: u.V2Router}
	}
}

// The artifacts of Uniswap's that tests deploy.
const (
	V2FactoryArtifact    = "v2-core/build/UniswapV2Factory.json"
	V2RouterArtifact     = "v2-periphery/build/UniswapV2Router02.json"
	V3FactoryArtifact    = "v3-core/artifacts/contracts/UniswapV3Factory.sol/UniswapV3Factory.json"
	SwapRouterArtifact   = "v3-periphery/artifacts/contracts/SwapRouter.sol/SwapRouter.json"
	SwapRouter02Artifact = "swap-router-contracts/artifacts/contracts/SwapRouter02.sol/SwapRouter02.json"
	QuoterV2Artifact     = "v3-periphery/artifacts/contracts/lens/QuoterV2.sol/QuoterV2.json"
)

// Bytecode reads one of Uniswap's installed artifacts.
func Bytecode(t testing.TB, artifact string) string {
	raw, err := os.ReadFile(filepath.Join(modules(), "@uniswap", artifact))
	if errors.Is(err, fs.ErrNotExist) {
		testenv.Skip(t, `Uniswap's bytecode is not installed; run "npm ci" in contracts`)
	}
	require.NoError(t, err)
	var compiled struct{ Bytecode string }
	require.NoError(t, json.Unmarshal(raw, &compiled))
	return compiled.Bytecode
}

func (c *Chain) deployUniswap(b *world.Batch) {
	deploy := func(artifact string, arguments ...common.Address) common.Address {
		c.artifacts = append(c.artifacts, artifact)
		var words []byte
		for _, address := range arguments {
			words = append(words, common.LeftPadBytes(address[:], 32)...)
		}
		return b.Deploy(Bytecode(c.t, artifact), words)
	}
	u, weth, none := &c.Uniswap, c.world.Info.Token(world.WETH).Address, common.Address{}
	u.V2Factory = deploy(V2FactoryArtifact, none)
	u.V2Router = deploy(V2RouterArtifact, u.V2Factory, weth)
	u.V3Factory = deploy(V3FactoryArtifact)
	u.SwapRouter = deploy(SwapRouterArtifact, u.V3Factory, weth)
	u.SwapRouter02 = deploy(SwapRouter02Artifact, u.V2Factory, u.V3Factory, none, weth)
	u.QuoterV2 = deploy(QuoterV2Artifact, u.V3Factory, weth)

	tokens := c.world.Info.Tokens
	for i, a := range tokens {
		for _, other := range tokens[i+1:] {
			c.world.Pools = append(c.world.Pools,
				world.Pool{Factory: u.V2Factory, A: a, B: other},
				world.Pool{Factory: u.V3Factory, Fee: Fee, A: a, B: other},
				world.Pool{Factory: u.V3Factory, Fee: 3000, A: a, B: other})
		}
	}
}
