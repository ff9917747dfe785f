package chain

import (
	"cmp"
	"context"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/rpc"
	"zqagent/trade"
)

const (
	// slotGasKept is how soon a fork's new price of state is noticed.
	slotGasKept = time.Hour
	// nonceKept is the least time for which a venue that shares its node goes by a
	// nonce that it has read. The key's address adds up to as much again, or all would ask at once.
	nonceKept = 30 * time.Minute
)

type knownSlotGas struct {
	gas        rpc.SlotGas
	measuredAt time.Time
}

func (v *Venue) measureSlotGas(ctx context.Context) error {
	gas, err := rpc.ReadSlotGas(ctx, v.client)
	if err == nil {
		v.slotGas.Store(&knownSlotGas{gas, time.Now()})
	}
	return err
}

// chainNow is the head block and the going tip.
type chainNow struct {
	head rpc.Header
	tip  *big.Int
}

func (v *Venue) newest(ctx context.Context) (chainNow, error) {
	fetch := func(ctx context.Context) (now chainNow, err error) {
		askHead := rpc.HeaderRequest(rpc.Latest, &now.head)
		if v.rollup == RollupArbitrum { // which ignores tips
			err = v.client.Do(ctx, askHead)
			now.head.BaseFee, now.tip = cmp.Or(now.head.BaseFee, new(hexutil.Big)), new(big.Int)
			return now, err
		}
		var suggested hexutil.Big
		askTip := &rpc.Request{Method: "eth_maxPriorityFeePerGas", Into: &suggested, Accept: (*rpc.Fault).Unsupported}
		err = v.client.Do(ctx, askHead, askTip)
		now.head.BaseFee, now.tip = cmp.Or(now.head.BaseFee, new(hexutil.Big)), suggested.ToInt()
		if askTip.Refusal != nil {
			now.tip = new(big.Int).Div(now.head.BaseFee.ToInt(), big.NewInt(10))
		}
		if now.tip.Sign() == 0 {
			now.tip = big.NewInt(1) // private relays refuse a tip of zero
		}
		return now, err
	}
	return rpc.Once(ctx, v.client, "head and tip, rollup "+v.rollup, fetch)
}

func (s *stateQuery) askGas(baseFee, tip *big.Int) {
	ether, slot, price := trade.Ether.Units, s.slotGas.Load().gas, new(big.Int).Add(baseFee, tip)
	cost := func(gas uint64) trade.Amount { return ether(new(big.Int).Mul(price, new(big.Int).SetUint64(gas))) }
	s.look.SwapGas = cost(slot.Swap(1))
	for i, a := range s.tokens {
		if a.route.NeedsAdapter() {
			s.look.Tokens[i].ExtraGas = cost(slot.Swap(len(a.route.Hops())) - slot.Swap(1))
		}
	}
	if s.rollup == RollupOP {
		fee := rpc.SwapDataFee()
		s.calls = append(s.calls, fee)
		s.then(func() {
			if fee.Gave(1) {
				s.look.SwapGas = s.look.SwapGas.Add(ether(fee.Word(0)))
			}
		})
	}
	if s.key == nil {
		return
	}
	s.look.Account = trade.Account{Address: s.agent, BaseFee: ether(baseFee), Tip: ether(tip)}
	s.askEther(s.agent, func(wei *big.Int) { s.look.Account.Balance = ether(wei) })
	s.askNonce = &rpc.Request{
		Method: "eth_getTransactionCount", Args: []any{s.agent, rpc.Pinned(s.look.BlockHash)},
		Into: (*hexutil.Uint64)(&s.look.Account.Nonce),
	}
	if s.client.Options().Gather == 0 {
		s.requests = append(s.requests, s.askNonce)
	}
}

// knownNonce is the key's nonce, and its balance at the same block.
type knownNonce struct {
	nonce   uint64
	balance trade.Amount
	readAt  time.Time
}

// settleNonce reads the key's nonce if the main batch did not. That is the
// one read that vaults cannot share, so it is made only when the key's balance has
// changed, as it does with every transaction that the key pays for.
func (s *stateQuery) settleNonce(ctx context.Context) error {
	if s.askNonce == nil || s.askNonce.Answered {
		return nil
	}
	account := &s.look.Account
	kept := nonceKept + nonceKept/256*time.Duration(s.agent[0])
	known := s.nonce.Load()
	if known != nil && known.balance.Cmp(account.Balance) == 0 && time.Since(known.readAt) < kept {
		account.Nonce = known.nonce
		return nil
	}
	if err := s.client.Do(ctx, s.askNonce); err != nil {
		return err
	}
	s.nonce.Store(&knownNonce{account.Nonce, account.Balance, time.Now()})
	return nil
}
