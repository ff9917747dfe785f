package chain

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"zqagent/trade"
)

// A swap may cross more V3 ticks when mined than when estimated, at about 31,000
// gas each. Unused gas costs nothing.
const (
	gasHeadroomPct  = 20
	gasHeadroomFlat = 35_000
)

var errNoKey = settingf("there is no key to sign with; set PRIVATE_KEY, or keep dry_run")

// steps is a list of calls for a vault to make.
type steps struct {
	targets []common.Address
	values  []*big.Int
	datas   [][]byte
}

func (s *steps) add(target common.Address, value trade.Amount, data []byte) {
	s.targets, s.values, s.datas = append(s.targets, target), append(s.values, value.Units()), append(s.datas, data)
}

func (s *steps) batch() []byte { return vaultABI.PackExecuteBatch(s.targets, s.values, s.datas) }

// addSwap adds an order in the published interface's terms. Our vault makes an
// agent's swap itself; any other call is forwarded, so the swap intent must be
// sent ether or given an allowance.
func (v *Venue) addSwap(s *steps, look *trade.Look, order trade.Order) {
	in, out := v.sides(order.Token, order.Action)
	swap := intentABI.PackExecuteSwap(order.AmountIn.Units(), order.MinOut.Units(),
		[]common.Address{in.Address, out.Address}, v.vault, big.NewInt(order.Deadline))
	var none trade.Amount
	if v.ours && v.agent != v.owner {
		s.add(v.intent, none, swap)
		return
	}
	if order.Action == trade.Buy && v.baseIsEther() {
		shortfall := order.AmountIn.Sub(look.Base.Sub(look.Native))
		if shortfall.Sign() > 0 && look.Native.Cmp(order.AmountIn) >= 0 {
			s.add(v.intent, order.AmountIn, swap)
			return
		}
		if shortfall.Sign() > 0 && look.Native.Cmp(shortfall) >= 0 {
			s.add(v.weth, shortfall, pack("deposit"))
		}
	}
	s.add(in.Address, none, pack("approve", v.intent, order.AmountIn.Units()))
	s.add(v.intent, none, swap)
}

func (v *Venue) swapData(look *trade.Look, order trade.Order) []byte {
	if v.ours {
		return vaultABI.PackSwap(order.Token.Address, order.Action == trade.Buy, order.AmountIn.Units(), order.MinOut.Units(),
			big.NewInt(order.Deadline), order.ID, order.Head, order.Tag())
	}
	var s steps
	if v.addSwap(&s, look, order); len(s.targets) == 1 {
		return vaultABI.PackExecute(s.targets[0], s.values[0], s.datas[0])
	}
	return s.batch()
}

func (v *Venue) checkOrder(order trade.Order) error {
	if order.Action != trade.Buy && order.Action != trade.Sell || order.Deadline < 0 {
		return fmt.Errorf("an order to %.20q by time %d is no swap", order.Action, order.Deadline)
	}
	in, out := v.sides(order.Token, order.Action)
	return errors.Join(checkAmount(order.AmountIn, in), checkAmount(order.MinOut, out))
}

// SignSwap simulates the order at the latest sealed block and signs it. It sends
// nothing. It returns a *RevertError if the swap would revert, and ErrNoGasMoney
// if the key cannot pay the most that it could cost.
func (v *Venue) SignSwap(ctx context.Context, look *trade.Look, order trade.Order, nonce uint64, fees Fees) (Signed, error) {
	if v.key == nil {
		return Signed{}, errNoKey
	}
	if !v.hasVault() {
		return Signed{}, settingf("there is no vault to swap through; set vault_address, or keep dry_run")
	}
	if err := v.checkOrder(order); err != nil {
		return Signed{}, err
	}
	swap := message{From: &v.agent, To: v.vault, Data: v.swapData(look, order)}
	return v.sign(ctx, swap, look.Block, v.scene(order.Token, order.Action), nonce, fees)
}

// SignCancel signs a transfer of nothing to the agent's own address, which uses
// up the nonce. It sends nothing.
func (v *Venue) SignCancel(ctx context.Context, nonce uint64, fees Fees) (Signed, error) {
	if v.key == nil {
		return Signed{}, errNoKey
	}
	return v.sign(ctx, message{From: &v.agent, To: v.agent}, 0, scene{}, nonce, fees)
}

