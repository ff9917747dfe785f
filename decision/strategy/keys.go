package strategy

import (
	"slices"

	"zqagent/decision/strategy/formula"
)

// key is one of the keys whose expression is a rule.
type key int

const (
	enterKey key = iota
	exitKey
	reduceKey
	sizeKey
	weightKey
	stopKey
	targetKey
	trailKey
	takeKey
	addKey
	portfolioKey
	keyCount
)

type keyKind struct {
	name string
	// unit is what it must give. A plain number is a share, from 0 to 1.
	unit Unit
	doc  string
}

var keys = [keyCount]keyKind{
	enterKey:  {"enter", Boolean, "Buys when true, if the position has had fewer than max_buys buys."},
	exitKey:   {"exit", Boolean, "Sells the whole position when true."},
	reduceKey: {"reduce", Number, "Sells this share of the position, from 0 to 1."},
	sizeKey:   {"size", Amount, "What a buy spends, in the base; by default trading.stake_amount."},
	weightKey: {
		"weight", Number, "In place of enter, exit, reduce and size: " +
			"the share to hold of this token's slice of equity, from 0 to 1.",
	},
	stopKey:   {"stop", Price, "The price at which to sell at a loss, fixed at each buy."},
	targetKey: {"target", Price, "The price at which to take profit, fixed at each buy."},
	trailKey:  {"trail", Price, "At each close while holding, the stop rises to this price. It never falls."},
	takeKey:   {"take", Price, "A target that is worked out again at each close and after each swap. It may fall."},
	addKey:    {"add_at", Price, "The price at which to add to the position, which is checked every cycle."},
	portfolioKey: {
		"portfolio_weight", Number, "In place of weight: the share to hold of the whole equity. " +
			"Shares that sum to over 1 are scaled down.",
	},
}

// keyNamed returns the index of a key, or -1.
func keyNamed(name string) int {
	return slices.IndexFunc(keys[:], func(k keyKind) bool { return k.name == name })
}

// Unit says what a value measures.
type Unit = formula.Unit

// The units.
const (
	Price   = formula.Price
	Amount  = formula.Amount
	Volume  = formula.Volume
	Number  = formula.Number
	Boolean = formula.Boolean
	Unknown = formula.Unknown
)
