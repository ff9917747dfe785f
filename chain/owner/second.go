package owner

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/trade"
)

// deviationBpsUnstated is what a second vault charges for a feed until its owner states the deviation.
const deviationBpsUnstated = 200

// secondVault is what the second vault has that the first lacks. It is zero on any other.
type secondVault struct {
	second                         bool
	baseDeviationBps, buyTolerance int
	budget                         lossBudget
	savings                        savings
	// positions has the answer for each listed token.
	positions map[common.Address]*rpc.Call
}

// readSecond reads the vault's own part of that, once its listings are known.
func (v *vault) readSecond(ctx context.Context) error {
	if !v.second {
		return nil
	}
	budget := rpc.Packed(v.address, vaultABI().PackLossBudget())
	calls := []*rpc.Call{budget}
	v.positions = map[common.Address]*rpc.Call{}
	for _, l := range v.listings {
		v.positions[l.Address] = rpc.Packed(v.address, vaultABI().PackPositions(l.Address))
		calls = append(calls, v.positions[l.Address])
	}
	if err := v.require(ctx, calls...); err != nil {
		return err
	}
	if !budget.Gave(4) {
		return noAnswer(v.address)
	}
	v.budget = readBudget(budget)
	return v.readSavings(ctx, v.Config.Savings.LenderOn(v.Network))
}

// position is the part of a holding that agents bought and have not sold. The rest is the owner's own.
func (v *vault) position(h holding) trade.Amount {
	stored := v.positions[h.token.Address]
	if stored == nil {
		return h.token.Zero()
	}
	return h.token.Units(stored.Word(0)).Min(h.amount)
}
