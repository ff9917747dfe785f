package chain

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/trade"
)

// Second reports whether the vault is of the second version.
func (v *Venue) Second() bool { return v.second }

// Predecessor returns the vault that a vault was deployed to replace, or zero.
func Predecessor(ctx context.Context, client *rpc.Client, vault common.Address) (common.Address, error) {
	call := rpc.Packed(vault, vaultABI().PackPredecessor())
	if err := (rpc.Reader{Client: client}).Read(ctx, rpc.Latest, nil, []*rpc.Call{call}); err != nil || !call.Gave(1) {
		return common.Address{}, err
	}
	return call.Address(), nil
}

// Upgraded reports whether the predecessor's money had arrived at a chain state.
func (v *Venue) Upgraded(ctx context.Context, look *trade.ChainState) (bool, error) {
	call := rpc.Packed(v.vault, vaultABI().PackUpgraded())
	if err := v.reader.Read(ctx, rpc.Pinned(look.BlockHash), nil, []*rpc.Call{call}); err != nil || !call.Gave(1) {
		return false, cmp.Or(err, fmt.Errorf("the vault %s does not say whether it was upgraded to", v.vault))
	}
	return call.Int64(0) != 0, nil
}

// Adoptions returns the positions that an upgrade moved here, with which the vault's history begins.
func (v *Venue) Adoptions(ctx context.Context, look *trade.ChainState) ([]trade.Fill, error) {
	fills, err := v.History(ctx, look, 0)
	for i, fill := range fills {
		if !fill.Adopted || fill.TxHash != fills[0].TxHash {
			return fills[:i], nil
		}
	}
	return fills, err
}
