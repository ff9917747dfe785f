package lookalike

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/ethclient/simulated"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testchain"
	"zqagent/internal/testing/testenv"
)

const blockGasLimit = 60_000_000

// engine runs a chain. mine makes a block of what waits, at about that time.
type engine struct {
	url  string
	mine func(at time.Time) error
}

func (n *Network) startAnvil(alloc types.GenesisAlloc, now time.Time) engine {
	rules := *params.AllDevChainProtocolChanges
	rules.ChainID, rules.OsakaTime, rules.BogotaTime = new(big.Int).SetUint64(n.Preset.ChainID), nil, nil
	text, err := json.Marshal(&core.Genesis{
		Config: &rules, Alloc: alloc, Timestamp: uint64(now.Unix()), GasLimit: blockGasLimit, Difficulty: new(big.Int),
	})
	require.NoError(n.t, err)
	path := filepath.Join(n.t.TempDir(), "genesis.json")
	require.NoError(n.t, os.WriteFile(path, text, 0o600))
	url := testchain.StartAnvil(n.t, int64(n.Preset.ChainID), "--init", path, "--no-mining", "--prune-history", "200")
	client, err := rpc.Dial(url)
	require.NoError(n.t, err)
	n.t.Cleanup(client.Close)
	return engine{url, func(at time.Time) error {
		return errors.Join(
			client.Call(nil, "anvil_setNextBlockBaseFeePerGas", hexutil.Uint64(n.traits.baseFee)),
			client.Call(nil, "evm_setNextBlockTimestamp", hexutil.Uint64(at.Unix())),
			client.Call(nil, "evm_mine"))
	}}
}

// startGeth runs go-ethereum with the Glamsterdam fork on, which anvil does not have.
func (n *Network) startGeth(alloc types.GenesisAlloc, now time.Time) engine {
	port := testenv.FreePort(n.t)
	backend := simulated.NewBackend(alloc, func(host *node.Config, eth *ethconfig.Config) {
		host.HTTPHost, host.HTTPPort, host.HTTPModules = "127.0.0.1", port, []string{"eth"}
		host.P2P.NoDial = true
		rules := *eth.Genesis.Config
		rules.ChainID = new(big.Int).SetUint64(n.Preset.ChainID)
		rules.AmsterdamTime, rules.BogotaTime = new(uint64), nil
		eth.Genesis.Config, eth.Genesis.Timestamp = &rules, uint64(now.Unix())
		eth.Genesis.BaseFee = big.NewInt(n.traits.baseFee)
		eth.Genesis.GasLimit, eth.Miner.GasCeil, eth.Miner.GasPrice = blockGasLimit, blockGasLimit, big.NewInt(1)
		eth.DatabaseCache, eth.TrieCleanCache, eth.SnapshotCache = 16, 0, 0
	})
	n.t.Cleanup(func() { _ = backend.Close() })
	return engine{fmt.Sprint("http://127.0.0.1:", port), func(at time.Time) error {
		// It can choose the time of an empty block only.
		backend.Commit()
		head, err := backend.Client().HeaderByNumber(n.t.Context(), nil)
		if err != nil || int64(head.Time) >= at.Unix() {
			return err
		}
		// With a transaction waiting, the next block catches up.
		_ = backend.AdjustTime(at.Sub(time.Unix(int64(head.Time), 0)))
		return nil
	}}
}
