package devnet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"net"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/eth/filters"
	"github.com/ethereum/go-ethereum/miner"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/p2p"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"
)

const (
	loopback = "127.0.0.1"
	// Empty blocks take the base fee to nothing, so the tip is what makes a
	// swap cost about a cent, as on a rollup.
	suggestedTipWei = 15_000_000
	firstBaseFeeWei = 1_000_000
	blockGasLimit   = 100_000_000
	// finalityBlocks is how far the finalized block trails the head.
	finalityBlocks = 32
)

// geth is a node put together as ethclient/simulated does it. That
// package cannot mine transactions and move time in one block, and between its
// two a reader would see a closed candle without its prices.
type geth struct {
	stack *node.Node
	eth   *eth.Ethereum
}

// startGeth keeps the chain in dir, or in memory if that is empty.
func startGeth(accounts types.GenesisAlloc, genesisTime int64, port int, dir string) (*geth, error) {
	// A node that fails to listen cannot be stopped cleanly, so try the port first.
	if port > 0 {
		listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		if err != nil {
			return nil, fmt.Errorf("%w; choose another port", err)
		}
		_ = listener.Close()
	}
	stack, err := node.New(nodeConfig(port, dir))
	if err != nil {
		return nil, err
	}
	backend, err := eth.New(stack, ethConfig(accounts, genesisTime))
	if err != nil {
		return nil, errors.Join(err, stack.Close())
	}
	logs := filters.NewFilterAPI(filters.NewFilterSystem(backend.APIBackend, filters.Config{}))
	stack.RegisterAPIs([]rpc.API{{Namespace: "eth", Service: logs}})
	if err := stack.Start(); err != nil {
		return nil, fmt.Errorf("start the devnet's node: %w", err)
	}
	g := &geth{stack: stack, eth: backend}
	backend.SetSynced()
	if err := backend.Miner().SetGasTip(common.Big1); err != nil {
		return nil, errors.Join(err, stack.Close())
	}
	return g, nil
}

func nodeConfig(port int, dir string) *node.Config {
	config := node.DefaultConfig
	config.DataDir = dir
	config.P2P = p2p.Config{NoDiscovery: true, NoDial: true}
	if port != 0 {
		config.HTTPHost, config.HTTPPort = loopback, max(port, 0)
		config.HTTPModules = []string{"eth", "net", "web3"}
	}
	return &config
}

func ethConfig(accounts types.GenesisAlloc, genesisTime int64) *ethconfig.Config {
	alloc := core.SystemContractAllocs()
	maps.Copy(alloc, accounts)
	// Osaka's rules: geth's development chain goes on to a fork that reprices storage.
	rules := *params.AllDevChainProtocolChanges
	rules.BogotaTime = nil
	config := ethconfig.Defaults
	config.Genesis = &core.Genesis{
		Config: &rules, Alloc: alloc, Timestamp: uint64(genesisTime),
		GasLimit: blockGasLimit, BaseFee: big.NewInt(firstBaseFeeWei),
	}
	config.SyncMode = ethconfig.FullSync
	config.TxPool.NoLocals = true
	config.Miner.GasCeil = blockGasLimit
	config.Miner.GasPrice = big.NewInt(suggestedTipWei)
	config.GPO.MaxPrice = big.NewInt(suggestedTipWei)
	// The state is tiny, and the defaults are sized for mainnet's.
	config.DatabaseCache = 16
	config.TrieCleanCache, config.TrieDirtyCache, config.SnapshotCache = 0, 1, 0
	config.LogNoHistory, config.NoPrefetch = true, true
	config.StateHistory, config.TransactionHistory = 1, 0
	return &config
}

func (g *geth) head() *types.Header { return g.eth.BlockChain().CurrentBlock() }

// seal mines exactly the given transactions, and fails if one reverts.
func (g *geth) seal(txs []*types.Transaction, at int64) error {
	block, err := g.build(txs, len(txs) == 0, at)
	if err != nil {
		return err
	}
	if err := g.adopt(block); err != nil {
		return err
	}
	for i, receipt := range g.eth.BlockChain().GetReceiptsByHash(block.Hash()) {
		if receipt.Status != types.ReceiptStatusSuccessful {
			return fmt.Errorf("the devnet's transaction %d of block %d reverted", i, block.NumberU64())
		}
	}
	return nil
}

// mine mines what waits in the pool. With nothing to mine, it makes a block
// only if evenEmpty.
func (g *geth) mine(evenEmpty bool) error {
	// The pool learns of new blocks and transactions in the background.
	if err := g.eth.TxPool().Sync(); err != nil {
		return err
	}
	if waiting, _ := g.eth.TxPool().Stats(); waiting == 0 && !evenEmpty {
		return nil
	}
	block, err := g.build(nil, false, 0)
	if err != nil || len(block.Transactions()) == 0 && !evenEmpty {
		return err
	}
	if err := g.adopt(block); err != nil {
		return err
	}
	return g.eth.TxPool().Sync()
}

func (g *geth) build(txs []*types.Transaction, empty bool, at int64) (*types.Block, error) {
	parent := g.head()
	block, _, err := g.eth.Miner().BuildTestingPayload(&miner.BuildPayloadArgs{
		Parent: parent.Hash(), Timestamp: max(uint64(at), parent.Time+1),
		Withdrawals: types.Withdrawals{}, BeaconRoot: &common.Hash{},
	}, txs, empty, nil)
	if err != nil {
		return nil, fmt.Errorf("build the devnet's block: %w", err)
	}
	return block, nil
}

func (g *geth) adopt(block *types.Block) error {
	chain := g.eth.BlockChain()
	if _, err := chain.InsertBlockWithoutSetHead(context.Background(), block, false); err != nil {
		return err
	}
	if _, err := chain.SetCanonical(block); err != nil {
		return err
	}
	chain.SetSafe(block.Header())
	chain.SetFinalized(chain.GetHeaderByNumber(max(block.NumberU64(), finalityBlocks) - finalityBlocks))
	return nil
}

// replace swaps the last blocks for as many empty ones, and drops their
// transactions along with any that wait.
func (g *geth) replace(blocks uint64) error {
	chain, head := g.eth.BlockChain(), g.head()
	if _, err := chain.SetCanonical(chain.GetBlockByNumber(head.Number.Uint64() - blocks)); err != nil {
		return err
	}
	for range blocks {
		// A later time tells the new blocks from old ones that were empty too.
		if err := g.seal(nil, int64(head.Time)+1); err != nil {
			return err
		}
	}
	if err := g.eth.TxPool().Sync(); err != nil {
		return err
	}
	g.eth.TxPool().Clear()
	return nil
}
