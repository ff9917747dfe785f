// Package trade holds the vocabulary of trading: exact amounts, orders, fills,
// positions and exit rules. It does no I/O.
package trade

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"
)

// Currency is what an Amount counts.
type Currency struct {
	Symbol   string `json:"symbol"`
	Decimals uint8  `json:"decimals"`
}

// Token is a currency that lives in a contract.
type Token struct {
	Currency
	Address common.Address `json:"address"`
}

var (
	// USD counts dollars as finely as Chainlink prices them.
	USD = Currency{Symbol: "USD", Decimals: 8}
	// Ether counts gas.
	Ether = Currency{Symbol: "ETH", Decimals: 18}
)

// amountDigitsMax is the length of the largest uint256.
const amountDigitsMax = 78

// Amount is an immutable, signed, whole number of a currency's smallest unit.
// The zero value is nothing, and mixes with any currency. Mixing two different
// currencies is a bug, and panics.
type Amount struct {
	currency Currency
	units    *big.Int // never mutated; nil is zero
}

// fresh returns a zero with room for any ordinary amount, so that a result takes
// one allocation and not two. A backtest makes dozens for each swap.
func fresh() *big.Int {
	n := new(struct {
		big.Int
		words [4]big.Word
	})
	return n.SetBits(n.words[:0])
}

// Units returns an amount of n smallest units. It copies n.
func (c Currency) Units(n *big.Int) Amount { return Amount{c, new(big.Int).Set(n)} }

// Int returns an amount of n smallest units.
func (c Currency) Int(n int64) Amount { return Amount{c, fresh().SetInt64(n)} }

// Zero returns nothing of this currency.
func (c Currency) Zero() Amount { return Amount{currency: c} }

// Parse reads a plain decimal number of whole tokens, such as "0.3", exactly.
func (c Currency) Parse(text string) (Amount, error) {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if whole+fraction == "" || strings.Trim(whole+fraction, "0123456789") != "" || len(whole) > amountDigitsMax {
		return Amount{}, fmt.Errorf("%.90q is not an amount; write a plain number such as 100 or 0.25", text)
	}
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > int(c.Decimals) {
		return Amount{}, fmt.Errorf("%.90s has %d decimals but %s has only %d; round it", text,
			len(fraction), c.Symbol, c.Decimals)
	}
	units, _ := new(big.Int).SetString("0"+whole+fraction+strings.Repeat("0", int(c.Decimals)-len(fraction)), 10)
	if negative {
		units.Neg(units)
	}
	return Amount{c, units}, nil
}

// MustParse is Parse for constants.
func (c Currency) MustParse(text string) Amount {
	a, err := c.Parse(text)
	if err != nil {
		panic(err)
	}
	return a
}

// FromFloat turns a size in whole tokens into an amount, rounded down. It takes the number as
// it would be written, so a size of 100.1 is exactly that.
func (c Currency) FromFloat(whole float64) Amount {
	return c.Units(decimal.NewFromFloat(whole).Shift(int32(c.Decimals)).BigInt())
}

// Approximate returns the amount just below an estimate in whole tokens. It is
// for simulated prices and fills, never for the books of a real vault.
func (c Currency) Approximate(whole float64) Amount {
	scaled := whole * math.Pow10(int(c.Decimals))
	if math.IsNaN(scaled) || math.IsInf(scaled, 0) {
		return c.Zero()
	}
	if math.Abs(scaled) < math.MaxInt64 {
		return c.Int(int64(scaled))
	}
	units, _ := big.NewFloat(scaled).Int(nil)
	return Amount{c, units}
}

var zero = new(big.Int)

func (a Amount) big() *big.Int {
	if a.units == nil {
		return zero
	}
	return a.units
}

// Currency returns what the amount counts.
func (a Amount) Currency() Currency { return a.currency }

// Units returns a copy of the number of smallest units.
func (a Amount) Units() *big.Int { return new(big.Int).Set(a.big()) }

// Sign is -1, 0 or 1.
func (a Amount) Sign() int { return a.big().Sign() }

// IsZero reports whether the amount is nothing.
func (a Amount) IsZero() bool { return a.Sign() == 0 }

func (a Amount) shared(b Amount) Currency {
	switch {
	case a.currency == b.currency, b.currency == Currency{}:
		return a.currency
	case a.currency == Currency{}:
		return b.currency
	}
	panic(fmt.Sprintf("trade: %s mixed with %s", a, b))
}

// Cmp is -1, 0 or 1 as a is below, equal to or above b.
func (a Amount) Cmp(b Amount) int {
	a.shared(b)
	return a.big().Cmp(b.big())
}

// Add returns a + b.
func (a Amount) Add(b Amount) Amount {
	if b.IsZero() {
		return Amount{a.shared(b), a.units}
	}
	if a.IsZero() {
		return Amount{a.shared(b), b.units}
	}
	return Amount{a.shared(b), fresh().Add(a.big(), b.big())}
}

// Sub returns a - b.
func (a Amount) Sub(b Amount) Amount {
	if b.IsZero() {
		return Amount{a.shared(b), a.units}
	}
	return Amount{a.shared(b), fresh().Sub(a.big(), b.big())}
}

