package strategy

import "cmp"

// CanBuy reports whether the values that a first buy needs exist at the newest candle,
// whether or not they ask for one. It is true wherever the strategy does ask for a buy that
// has its size and levels. wallet is the cash of an account that holds nothing.
func (r *Runner) CanBuy(wallet float64) bool {
	flat := &Account{Equity: wallet, Cash: wallet, Tokens: 1, Confidence: 100}
	r.Decide(flat) // shows it the account
	signal := cmp.Or(r.program.weight, r.program.rules[enterKey])
	if !r.machine.CanHold(signal.node) || r.lack(sizeKey) != "" || r.unsureOfSelling(flat, &Signal{}) != "" {
		return false
	}
	r.showBuy(flat)
	return r.lack(stopKey) == "" && r.lack(targetKey) == "" && r.lack(takeKey) == ""
}
