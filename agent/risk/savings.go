package risk

import (
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/plain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	// lentOutPctMax is how much of a lender's money may be lent out before no more is given to it.
	// Aave's rates steer toward about 90%.
	lentOutPctMax = 97
	// lendGasPctMax is the most of a month's interest that the gas of lending and taking back may cost.
	lendGasPctMax = 10
	// redeemGasPctMax is the most of its amount that the gas of refilling the buffer may cost.
	redeemGasPctMax = 0.05
	monthSeconds    = 30 * 24 * 60 * 60
	// movePctMin of equity is the least move, so that prices alone seldom cause one.
	movePctMin = 1
	// reserveSwaps is the gas balance, in swaps, that is kept for exits and never spent on savings.
	reserveSwaps = 20
)

// Spendable is how much of some cash a buy can have now: all but what the lender would not pay out.
func Spendable(cash trade.Amount, look *trade.ChainState) trade.Amount {
	if look.Savings == nil {
		return cash
	}
	return cash.Sub(look.Lent.Sub(look.Savings.Available.Min(look.Lent)))
}

// LenderTrouble says why nothing more should be lent, or is empty.
func LenderTrouble(look *trade.ChainState) string {
	switch s := look.Savings; {
	case s.Unknown:
		return "the lender does not say what the savings are worth"
	case s.Available.Cmp(look.Lent.MulBpsDown(9_900)) < 0:
		return fmt.Sprintf("the lender would pay out only %s of the %s that it has, "+
			"as when it is all lent out or paused",
			plain.Amount(s.Available), plain.Amount(look.Lent))
	case s.LentOutPct > lentOutPctMax:
		return fmt.Sprintf("the lender has lent out %.1f%% of its money", s.LentOutPct)
	case look.OffPeg != "":
		return "the base is off its peg"
	}
	return ""
}

// SavingsMove returns the move that keeps a percentage of equity in the plain base, or nil if none is
// worth its gas. The buffer is refilled once half of it is gone; until then a buy redeems what it lacks.
func SavingsMove(look *trade.ChainState, state *books.State, bufferPct float64, paused bool) *trade.Order {
	s, session, base := look.Savings, look.Session, state.Identity.Base
	gasLow := look.Account.Balance.Float() < reserveSwaps*look.SwapGas.Float()
	if !session.Active || session.LossBudget.Left().IsZero() || look.BaseStale != "" || s.Unknown || gasLow {
		return nil
	}
	equity := look.Base.Float()
	for i := range look.Tokens {
		if p := state.Position(look.Tokens[i].Token); p != nil && look.Tokens[i].Trusted() {
			equity += p.Quantity.Float() * look.Tokens[i].Price
		} else if p != nil {
			equity += p.Cost.Float()
		}
	}
	buffer := base.Approximate(bufferPct / 100 * equity)
	order := &trade.Order{Token: base, MinOut: base.Zero(), Head: common.BigToHash(new(big.Int).SetUint64(s.Moves))}
	// A move costs about as much gas as a swap.
	gas := state.GasCost(look.SwapGas, look.EtherUSD, look.BaseUSD).Float()
	var gasMax float64
	if s.Plain.Float() < buffer.Float()/2 {
		order.Action, order.AmountIn = trade.Redeem, buffer.Sub(s.Plain).Min(s.Available)
		gasMax = redeemGasPctMax / 100 * order.AmountIn.Float()
	} else if !paused && LenderTrouble(look) == "" {
		order.Action, order.AmountIn = trade.Lend, s.Plain.Sub(buffer).Sub(state.Promised(""))
		interest := order.AmountIn.Float() * trade.Lending{RatePct: look.LendingPct}.Yield(monthSeconds)
		gasMax = lendGasPctMax / 100.0 * interest / 2
	}
	if order.AmountIn.Float() <= movePctMin/100.0*equity || !(gas < gasMax) {
		return nil
	}
	return order
}