// Neg returns -a.
func (a Amount) Neg() Amount { return Amount{a.currency, fresh().Neg(a.big())} }

// Min returns the smaller of a and b.
func (a Amount) Min(b Amount) Amount {
	if a.Cmp(b) <= 0 {
		return a
	}
	return b
}

// mulDiv returns x·y/z for a positive z, rounded toward an infinity.
func mulDiv(x, y, z *big.Int, up bool) *big.Int {
	product := fresh().Mul(x, y)
	if !up {
		return product.Div(product, z)
	}
	return product.Neg(product.Div(product.Neg(product), z))
}

var bpsWhole = big.NewInt(10_000)

// MulBpsDown returns a × bps / 10,000, rounded down.
func (a Amount) MulBpsDown(bps int) Amount {
	return Amount{a.currency, mulDiv(a.big(), big.NewInt(int64(bps)), bpsWhole, false)}
}

// MulBpsUp returns a × bps / 10,000, rounded up.
func (a Amount) MulBpsUp(bps int) Amount {
	return Amount{a.currency, mulDiv(a.big(), big.NewInt(int64(bps)), bpsWhole, true)}
}

// ShareDown returns a × part / whole, rounded down. whole must be positive.
func (a Amount) ShareDown(part, whole Amount) Amount {
	if part.Cmp(whole) == 0 {
		return a
	}
	return Amount{a.currency, mulDiv(a.big(), part.big(), whole.big(), false)}
}

var powersOfTen = func() (powers [37]*big.Int) {
	powers[0] = big.NewInt(1)
	for i := 1; i < len(powers); i++ {
		powers[i] = new(big.Int).Mul(powers[i-1], big.NewInt(10))
	}
	return powers
}()

func pow10(n uint8) *big.Int {
	if int(n) < len(powersOfTen) {
		return powersOfTen[n]
	}
	return new(big.Int).Exp(powersOfTen[1], big.NewInt(int64(n)), nil)
}

// ValueDown returns what a is worth at a price for one whole token, in the
// price's currency, rounded down.
func (a Amount) ValueDown(price Amount) Amount {
	return Amount{price.currency, mulDiv(a.big(), price.big(), pow10(a.currency.Decimals), false)}
}

// ValueUp is ValueDown rounded up.
func (a Amount) ValueUp(price Amount) Amount {
	return Amount{price.currency, mulDiv(a.big(), price.big(), pow10(a.currency.Decimals), true)}
}

// ConvertUp returns what a is worth in another currency, rounded up, given the
// price of one whole token of each. It returns zero when toPrice is unknown.
func (a Amount) ConvertUp(price Amount, to Currency, toPrice Amount) Amount {
	price.shared(toPrice)
	if toPrice.Sign() <= 0 {
		return to.Zero()
	}
	numerator := new(big.Int).Mul(price.big(), pow10(to.Decimals))
	denominator := new(big.Int).Mul(toPrice.big(), pow10(a.currency.Decimals))
	return Amount{to, mulDiv(a.big(), numerator, denominator, true)}
}

// Float estimates the amount in whole tokens, for ratios and display.
func (a Amount) Float() float64 {
	scale := math.Pow10(int(a.currency.Decimals))
	if n := a.big(); n.IsInt64() {
		return float64(n.Int64()) / scale // several times faster
	}
	units, _ := a.units.Float64()
	return units / scale
}

func (a Amount) fixed() string {
	var digits string
	if n := a.big(); n.IsUint64() {
		digits = strconv.FormatUint(n.Uint64(), 10) // several times faster
	} else {
		digits = strings.TrimPrefix(n.String(), "-")
	}
	if decimals := int(a.currency.Decimals); decimals > 0 {
		digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
		digits = digits[:len(digits)-decimals] + "." + digits[len(digits)-decimals:]
	}
	if a.Sign() < 0 {
		return "-" + digits
	}
	return digits
}

// Decimal writes the amount exactly, in whole tokens, without trailing zeros.
func (a Amount) Decimal() string {
	if a.currency.Decimals == 0 {
		return a.fixed()
	}
	return strings.TrimSuffix(strings.TrimRight(a.fixed(), "0"), ".")
}

// String writes the amount exactly, with its symbol.
func (a Amount) String() string { return strings.TrimSpace(a.Decimal() + " " + a.currency.Symbol) }

// MarshalText writes every decimal and the symbol, as in "100.000000 USDC", so
// the text alone restores the currency.
func (a Amount) MarshalText() ([]byte, error) {
	return []byte(strings.TrimSpace(a.fixed() + " " + a.currency.Symbol)), nil
}

// UnmarshalText reads what MarshalText wrote.
func (a *Amount) UnmarshalText(text []byte) error {
	number, symbol, _ := strings.Cut(string(text), " ")
	_, fraction, _ := strings.Cut(number, ".")
	if len(fraction) > math.MaxUint8 || symbol == "" && number != "0" {
		return fmt.Errorf("%.90q is not an amount with its currency", text)
	}
	parsed, err := Currency{Symbol: symbol, Decimals: uint8(len(fraction))}.Parse(number)
	if err != nil {
		return err
	}
	*a = parsed
	return nil
}
