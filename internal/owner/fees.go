package owner

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain"
	"zqagent/configs"
	"zqagent/internal/show"
	"zqagent/trade"
)

// Nodes take a replacement only if both of its fees rise by a tenth.
const (
	replaceBps = 11_000
	repriceBps = 12_500
)

// gasOracle tells the data fee on the OP stack.
var gasOracle = common.HexToAddress("0x420000000000000000000000000000000000000F")

func larger(a, b trade.Amount) trade.Amount {
	if a.Cmp(b) > 0 {
		return a
	}
	return b
}

func gwei(fee trade.Amount) trade.Amount {
	return trade.Currency{Symbol: "gwei", Decimals: 9}.Units(fee.Units())
}

func times(fee trade.Amount, gas uint64) trade.Amount {
	units := fee.Units()
	return ether.Units(units.Mul(units, new(big.Int).SetUint64(gas)))
}

// ceiling returns the most that a unit of gas may cost, and the setting that says so.
func (s *Sender) ceiling() (trade.Amount, string) {
	if s.command.Exit {
		return s.Network.ExitMaxFee, "gas.exit_max_fee_gwei"
	}
	return s.Network.MaxFee, "gas.max_fee_gwei"
}

func (s *Sender) baseFee() trade.Amount { return ether.Units(s.head.BaseFee.ToInt()) }

func (s *Sender) within(tip, limit trade.Amount) chain.Fees {
	ceiling, _ := s.ceiling()
	return chain.Fees{Tip: tip.Min(limit).Min(ceiling), Cap: limit.Min(ceiling)}
}

// goingFees lets the base fee double before the transaction is priced out.
func (s *Sender) goingFees(ctx context.Context) (chain.Fees, error) {
	if ceiling, setting := s.ceiling(); s.baseFee().Cmp(ceiling) > 0 {
		return chain.Fees{}, fmt.Errorf("gas costs %s, over the cap of %s; wait, or raise %s", gwei(s.baseFee()), gwei(ceiling), setting)
	}
	var suggested hexutil.Big
	err := s.Client.Call(ctx, &suggested, "eth_maxPriorityFeePerGas")
	tip := larger(ether.Units(suggested.ToInt()), ether.Int(1))
	return s.within(tip, times(s.baseFee(), 2).Add(tip)), err
}

// higherFees returns fees that replace an attempt, or false if the cap leaves no room.
func (s *Sender) higherFees(last Attempt) (chain.Fees, bool) {
	tip := last.Tip.MulBpsUp(repriceBps)
	fees := s.within(tip, larger(last.Cap.MulBpsUp(repriceBps), times(s.baseFee(), 2).Add(tip)))
	return fees, fees.Tip.Cmp(last.Tip.MulBpsUp(replaceBps)) >= 0 && fees.Cap.Cmp(last.Cap.MulBpsUp(replaceBps)) >= 0
}

// dataFee is what a rollup charges for a step besides its gas.
func (d *Desk) dataFee(ctx context.Context, s *Step) (trade.Amount, error) {
	if d.Network.Rollup != configs.RollupOptimism {
		return ether.Zero(), nil
	}
	padded := common.RightPadBytes(s.Data, (len(s.Data)+wordBytes-1)/wordBytes*wordBytes)
	fee, err := read(ctx, d, gasOracle, append(encode("getL1Fee(bytes)", big.NewInt(wordBytes), big.NewInt(int64(len(s.Data)))), padded...), asNumber)
	if err != nil {
		return ether.Zero(), err
	}
	return ether.Units(fee), nil
}

// Check simulates what is left of a plan, and refuses unless the owner can pay
// for all of it. It sends nothing.
func (s *Sender) Check(ctx context.Context, p *Plan) error {
	if len(p.Left()) == 0 {
		return nil
	}
	gas, err := s.rehearse(ctx, p)
	if isRevert(err) && s.resumed && len(p.Left()) == len(p.Steps) {
		// What was signed can no longer succeed, as with a sale past its deadline.
		return errors.Join(fmt.Errorf("%w. The interrupted command is dropped, so running it again starts afresh", err), s.journal.clear())
	}
	if err != nil {
		return err
	}
	fees, err := s.goingFees(ctx)
	if err != nil {
		return err
	}
	var likely, needed trade.Amount
	for i, step := range p.Left() {
		dataFee, err := s.dataFee(ctx, step)
		if err != nil {
			return err
		}
		likely = likely.Add(times(s.baseFee().Add(fees.Tip).Min(fees.Cap), gas[i])).Add(dataFee)
		needed = needed.Add(times(fees.Cap, gasLimit(gas[i]))).Add(dataFee).Add(step.value())
	}
	held, err := s.balance(ctx, ether, s.Owner)
	if err != nil {
		return err
	}
	if held.Cmp(needed) < 0 {
		return refusef("the owner's account %s has too little ether for gas: it holds %s and may need %s; send it at least %s", s.Owner, held, needed, needed.Sub(held))
	}
	ceiling, _ := s.ceiling()
	p.cost = fmt.Sprintf("Gas costs about %s. If a transaction has to wait its fee is raised, to at most %s.", show.Amount(likely), gwei(ceiling))
	return nil
}
