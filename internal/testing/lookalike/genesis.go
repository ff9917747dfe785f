package lookalike

import (
	"cmp"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/rawdb"
	"github.com/ethereum/go-ethereum/core/state"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm/runtime"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/triedb"
	"github.com/stretchr/testify/require"

	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/contracts/dev"
	"zqagent/internal/lists"
	"zqagent/internal/testing/testchain"
	"zqagent/trade"
)

// feedAge is how far back the feeds' rounds go.
const feedAge = 60 * day

var (
	arbSys    = common.BytesToAddress([]byte{100})
	mover     = madeUp("mover")
	v2Factory = madeUp("V2 factory")
	v3Factory = madeUp("V3 factory")
)

// enableLowestTier is enableFeeAmount(100, 1), which Uniswap's governance has called on every
// network.
var enableLowestTier = pack("enableFeeAmount(uint24,int24)", big.NewInt(100), common.Big1)

// madeUp returns an address for something whose own no preset gives.
func madeUp(name string) common.Address {
	return common.BytesToAddress(crypto.Keccak256([]byte(name)))
}

func aggregatorOf(feed common.Address) common.Address { return madeUp("aggregator " + feed.Hex()) }

// builder runs an EVM of its own, since only there can a contract be put at any address.
type builder struct {
	t   testing.TB
	evm *runtime.Config
}

func (b builder) call(to common.Address, data []byte) []byte {
	out, _, err := runtime.Call(to, data, b.evm)
	require.NoError(b.t, err, "calling %s: %x", to, out)
	return out
}

// construct runs a constructor as the code of an address, and leaves there what it returns.
func (b builder) construct(at common.Address, bin string, arguments []byte) {
	b.evm.State.SetNonce(at, 1, tracing.NonceChangeUnspecified)
	b.evm.State.SetCode(at, append(common.FromHex(bin), arguments...), tracing.CodeChangeUnspecified)
	b.evm.State.SetCode(at, b.call(at, nil), tracing.CodeChangeUnspecified)
}

func (b builder) uniswap(at common.Address, artifact string, arguments ...common.Address) {
	words := lists.Map(arguments, func(a common.Address) []byte { return common.LeftPadBytes(a[:], rpc.WordBytes) })
	b.construct(at, testchain.Bytecode(b.t, artifact), slices.Concat(words...))
}

// genesis returns the network's accounts as of a time.
func (n *Network) genesis(now time.Time) types.GenesisAlloc {
	database := state.NewDatabase(triedb.NewDatabase(rawdb.NewMemoryDatabase(), &triedb.Config{Preimages: true}), nil)
	accounts, err := state.New(types.EmptyRootHash, database)
	require.NoError(n.t, err)
	b, preset := builder{n.t, &runtime.Config{State: accounts, Time: uint64(now.Unix())}}, n.Preset

	b.construct(rpc.Multicall, dev.MulticallMetaData.Bin, nil)
	b.construct(mover, dev.MoverMetaData.Bin, nil)
	for _, symbol := range n.symbols {
		n.buildToken(b, symbol)
	}
	weth, none := n.Address("WETH"), common.Address{}
	b.uniswap(v2Factory, testchain.V2FactoryArtifact, none)
	b.uniswap(preset.V2Router, testchain.V2RouterArtifact, v2Factory, weth)
	b.uniswap(v3Factory, testchain.V3FactoryArtifact)
	b.call(v3Factory, enableLowestTier)
	b.uniswap(preset.V3Router, testchain.SwapRouter02Artifact, v2Factory, v3Factory, none, weth)
	b.uniswap(preset.V3Quoter, testchain.QuoterV2Artifact, v3Factory, weth)
	for _, pool := range n.traits.pools {
		b.call(mover, n.poolCall(pool))
	}
	systems := map[string]common.Address{configs.RollupOptimism: rpc.GasOracle, configs.RollupArbitrum: arbSys}
	if system, isRollup := systems[preset.Rollup]; isRollup {
		b.construct(system, RollupSystemMetaData.Bin, nil)
		b.construct(preset.SequencerFeed, dev.FeedMetaData.Bin, dev.NewFeed().PackConstructor(0))
		b.call(preset.SequencerFeed,
			dev.NewFeed().PackPush([]*big.Int{new(big.Int)}, []uint64{uint64(now.Add(-feedAge).Unix())}))
	}
	b.call(n.Address("USDC"), dev.NewToken().PackMint(n.Owner, big.NewInt(10_000e6)))

	root, err := accounts.Commit(params.Rules{IsEIP158: true}, 0)
	require.NoError(n.t, err)
	accounts, err = state.New(root, database)
	require.NoError(n.t, err)
	alloc := types.GenesisAlloc{
		params.DeterministicFactoryAddress: {Balance: new(big.Int), Nonce: 1, Code: params.DeterministicFactoryCode},
	}
	for address, account := range accounts.RawDump(nil).Accounts {
		storage := map[common.Hash]common.Hash{}
		for slot, value := range account.Storage {
			storage[slot] = common.HexToHash(value)
		}
		alloc[common.HexToAddress(address)] = types.Account{
			Balance: new(big.Int), Nonce: account.Nonce, Code: account.Code, Storage: storage,
		}
	}
	for address, ether := range map[common.Address]string{
		n.Owner: "10", crypto.PubkeyToAddress(n.operator.PublicKey): "1000000", weth: "1000000",
	} {
		account := alloc[address]
		account.Balance = trade.Ether.MustParse(ether).Units()
		alloc[address] = account
	}
	return alloc
}

func (n *Network) buildToken(b builder, symbol string) {
	token := n.tokens[symbol]
	switch arguments := dev.NewToken().PackConstructor(symbol, token.Decimals); {
	case symbol == "WETH":
		b.construct(token.address, dev.WETHMetaData.Bin, nil)
	case token.Taxed:
		b.construct(token.address, dev.TaxTokenMetaData.Bin, arguments)
	default:
		b.construct(token.address, dev.TokenMetaData.Bin, arguments)
	}
	if b.evm.State.GetCodeSize(token.feed) > 0 {
		return // two tokens share it
	}
	seconds := func(d time.Duration) *big.Int { return big.NewInt(int64(d / time.Second)) }
	spacing := cmp.Or(n.traits.spacings[symbol], token.maxAge/3)
	b.construct(aggregatorOf(token.feed), SteadyFeedMetaData.Bin,
		NewSteadyFeed().PackConstructor(cmp.Or(token.FeedName, symbol+" / USD"), answer(token.USD),
			seconds(spacing), seconds(feedAge)))
	b.construct(token.feed, dev.FeedProxyMetaData.Bin, dev.NewFeedProxy().PackConstructor(aggregatorOf(token.feed)))
}

func answer(usd float64) *big.Int { return trade.Currency{Decimals: 8}.Approximate(usd).Units() }

// poolCall has the mover make a pool, or put it at the tokens' present prices.
func (n *Network) poolCall(p Pool) []byte {
	a, b := n.tokens[p.A], n.tokens[p.B]
	units := func(t *token) *big.Int {
		return trade.Currency{Decimals: t.Decimals}.Approximate(cmp.Or(p.DepthUSD, 1e7) / t.USD).Units()
	}
	if p.Tier == 0 {
		return dev.NewMover().PackSetV2(v2Factory, a.address, units(a), b.address, units(b))
	}
	return dev.NewMover().PackSetV3(v3Factory, big.NewInt(p.Tier), a.address, units(a), b.address, units(b))
}
