package chain

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/rpc"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// Transfer is one change of the vault's balance of a token, as the token logged it.
type Transfer struct {
	trade.Place // without a time
	// Change is negative when tokens left the vault.
	Change trade.Amount
}

// Transfers returns what a token logged of moves into and out of the vault, from
// one block to another, in order. It asks each node once: many refuse a long range.
func (v *Venue) Transfers(ctx context.Context, token trade.Token, from, to uint64) ([]Transfer, error) {
	var in, out []rpc.Log
	vault := common.BytesToHash(v.vault[:])
	request := func(into *[]rpc.Log, topics ...any) *rpc.Request {
		return &rpc.Request{Method: "eth_getLogs", Into: into, Args: []any{map[string]any{
			"address": token.Address, "topics": topics, "fromBlock": hexutil.Uint64(from),
			"toBlock": hexutil.Uint64(to),
		}}}
	}
	sent, received := request(&out, transferTopic, vault), request(&in, transferTopic, nil, vault)
	if err := v.client.DoWithin(rpc.WithPriority(ctx, rpc.Background), 1, sent, received); err != nil {
		return nil, err
	}
	logs := slices.DeleteFunc(append(in, out...), func(log rpc.Log) bool {
		return log.Removed || len(log.Topics) != 3 || len(log.Data) != rpc.WordBytes || log.Topics[1] == log.Topics[2]
	})
	slices.SortFunc(logs, func(a, b rpc.Log) int {
		return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index))
	})
	return lists.Map(logs, func(log rpc.Log) Transfer {
		change := token.Units(new(big.Int).SetBytes(log.Data))
		if log.Topics[1] == vault {
			change = change.Neg()
		}
		return Transfer{
			trade.Place{Block: uint64(log.Block), BlockHash: log.BlockHash, TxHash: log.TxHash,
				TxIndex: uint(log.TxIndex)}, change,
		}
	}), nil
}
