package app

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/rpc"
	"zqagent/decision"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
)

// notingOwner records the vault's owner in the agent's memory, along with a decision.
type notingOwner struct {
	decision.Provider
	owner common.Address
}

func (p notingOwner) Begin(req *decision.Request) (decision.Answer, decision.Pending) {
	answer, pending := p.Provider.Begin(req)
	if req.State.Memory.Vault.Owner == p.owner {
		return answer, pending
	}
	noted := func(answer decision.Answer) decision.Answer {
		answer.Events = append(answer.Events, &books.VaultSeen{Owner: p.owner})
		return answer
	}
	if pending == nil {
		return noted(answer), nil
	}
	return answer, func(ctx context.Context) decision.Answer { return noted(pending(ctx)) }
}

// vaultCreation remembers when the vault was made. Only zqagent ask gives it a node to search with,
// so the search never slows a running agent.
type vaultCreation struct {
	store statemgr.AskStore
	node  *rpc.Client
	vault common.Address
}

func (v vaultCreation) time(ctx context.Context) (at int64) {
	records, err := v.store.Records(ctx, statemgr.ShelfVault)
	if len(records) > 0 && json.Unmarshal(records[0].Body, &at) == nil || err != nil || v.node == nil {
		return at
	}
	if at, err = v.search(ctx); err != nil {
		return 0 // most nodes keep no old state
	}
	// If this fails, the next question searches again.
	_ = v.store.PutRecord(ctx, statemgr.Record{
		Shelf: statemgr.ShelfVault, ID: "created", Version: 1, Body: strconv.AppendInt(nil, at, 10),
	})
	return at
}

// search bisects for the first block in which the vault has code.
func (v vaultCreation) search(ctx context.Context) (int64, error) {
	var low, high hexutil.Uint64
	if err := v.node.Call(ctx, &high, "eth_blockNumber"); err != nil {
		return 0, err
	}
	for low < high {
		middle := low + (high-low)/2
		var code hexutil.Bytes
		if err := v.node.Call(ctx, &code, "eth_getCode", v.vault, middle); err != nil {
			return 0, err
		}
		if len(code) > 0 {
			high = middle
		} else {
			low = middle + 1
		}
	}
	var block struct {
		Time hexutil.Uint64 `json:"timestamp"`
	}
	err := v.node.Call(ctx, &block, "eth_getBlockByNumber", low, false)
	return int64(block.Time), err
}