func (v *Venue) sign(ctx context.Context, msg message, blockMin uint64, where scene, nonce uint64, fees Fees) (Signed, error) {
	if fees.Tip.Sign() < 0 || fees.Cap.Cmp(fees.Tip) < 0 {
		return Signed{}, fmt.Errorf("a tip of %s does not fit a fee cap of %s", fees.Tip, fees.Cap)
	}
	trial, err := v.try(ctx, msg, blockMin, where)
	if err != nil {
		return Signed{}, err
	}
	gas := trial.gas
	if gas > params.TxGas {
		gas += gas/100*gasHeadroomPct + gasHeadroomFlat
	}
	limit := new(big.Int).SetUint64(gas)
	affordable := new(big.Int).Sub(trial.balance, trial.dataFee)
	if most := trade.Ether.Units(affordable.Div(affordable, limit)); most.Cmp(fees.Cap) < 0 {
		if fees.CapMin.IsZero() || most.Cmp(fees.CapMin) < 0 || most.Cmp(fees.Tip) < 0 {
			cost := limit.Mul(limit, fees.Cap.Units())
			return Signed{}, fmt.Errorf("%w: %s holds %s and may need %s; send it ether, as `zqagent vault deposit --gas` does",
				ErrNoGasMoney, v.agent, trade.Ether.Units(trial.balance), trade.Ether.Units(cost.Add(cost, trial.dataFee)))
		}
		fees.Cap = most
	}
	tx, err := types.SignNewTx(v.key, types.LatestSignerForChainID(v.chainID), &types.DynamicFeeTx{
		ChainID: v.chainID, Nonce: nonce, GasTipCap: fees.Tip.Units(), GasFeeCap: fees.Cap.Units(), Gas: gas, To: &msg.To, Data: msg.Data,
	})
	if err != nil {
		return Signed{}, fmt.Errorf("signing: %w", err)
	}
	raw, err := tx.MarshalBinary()
	if err != nil {
		return Signed{}, fmt.Errorf("encoding the transaction: %w", err)
	}
	return Signed{Hash: tx.Hash(), Raw: raw, Gas: gas, FeeCap: fees.Cap}, nil
}

// trial is what a transaction would need, and what the key has.
type trial struct {
	gas              uint64
	dataFee, balance *big.Int
}

// notBefore asks for the head, and fails a node that is behind the given block:
// it would judge by an older state.
func notBefore(block uint64, head *header) *request {
	current := headerRequest(latest, head)
	current.check = func() *fault {
		if uint64(head.Number) < block {
			return lagging("it is at block %d, and block %d has been seen", head.Number, block)
		}
		return nil
	}
	return current
}

// try runs the message both as a call and as an estimate, because not every
// node's estimate says why it failed. No fee is named, so a poor key still gets
// the contract's verdict.
func (v *Venue) try(ctx context.Context, msg message, blockMin uint64, where scene) (trial, error) {
	var (
		gas     hexutil.Uint64
		balance hexutil.Big
	)
	current := notBefore(blockMin, new(header))
	failed := func(f *fault) bool { return f.reverted() || f.says(noGasMoneyPhrases...) }
	run := &request{method: "eth_call", args: []any{msg, latest}, into: new(hexutil.Bytes), accept: failed, after: current}
	estimate := &request{method: "eth_estimateGas", args: []any{msg, latest}, into: &gas, accept: failed, after: current}
	funds := &request{method: "eth_getBalance", args: []any{v.agent, latest}, into: &balance, after: current}
	var dataFee []*call
	if v.rollup == RollupOP {
		dataFee = []*call{newCall(gasOracleAddress, pack("getL1Fee", []byte(msg.Data)))}
	}
	if err := v.reader.read(ctx, latest, []*request{current, run, estimate, funds}, dataFee); err != nil {
		return trial{}, err
	}
	for _, f := range []*fault{run.refusal, estimate.refusal} {
		if f != nil && !f.reverted() {
			return trial{}, fmt.Errorf("%w: the node said: %s; send ether to %s", ErrNoGasMoney, f.text, v.agent)
		} else if f != nil {
			return trial{}, where.describe(f.data, f.text)
		}
	}
	t := trial{uint64(gas), new(big.Int), balance.ToInt()}
	if len(dataFee) > 0 && dataFee[0].gave(1) {
		t.dataFee = dataFee[0].word(0)
	}
	return t, nil
}
