package books

import "zqagent/trade"

var oneDollar = trade.USD.MustParse("1")

func dollarsDown(base, rate trade.Amount) trade.Amount {
	return trade.USD.Zero().Add(base.ValueDown(rate))
}

// premium is how many dollars more than its face value an amount of a dollar base is worth at a
// rate. Any other base has none, and neither has a rate that is not known.
func premium(base, rate trade.Amount) trade.Amount {
	if rate.Sign() <= 0 || rate.Cmp(oneDollar) == 0 || !trade.IsDollar(base.Currency().Symbol) {
		return trade.Amount{}
	}
	return dollarsDown(base, rate).Sub(dollarsDown(base, oneDollar))
}

// profitUSD is a closed position's profit in dollars. With a dollar base each fill counts at
// its own rate, so a base that falls is no gain. Any other base is turned into dollars at the close.
func profitUSD(p *trade.Position, profit, rate trade.Amount) trade.Amount {
	if !trade.IsDollar(profit.Currency().Symbol) {
		return dollarsDown(profit, rate)
	}
	return dollarsDown(profit, oneDollar).Add(p.RealizedPremium).Sub(p.CostPremium)
}
