package testchain

import (
	"crypto/ecdsa"
	"maps"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/require"

	"zqagent/contracts/dev/world"
)

// Recording is a chain's signed transactions, block by block, and can be kept as
// JSON. Uniswap's bytecode is left out: the name of its artifact stands in for it.
type Recording struct {
	Info               world.Info // without its keys
	OwnerKey, AgentKey hexutil.Bytes
	Uniswap            Uniswap
	Artifacts          []string
	Pools              []world.Pool
	Prices             world.Prices

	Accounts types.GenesisAlloc
	Blocks   []Block // from the genesis on
}

// Block is one block of a Recording.
type Block struct {
	Hash         common.Hash
	Time         uint64
	Transactions []string `json:",omitempty"`
}

// Record returns all that has been mined. Of anvil's own calls it notes only
// those that Start makes.
func (c *Chain) Record() Recording {
	c.t.Helper()
	ctx := c.t.Context()
	r := Recording{
		Info: c.Info, OwnerKey: crypto.FromECDSA(c.OwnerKey), AgentKey: crypto.FromECDSA(c.AgentKey),
		Uniswap: c.Uniswap, Artifacts: c.artifacts, Pools: c.world.Pools, Prices: maps.Clone(c.prices),
	}
	r.Info.OwnerKey, r.Info.AgentKey = nil, nil
	var err error
	r.Accounts, err = c.world.Accounts()
	require.NoError(c.t, err)
	head, err := c.Client.BlockNumber(ctx)
	require.NoError(c.t, err)
	standIns := c.standIns()
	for number := range head + 1 {
		block, err := c.Client.BlockByNumber(ctx, new(big.Int).SetUint64(number))
		require.NoError(c.t, err)
		recorded := Block{Hash: block.Hash(), Time: block.Time()}
		for _, tx := range block.Transactions() {
			raw, err := tx.MarshalBinary()
			require.NoError(c.t, err)
			text := hexutil.Encode(raw)
			for name, code := range standIns {
				text = strings.ReplaceAll(text, code, name)
			}
			recorded.Transactions = append(recorded.Transactions, text)
		}
		r.Blocks = append(r.Blocks, recorded)
	}
	return r
}

// standIns returns Uniswap's bytecode by the text that replaces it in a recording.
func (c *Chain) standIns() map[string]string {
	codes := map[string]string{}
	for _, artifact := range c.artifacts {
		codes["{"+artifact+"}"] = strings.TrimPrefix(Bytecode(c.t, artifact), "0x")
	}
	return codes
}

// Replay starts a chain with the recorded blocks, to the very hash, and stops it
// when the test ends. Its clock goes on from the recording's. One more block
// follows them, which sets up the levers.
func Replay(t testing.TB, r Recording) *Chain {
	t.Helper()
	w, err := world.New(r.Info.Base.Symbol, r.Info.Timeframe)
	require.NoError(t, err)
	c := &Chain{Info: r.Info, Uniswap: r.Uniswap, t: t, world: w, prices: maps.Clone(r.Prices), artifacts: r.Artifacts}
	key := func(raw []byte) *ecdsa.PrivateKey {
		key, err := crypto.ToECDSA(raw)
		require.NoError(t, err)
		return key
	}
	c.OwnerKey, c.AgentKey = key(r.OwnerKey), key(r.AgentKey)
	c.startAnvil(c.ChainID, "--timestamp", strconv.FormatUint(r.Blocks[0].Time, 10))
	c.setAccounts(r.Accounts)
	c.AutoMine(false)
	standIns := c.standIns()
	for i, block := range r.Blocks[1:] {
		for _, text := range block.Transactions {
			for name, code := range standIns {
				text = strings.ReplaceAll(text, name, code)
			}
			c.Call(nil, "eth_sendRawTransaction", text)
		}
		c.Call(nil, "evm_setNextBlockTimestamp", hexutil.Uint64(block.Time))
		c.Mine()
		head, err := c.Client.HeaderByNumber(t.Context(), nil)
		require.NoError(t, err)
		require.Equal(t, block.Hash, head.Hash(),
			"block %d is not the recorded one; if anvil, its flags or Uniswap's packages have changed, "+
				"record it again", i+1)
	}
	c.AutoMine(true)

	// Anyone may move the feeds and pools, so a new world's operator takes them over.
	accounts, err := w.Accounts()
	require.NoError(t, err)
	c.setAccounts(accounts)
	require.NoError(t, w.Begin(world.Chain{ID: c.ChainID, Client: c.Client, Seal: c.seal}).Seal(0))
	w.Info, w.Pools = c.Info, r.Pools
	return c
}
