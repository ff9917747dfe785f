package formula

// Unit says what a value measures.
type Unit string

// The units that dimensional analysis can tell.
const (
	Price   Unit = "price"  // of a token, in the base
	Amount  Unit = "amount" // of the base
	Volume  Unit = "volume"
	Number  Unit = "number" // a ratio, a count or a percentage
	Boolean Unit = "boolean"
	Unknown Unit = "unknown" // anything else, or a mixture
)

// dimension is the powers of the units in a value. Its zero is a plain number.
type dimension struct {
	price, amount, volume float64
	// symbol is the frame's whose price or volume it is.
	symbol  string
	unknown bool
}

var unknown = dimension{unknown: true}

func (d dimension) plain() bool { return d == dimension{} }

func (d dimension) power(exponent float64) dimension {
	return dimension{d.price * exponent, d.amount * exponent, d.volume * exponent, d.symbol, d.unknown}.tidy()
}

func (d dimension) times(other dimension) dimension {
	if d.price == 0 && d.volume == 0 {
		d.symbol = other.symbol
	}
	// One token's price over another's is no plain number: it would date a masked backtest.
	mixed := (other.price != 0 || other.volume != 0) && d.symbol != other.symbol
	return dimension{d.price + other.price, d.amount + other.amount, d.volume + other.volume, d.symbol,
		d.unknown || other.unknown || mixed}.tidy()
}

func (d dimension) tidy() dimension {
	if d.unknown {
		return unknown
	}
	if d.price == 0 && d.volume == 0 {
		d.symbol = ""
	}
	return d
}

// The rules by which an operation's result gets its dimension from its arguments.

func plainResult(*Node) dimension   { return dimension{} }
func unknownResult(*Node) dimension { return unknown }
func likeFirst(n *Node) dimension   { return n.args[0].dimension }
func product(n *Node) dimension     { return n.args[0].dimension.times(n.args[1].dimension) }
func quotient(n *Node) dimension    { return n.args[0].dimension.times(n.args[1].dimension.power(-1)) }
func root(n *Node) dimension        { return n.args[0].dimension.power(0.5) }

func raised(n *Node) dimension {
	if exponent, fixed := n.args[1].Constant(); fixed {
		return n.args[0].dimension.power(exponent)
	}
	return onlyPlain(n)
}

func onlyPlain(n *Node) dimension {
	for _, arg := range n.args {
		if !arg.dimension.plain() {
			return unknown
		}
	}
	return dimension{}
}

// alike is for the last two arguments of a sum or a choice, which should measure
// the same thing. A constant takes the other's unit, as in close - 2000.
func alike(n *Node) dimension {
	a, b := n.args[len(n.args)-2], n.args[len(n.args)-1]
	if b.dimension.plain() {
		a, b = b, a
	}
	value, fixed := a.Constant()
	switch {
	case a.dimension == b.dimension:
		return a.dimension
	case fixed:
		n.level = value != 0
		return b.dimension
	case a.dimension.plain():
		a.level = true
	}
	return unknown
}

func compared(n *Node) dimension {
	alike(n)
	return dimension{}
}

// Unit returns what the node measures and, for another token's price or volume,
// that token. A constant's unit is unknown: 2000 may be a price.
func (n *Node) Unit() (unit Unit, symbol string) {
	d := n.dimension
	symbol, d.symbol = d.symbol, ""
	switch {
	case n.Truth:
		return Boolean, ""
	case d == dimension{price: 1}:
		return Price, symbol
	case d == dimension{volume: 1}:
		return Volume, symbol
	case d == dimension{amount: 1}:
		return Amount, ""
	case d.plain() && !n.level && n.frame != nil:
		return Number, ""
	}
	return Unknown, ""
}

// StatesLevel reports whether a number written in the node's expression may be a
// price, an amount or a volume, as in close < 2000.
func (n *Node) StatesLevel() bool {
	found := n.frame == nil && !n.Truth
	n.Walk(func(beneath *Node) bool {
		found = found || beneath.level
		return !found
	})
	return found
}
