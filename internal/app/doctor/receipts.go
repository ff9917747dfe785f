package doctor

import (
	"encoding/json"
	"errors"

	"github.com/ethereum/go-ethereum/common/hexutil"
)

// checkLogs tries both ways in which the agent finds a swap that it did not send.
func (d *doctor) checkLogs() (string, error) {
	switch {
	case d.Config.DryRun:
		return "", onPaper
	case d.look == nil:
		return "", needsTokens
	case d.look.History == nil:
		return "", skipped("this vault keeps no history")
	}
	block := hexutil.Uint64(d.look.Block)
	gives := func(method string, argument any) bool {
		return d.node.Client.Call(d.ctx, new([]json.RawMessage), method, argument) == nil
	}
	logs := gives("eth_getLogs", map[string]any{"fromBlock": block, "toBlock": block, "address": d.Config.Vault})
	switch receipts := gives("eth_getBlockReceipts", block); {
	case logs && receipts:
		return "the node gives logs and block receipts", nil
	case logs:
		return "the node gives logs, which is enough, and no block receipts", nil
	case receipts:
		return "the node gives no logs, so the vault's history is read from block receipts", nil
	}
	return "", errors.New("the node answers neither eth_getLogs nor eth_getBlockReceipts, so after a sale by the owner or the guard nothing more is bought; add a node that answers one to rpc_url")
}
