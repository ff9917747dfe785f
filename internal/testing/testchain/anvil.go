package testchain

import (
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testenv"
)

func modules() string { return filepath.Join(testenv.Root(), "contracts", "node_modules") }

// StartAnvil starts a bare anvil that mines each transaction as it comes, and returns its URL.
func StartAnvil(t testing.TB, chainID int64, flags ...string) string {
	// The binary itself: killing npm's launcher would leave it running.
	found, err := filepath.Glob(filepath.Join(modules(), "@foundry-rs", "anvil-*", "bin", "anvil"))
	require.NoError(t, err)
	if len(found) == 0 {
		testenv.Skip(t, `anvil is not installed; run "npm ci" in contracts`)
	}
	port := strconv.Itoa(testenv.FreePort(t))
	cmd := exec.Command(found[0], "--host", "127.0.0.1", "--port", port, "--chain-id", strconv.FormatInt(chainID, 10),
		"--silent", "--accounts", "0", "--hardfork", "prague", "--gas-limit", "200000000",
		"--base-fee", "10000000", "--cache-path", t.TempDir())
	cmd.Args = append(cmd.Args, flags...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	testenv.AwaitPort(t, "127.0.0.1:"+port)
	front := httptest.NewServer(&turnstile{url: "http://127.0.0.1:" + port})
	t.Cleanup(front.Close)
	return front.URL
}

func (c *Chain) startAnvil(chainID int64, flags ...string) {
	c.URL = StartAnvil(c.t, chainID, flags...)
	var err error
	c.Client, err = ethclient.Dial(c.URL)
	require.NoError(c.t, err)
	c.t.Cleanup(c.Client.Close)
	c.autoMine = true
	// Chain time then owes nothing to how fast the test runs.
	c.Call(nil, "anvil_setBlockTimestampInterval", 1)
}

// Call makes any JSON-RPC call, anvil's own included. The result may be nil.
func (c *Chain) Call(result any, method string, args ...any) {
	c.t.Helper()
	require.NoError(c.t, c.Client.Client().Call(result, method, args...), method)
}

// Now returns the head's timestamp.
func (c *Chain) Now() int64 {
	c.t.Helper()
	header, err := c.Client.HeaderByNumber(c.t.Context(), nil)
	require.NoError(c.t, err)
	return int64(header.Time)
}

// AutoMine sets whether transactions are mined as they arrive, as they are at
// first. Turning it on mines those that wait.
func (c *Chain) AutoMine(on bool) {
	c.t.Helper()
	c.autoMine = on
	c.Call(nil, "evm_setAutomine", on)
	if on && len(c.Pending()) > 0 {
		c.Mine()
	}
}

// Mine makes a block, a second after the head, with the transactions that wait.
func (c *Chain) Mine() {
	c.t.Helper()
	c.Call(nil, "evm_mine")
}

// Pending returns the transactions that wait to be mined.
func (c *Chain) Pending() (txs []*types.Transaction) {
	c.t.Helper()
	var pool struct {
		Pending map[string]map[string]*types.Transaction
	}
	c.Call(&pool, "txpool_content")
	for _, byNonce := range pool.Pending {
		for _, tx := range byNonce {
			txs = append(txs, tx)
		}
	}
	return txs
}

// Snapshot returns a function that takes the chain back to now, once. Mining
// after that is a reorg.
func (c *Chain) Snapshot() (revert func()) {
	c.t.Helper()
	var id string
	c.Call(&id, "evm_snapshot")
	prices := maps.Clone(c.prices)
	return func() {
		c.t.Helper()
		var done bool
		c.Call(&done, "evm_revert", id)
		require.True(c.t, done, "the snapshot was used already")
		c.prices = prices
	}
}

// seal mines the transactions in a block of their own. Those that a test is
// holding back stay waiting.
func (c *Chain) seal(txs []*types.Transaction, at int64) error {
	var held []*types.Transaction
	if c.autoMine {
		c.Call(nil, "evm_setAutomine", false)
		defer c.AutoMine(true)
	} else {
		held = c.Pending()
	}
	for _, tx := range held {
		c.Call(nil, "anvil_dropTransaction", tx.Hash())
	}
	c.send(txs)
	if at > c.Now()+1 {
		c.Call(nil, "evm_setNextBlockTimestamp", hexutil.Uint64(at))
	}
	c.Mine()
	for _, tx := range held {
		// Its sender may have sent it again meanwhile.
		_ = c.Client.SendTransaction(c.t.Context(), tx)
	}
	for i, tx := range txs {
		receipt, err := c.Client.TransactionReceipt(c.t.Context(), tx.Hash())
		if err == nil && receipt.Status != types.ReceiptStatusSuccessful {
			err = errors.New("reverted")
		}
		if err != nil {
			return fmt.Errorf("transaction %d of the batch: %w", i, err)
		}
	}
	return nil
}

func (c *Chain) send(txs []*types.Transaction) {
	for _, tx := range txs {
		require.NoError(c.t, c.Client.SendTransaction(c.t.Context(), tx))
	}
}
