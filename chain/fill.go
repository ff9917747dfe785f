package chain

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"zqagent/chain/rpc"
	"zqagent/contracts"
	"zqagent/market"
	"zqagent/trade"
)

var transferTopic = crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))

// recordedSwap is the vault's own record of a swap.
type recordedSwap struct {
	*contracts.VaultSwapped
	// accounted is nil on the first vault.
	accounted *contracts.VaultAccounted
	log       rpc.Log
}

// recordedSwaps picks the vault's records from some logs. A token can emit the same events, but
// not from the vault's address. A record of which a node has dropped a part is left out.
func (v *Venue) recordedSwaps(logs []rpc.Log) (swaps []recordedSwap) {
	accounted := map[uint64]*contracts.VaultAccounted{}
	for _, log := range logs {
		if log.Address != v.vault || log.Removed || len(log.Topics) == 0 || len(log.Data) == 0 {
			continue
		}
		raw := &types.Log{Topics: log.Topics, Data: log.Data}
		if event, err := vaultABI().UnpackSwappedEvent(raw); err == nil {
			swaps = append(swaps, recordedSwap{VaultSwapped: event, log: log})
		} else if event, err := vaultABI().UnpackAccountedEvent(raw); err == nil {
			accounted[event.Sequence] = event
		}
	}
	for i := range swaps {
		swaps[i].accounted = accounted[swaps[i].Sequence]
	}
	return slices.DeleteFunc(swaps, func(s recordedSwap) bool { return v.second && s.accounted == nil })
}

func (v *Venue) eventFill(logs []rpc.Log, token trade.Token) *trade.Fill {
	for _, swap := range v.recordedSwaps(logs) {
		if swap.Token == token.Address {
			return new(v.fillOf(swap, token))
		}
	}
	return nil
}

// fillOf lacks the fill's place and gas.
func (v *Venue) fillOf(e recordedSwap, token trade.Token) trade.Fill {
	fill := trade.Fill{
		ID: e.DecisionId, Token: token, Gas: trade.Ether.Zero(),
		TokenUSD: trade.USD.Units(e.TokenPriceUSD), BaseUSD: trade.USD.Units(e.BasePriceUSD),
		Link: &trade.Link{Sequence: e.Sequence, Head: e.Head,
			TokenBalance: token.Units(e.TokenBalance), BaseBalance: v.base.Units(e.BaseBalance)},
	}
	if a := e.accounted; a != nil {
		fill.Adopted, fill.Link.PositionBefore = a.Adopted, new(token.Units(a.PositionBefore))
		fill.Link.BaseBalance = fill.Link.BaseBalance.Add(v.base.Units(a.Principal))
	}
	if e.Buy {
		fill.Action, fill.Value, fill.Quantity = trade.Buy, v.base.Units(e.AmountIn), token.Units(e.AmountOut)
		if setup := e.Tag &^ trade.ByHandTag; setup < market.Setups {
			fill.Setup, fill.ByHand = setup, setup != e.Tag
		}
		return fill
	}
	fill.Action, fill.Quantity, fill.Value = trade.Sell, token.Units(e.AmountIn), v.base.Units(e.AmountOut)
	fill.Reason = trade.ExitReason(e.Tag)
	switch {
	case fill.ID == trade.ID{}:
		fill.Reason = trade.OwnerSale
	case !fill.Reason.Known() || fill.Reason == trade.NoExit:
		fill.Reason = trade.ExitSignal
	}
	return fill
}

// flows is what each account gained of one token in a transaction.
type flows map[common.Address]*big.Int

func (f flows) of(account common.Address) *big.Int {
	if f[account] == nil {
		f[account] = new(big.Int)
	}
	return f[account]
}

// others sums the gains (sign 1) or the losses (sign -1) of all but one account.
func (f flows) others(except common.Address, sign int) *big.Int {
	sum := new(big.Int)
	for account, gain := range f {
		if account != except && gain.Sign() == sign {
			sum.Add(sum, gain)
		}
	}
	return sum.Abs(sum)
}

// flowsOf nets a token's transfers. Wrapping ether is left out: it moves nothing
// to anyone, and only some WETH contracts log it as a transfer.
func (v *Venue) flowsOf(token common.Address, logs []rpc.Log) flows {
	f := flows{}
	for _, log := range logs {
		isTransfer := len(log.Topics) == 3 && log.Topics[0] == transferTopic && len(log.Data) == rpc.WordBytes
		if log.Address != token || !isTransfer {
			continue
		}
		from, to := common.BytesToAddress(log.Topics[1][:]), common.BytesToAddress(log.Topics[2][:])
		if token == v.weth && (from == common.Address{} || to == common.Address{}) {
			continue
		}
		amount := new(big.Int).SetBytes(log.Data)
		f.of(from).Sub(f.of(from), amount)
		f.of(to).Add(f.of(to), amount)
	}
	return f
}

// transferFill reads a plain vault's swap from the tokens' own logs. It returns
// nil when nothing moved.
func (v *Venue) transferFill(logs []rpc.Log, order trade.Order) *trade.Fill {
	base := v.flowsOf(v.base.Address, logs)
	quantity := order.Token.Units(v.flowsOf(order.Token.Address, logs).of(v.vault))
	value := v.base.Units(base.of(v.vault))
	fill := &trade.Fill{ID: order.ID, Action: order.Action, Token: order.Token}
	// Native ether leaves no log, but the pool's side of it is in WETH and does.
	if order.Action == trade.Buy {
		fill.Setup, fill.Quantity, fill.Value = order.Setup, quantity, value.Neg()
		if v.baseIsEther() {
			fill.Value = v.base.Units(base.others(v.vault, 1))
		}
	} else {
		fill.Reason, fill.Quantity, fill.Value = order.Reason, quantity.Neg(), value
		if v.baseIsEther() && value.IsZero() {
			fill.Value = v.base.Units(base.others(v.vault, -1))
		}
	}
	if fill.Quantity.IsZero() && fill.Value.IsZero() {
		return nil
	}
	return fill
}

// Receipt returns what became of a transaction, with the fill if it was the
// order's swap. It returns (nil, nil) when the node plainly has no receipt, and
// ErrUnknown when it cannot say: it is failing or indexing, or the block is not
// sealed or has just been replaced.
func (v *Venue) Receipt(ctx context.Context, hash common.Hash, order *trade.Order) (*Receipt, error) {
	raw, place, err := v.client.Receipt(ctx, hash)
	if errors.Is(err, rpc.ErrNoReceipt) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	receipt := &Receipt{Place: place, Gas: raw.GasCost(), Reverted: *raw.Status != 1}
	if receipt.Reverted || order == nil || order.MovesSavings() || raw.To == nil || *raw.To != v.vault {
		return receipt, nil
	}
	if v.ours {
		receipt.Fill = v.eventFill(raw.Logs, order.Token)
	} else {
		receipt.Fill = v.transferFill(raw.Logs, *order)
	}
	switch {
	case receipt.Fill != nil:
		receipt.Fill.Place, receipt.Fill.Gas = receipt.Place, receipt.Gas
	case v.ours:
		return nil, fmt.Errorf("%w: the node's receipt lacks the vault's record of a swap of %s",
			rpc.ErrUnknown, order.Token.Symbol)
	default:
		receipt.Reverted = true // a vault that swallows a failed call has swapped as little as one that reverts
	}
	return receipt, nil
}
