// Package route finds and quotes the Uniswap pools through which a token trades against the base.
// Its survey says whether a token is fit to trade at one order size. Listing a token, a dry run
// and the table of tokens all go by that, and so agree.
package route

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"zqagent/chain/rpc"
	"zqagent/internal/lists"
)

const (
	// HopsMax is the most pools that a route crosses.
	HopsMax = 3
	// Fees are in millionths.
	feeWhole = 1_000_000
	feeV2    = 3000
	feeBytes = 3
)

// Tiers are the fees at which Uniswap V3 has pools.
var Tiers = []uint32{100, 500, 3000, 10_000}

// Hop is one pool, and the token that it gives.
type Hop struct {
	Tier uint32 // V3's fee; 0 is a V2 pool, which is always a route by itself
	To   common.Address
}

// Route leads from one token to another. Routes compare with ==.
type Route struct {
	From  common.Address
	hops  [HopsMax]Hop
	count int
}

// Direct returns the route through one pool.
func Direct(from common.Address, tier uint32, to common.Address) Route {
	return Route{From: from}.Then(tier, to)
}

// Then returns the route with one more pool, for which it must have room.
func (r Route) Then(tier uint32, to common.Address) Route {
	r.hops[r.count] = Hop{tier, to}
	r.count++
	return r
}

// Hops returns the pools, in order.
func (r Route) Hops() []Hop { return r.hops[:r.count] }

// Tokens returns the tokens, from the first to the last.
func (r Route) Tokens() []common.Address {
	return append([]common.Address{r.From}, lists.Map(r.Hops(), func(h Hop) common.Address { return h.To })...)
}

// To returns the last token.
func (r Route) To() common.Address { return r.Tokens()[r.count] }

// V2 reports whether the route is a Uniswap V2 pool.
func (r Route) V2() bool { return r.hops[0].Tier == 0 }

// NeedsAdapter reports whether a vault can take the route only through an adapter.
func (r Route) NeedsAdapter() bool { return r.count > 1 }

// Reverse returns the way back.
func (r Route) Reverse() Route {
	tokens, back := r.Tokens(), Route{From: r.To()}
	for i, hop := range slices.Backward(r.Hops()) {
		back = back.Then(hop.Tier, tokens[i])
	}
	return back
}

// Millionths is the sum of the pools' fees.
func (r Route) Millionths() (sum int) {
	if r.V2() {
		return feeV2
	}
	for _, hop := range r.Hops() {
		sum += int(hop.Tier)
	}
	return sum
}

// Fee is the same as a fraction. It overstates by the fee on the fee, a few millionths.
func (r Route) Fee() float64 { return float64(r.Millionths()) / feeWhole }

// Pack writes the route as Uniswap V3 does: a token, a fee of three bytes, a token, and so on.
func (r Route) Pack() []byte {
	packed := r.From.Bytes()
	for _, hop := range r.Hops() {
		packed = slices.Concat(packed, big.NewInt(int64(hop.Tier)).FillBytes(make([]byte, feeBytes)), hop.To[:])
	}
	return packed
}

// Unpack reads what Pack writes, and reports whether that is a V3 route between the two tokens.
func Unpack(packed []byte, from, to common.Address) (Route, bool) {
	const hopBytes = feeBytes + common.AddressLength
	rest := len(packed) - common.AddressLength
	if rest < hopBytes || rest > HopsMax*hopBytes || rest%hopBytes != 0 {
		return Route{}, false
	}
	r := Route{From: common.Address(packed)}
	for hop := range slices.Chunk(packed[common.AddressLength:], hopBytes) {
		r = r.Then(uint32(new(big.Int).SetBytes(hop[:feeBytes]).Uint64()), common.Address(hop[feeBytes:]))
	}
	if r.From == to {
		r = r.Reverse()
	}
	return r, r.From == from && r.To() == to && !r.V2() && r.Millionths() < feeWhole
}

