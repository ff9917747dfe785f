package lookalike

import (
	"math/big"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/stretchr/testify/require"

	"zqagent/chain/rpc"
	"zqagent/contracts/dev"
)

// These levers play a bad day block by block. They need anvil.

// Moment is the market in one block. Its maps have dollar prices by symbol.
type Moment struct {
	Pools, Feeds map[string]float64
	BaseFeeGwei  int64
}

// Play mines one block, in which the market moves before any transaction that waits.
// From its first call on, requests and transactions make no blocks.
func (n *Network) Play(m Moment) {
	n.t.Helper()
	n.played.Store(true)
	var calls []dev.MulticallCall
	for symbol, usd := range m.Pools {
		n.tokens[symbol].USD = usd
	}
	for symbol, usd := range m.Pools {
		calls = append(calls, n.poolCalls(symbol, usd)...)
	}
	for symbol, usd := range m.Feeds {
		calls = append(calls, n.feedCall(symbol, usd))
	}
	n.traits.baseFee = m.BaseFeeGwei * params.GWei
	n.mineFirst(crypto.PubkeyToAddress(n.operator.PublicKey), rpc.Multicall, dev.NewMulticall().PackAggregate3(calls))
}

// Thin takes liquidity out of a V3 pool, until a share of it is left.
func (n *Network) Thin(p Pool, left float64) {
	n.t.Helper()
	ask := func(to common.Address, data []byte) *big.Int {
		out, err := n.Client.CallContract(n.t.Context(), ethereum.CallMsg{To: &to, Data: data}, nil)
		require.NoError(n.t, err)
		return new(big.Int).SetBytes(out)
	}
	pool := common.BigToAddress(ask(v3Factory, pack("getPool(address,address,uint24)",
		n.Address(p.A).Big(), n.Address(p.B).Big(), big.NewInt(p.Tier))))
	const tickMax = 887_272
	edge := tickMax - tickMax%ask(pool, pack("tickSpacing()")).Int64()
	taken := new(big.Float).SetInt(ask(pool, pack("liquidity()")))
	liquidity, _ := taken.Mul(taken, big.NewFloat(1-left)).Int(nil)
	n.mineFirst(mover, pool, pack("burn(int24,int24,uint128)", big.NewInt(-edge), big.NewInt(edge), liquidity))
}

// pack encodes a call whose arguments are single words.
func pack(signature string, words ...*big.Int) []byte {
	data := crypto.Keccak256([]byte(signature))[:4]
	for _, word := range words {
		twosComplement := new(big.Int).Mod(word, new(big.Int).Lsh(common.Big1, 256))
		data = append(data, common.BigToHash(twosComplement).Bytes()...)
	}
	return data
}

// SetEther gives an account a balance of whole ether.
func (n *Network) SetEther(account common.Address, ether int64) {
	wei := new(big.Int).Mul(big.NewInt(ether), big.NewInt(params.Ether))
	require.NoError(n.t, n.Client.Client().Call(nil, "anvil_setBalance", account, (*hexutil.Big)(wei)))
}

// mineFirst mines a block that opens with a call from any address, which outbids all that waits.
func (n *Network) mineFirst(from, to common.Address, data []byte) {
	n.t.Helper()
	n.SetEther(from, 1_000_000)
	node := n.Client.Client()
	require.NoError(n.t, node.Call(nil, "anvil_impersonateAccount", from))
	var hash common.Hash
	require.NoError(n.t, node.Call(&hash, "eth_sendTransaction", map[string]any{
		"from": from, "to": to, "data": hexutil.Bytes(data), "gas": hexutil.Uint64(10_000_000),
		"gasPrice": hexutil.Uint64(1_000_000 * params.GWei),
	}))
	n.mine(0)
	var receipt struct{ Status, TransactionIndex hexutil.Uint64 }
	require.NoError(n.t, node.Call(&receipt, "eth_getTransactionReceipt", hash))
	require.Equal(n.t, []hexutil.Uint64{1, 0}, []hexutil.Uint64{receipt.Status, receipt.TransactionIndex})
}
