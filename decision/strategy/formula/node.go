package formula

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"

	"zqagent/market"
)

// Key is the same for two nodes, of any graphs, when they compute the same thing
// in the same way, and so give the same bits for the same candles and inputs.
type Key [sha256.Size]byte

// Node is one step of a computation.
type Node struct {
	Key Key
	// Truth is set when its value is true or false, and not a number.
	Truth bool
	// OnAccount is set when it depends on the account or the position. Such a node
	// has no past, and every node that depends on it is OnAccount too.
	OnAccount bool
	// Lookback is how many earlier candles of the strategy's timeframe it needs to
	// have a value at all.
	Lookback int

	op    *operation
	args  []*Node
	frame *frame // nil for a constant
	// number is a constant's value, periods an indicator's, and name a leaf's or an input's.
	number  float64
	periods [2]int
	name    string

	slot int
	// settling is Lookback for a value that no longer depends on where history starts.
	settling     int
	onConfidence bool
	dimension    dimension
	// level is set when a plain number in it stands for a price, an amount or a volume.
	level bool
	// source is what the user wrote, where the node was first needed.
	source ast.Node
}

// frame is a series of candles: one token's, at one length.
type frame struct {
	// symbol is empty for the token that is being decided on.
	symbol string
	length time.Duration
	// leaves has the nodes of the candleFields, whose slots follow each other.
	leaves []*Node
}

// candleFields are what a frame knows of its last candle. Strategies have no
// name for the last, which is when the candle closed, in Unix seconds.
var candleFields = []string{"open", "high", "low", "close", "volume", "time"}

const (
	openField = iota
	highField
	lowField
	closeField
	volumeField
	timeField
)

func (n *Node) key() Key {
	text := append(append([]byte(n.op.name), 0), n.name...)
	var length time.Duration
	if n.frame != nil {
		text, length = append(append(text, 0), strings.ToUpper(n.frame.symbol)...), n.frame.length
	}
	text = append(text, 0)
	numbers := [...]uint64{math.Float64bits(n.number), uint64(n.periods[0]), uint64(n.periods[1]), uint64(length)}
	for _, number := range numbers {
		text = binary.BigEndian.AppendUint64(text, number)
	}
	for _, arg := range n.args {
		text = append(text, arg.Key[:]...)
	}
	return sha256.Sum256(text)
}

// Constant returns the node's value, if it is the same at every candle.
func (n *Node) Constant() (float64, bool) { return n.number, n.frame == nil }

// ReadsMoreThanFunds reports whether the node is a part of a candle or of the position.
func (n *Node) ReadsMoreThanFunds() bool {
	return n.op == leaf && n.name != "equity" && n.name != "cash" && n.name != "confidence"
}

// Walk visits the node and all that it depends on, each once. It does not go
// beneath a node for which visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	seen := map[*Node]bool{}
	var walk func(*Node)
	walk = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		if visit(n) {
			for _, arg := range n.args {
				walk(arg)
			}
		}
	}
	walk(n)
}

// Lack says why a node that Machine.Cause returned has no value.
func (g *Graph) Lack(n *Node) string {
	switch {
	case n.op == leaf && (n.name == "entry" || n.name == "profit_pct" || slices.Contains(unreserved, n.name)):
		return n.name + " is not known without a position"
	case n.op == leaf && n.OnAccount:
		return n.name + " is not known"
	case n.op == leaf:
		return "there is no candle yet"
	case n.op == otherToken:
		return n.args[0].frame.symbol + " has no candle at that time"
	case n.op.lack == "":
		return "a number in it is too large"
	}
	return brief(n.source) + g.whose(n.frame) + " " + n.op.lack
}

// whose is what follows an expression that is not of the token's own candles.
func (g *Graph) whose(f *frame) (text string) {
	if f.symbol != "" {
		text += " of " + f.symbol
	}
	if f.length != g.own.length {
		text += fmt.Sprintf(" on %s candles", market.FormatTimeframe(f.length))
	}
	return text
}