// Parse reads a route as people write it, such as USDC/500/WETH/3000/LINK or
// USDC/V2/WETH, from either end. find gives a token's address by its name.
func Parse(text string, from, to common.Address, find func(name string) (common.Address, error)) (Route, error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/,> ", r) })
	if len(parts)%2 == 0 || len(parts) < 3 || len(parts) > 2*HopsMax+1 {
		return Route{}, fmt.Errorf("it is not tokens with a pool's fee tier between each two, "+
			"for 1 to %d pools; write it as in USDC/500/WETH/3000/LINK", HopsMax)
	}
	first, err := find(parts[0])
	if err != nil {
		return Route{}, err
	}
	r := Route{From: first}
	for hop := range slices.Chunk(parts[1:], 2) {
		tier, malformed := strconv.ParseUint(hop[0], 10, 32)
		isV2 := strings.EqualFold(hop[0], "V2") && len(parts) == 3
		if !isV2 && (malformed != nil || tier == 0 || tier >= feeWhole/HopsMax) {
			return Route{}, fmt.Errorf("%.20q is no fee tier; give one of Uniswap V3's, "+
				"such as 500 for 0.05%%, or V2 for a route of one pool", hop[0])
		}
		token, err := find(hop[1])
		if err != nil {
			return Route{}, err
		}
		if slices.Contains(r.Tokens(), token) {
			return Route{}, fmt.Errorf("it comes to %.42s twice; name each token once", hop[1])
		}
		r = r.Then(uint32(tier), token)
	}
	if r.From == to {
		r = r.Reverse()
	}
	if r.From != from || r.To() != to {
		return Route{}, errors.New("it does not join the base and the token; start it with trading.base, " +
			"and end it with the token")
	}
	return r, nil
}

// CheckPath is Parse for the settings, which want only the error.
func CheckPath(text string, from, to common.Address, find func(string) (common.Address, error)) error {
	_, err := Parse(text, from, to, find)
	return err
}

// Text writes the route as Parse reads it.
func (r Route) Text(name func(common.Address) string) string {
	if r.V2() {
		return name(r.From) + "/V2/" + name(r.To())
	}
	text := name(r.From)
	for _, hop := range r.Hops() {
		text += fmt.Sprintf("/%d/%s", hop.Tier, name(hop.To))
	}
	return text
}

// Describe names the route in a sentence.
func (r Route) Describe(name func(common.Address) string) string {
	fee := decimal.New(int64(r.Millionths()), -4)
	switch {
	case r.NeedsAdapter():
		return fmt.Sprintf("Uniswap V3's pools %s (%s%% in all)", r.Text(name), fee)
	case r.V2():
		return fmt.Sprintf("Uniswap V2's %s%% pool", fee)
	}
	return fmt.Sprintf("Uniswap V3's %s%% pool", fee)
}

// QuoteCall asks what the route gives for an amount of its first token. The
// quoter is V2's router, or V3's QuoterV2.
func (r Route) QuoteCall(quoter common.Address, amountIn *big.Int) (c *rpc.Call) {
	switch {
	case r.NeedsAdapter():
		c = rpc.NewCall(quoter, "quoteExactInput", r.Pack(), amountIn)
	case r.V2():
		c = rpc.NewCall(quoter, "getAmountsOut", amountIn, r.Tokens())
	default:
		c = rpc.NewCall(quoter, "quoteExactInputSingle", struct {
			TokenIn, TokenOut         common.Address
			AmountIn, Fee, PriceLimit *big.Int
		}{r.From, r.To(), amountIn, big.NewInt(int64(r.Millionths())), new(big.Int)})
	}
	c.Costly = true
	return c
}

// Quoted reads a QuoteCall's output, which is zero if there is none.
func (r Route) Quoted(c *rpc.Call) *big.Int {
	switch {
	case !c.Gave(4):
		return new(big.Int)
	case r.V2():
		return c.Word(3) // after the array's offset, length and input
	}
	return c.Word(0)
}
