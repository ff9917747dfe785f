package tools

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"zqagent/internal/plain"
)

const (
	expressionBytesMax = 500
	// bitsMax bounds every numerator and denominator, at some 1,200 digits.
	bitsMax = 4096
	// placesShown is how far a decimal that never ends is written.
	placesShown = 18
)

var (
	errTooLarge = errors.New("a number is too large: more than 1,200 digits")
	errByZero   = errors.New("division by zero")

	// numeral allows commas only between groups of three, so "1,5" is refused
	// and not misread.
	numeral   = regexp.MustCompile(`^((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE]([-+]?\d+))?`)
	spellings = strings.NewReplacer("**", "^", "×", "*", "÷", "/", "−", "-")
)

type calculatorArgs struct {
	Expression string `json:"expression"`
}

func calculator(_ context.Context, _ *Env, args calculatorArgs) (string, error) {
	if len(args.Expression) > expressionBytesMax {
		return "", fmt.Errorf("the expression is longer than %d characters", expressionBytesMax)
	}
	p := parser{rest: spellings.Replace(args.Expression)}
	value := p.sum()
	if strings.TrimSpace(p.rest) != "" {
		p.expected("an operator")
	}
	if p.err != nil {
		return "", p.err
	}
	if places, ends := value.FloatPrec(); ends {
		return value.FloatString(places), nil
	}
	return fmt.Sprintf("%s, about %s", value.RatString(), value.FloatString(placesShown)), nil
}

// parser evaluates as it reads. After its first error it reads no further.
type parser struct {
	rest string
	err  error
}

func (p *parser) fail(err error) *big.Rat {
	if p.err == nil {
		p.err, p.rest = err, ""
	}
	return new(big.Rat)
}

func (p *parser) expected(what string) *big.Rat {
	if p.rest == "" {
		return p.fail(fmt.Errorf("expected %s at the end", what))
	}
	return p.fail(fmt.Errorf("expected %s at %s", what, plain.Quote(p.rest, 20)))
}

func (p *parser) take(symbol string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), symbol)
	return found
}

func bits(x *big.Rat) int { return max(x.Num().BitLen(), x.Denom().BitLen()) }

func (p *parser) bounded(x *big.Rat) *big.Rat {
	if bits(x) > bitsMax {
		return p.fail(errTooLarge)
	}
	return x
}

func (p *parser) sum() *big.Rat {
	for x := p.product(); ; x = p.bounded(x) {
		switch {
		case p.take("+"):
			x.Add(x, p.product())
		case p.take("-"):
			x.Sub(x, p.product())
		default:
			return x
		}
	}
}

func (p *parser) product() *big.Rat {
	for x := p.signed(); ; x = p.bounded(x) {
		switch {
		case p.take("*"):
			x.Mul(x, p.signed())
		case p.take("/"):
			y := p.signed()
			if y.Sign() == 0 {
				return p.fail(errByZero)
			}
			x.Quo(x, y)
		default:
			return x
		}
	}
}

// signed binds a power tighter than a sign, and powers from the right.
func (p *parser) signed() *big.Rat {
	switch {
	case p.take("-"):
		x := p.signed()
		return x.Neg(x)
	case p.take("+"):
		return p.signed()
	}
	x := p.operand()
	if p.take("%") {
		x.Quo(x, big.NewRat(100, 1))
		if numeral.MatchString(strings.TrimSpace(p.rest)) {
			return p.fail(errors.New("% means percent here, not a remainder"))
		}
	}
	if p.take("^") {
		return p.power(x, p.signed())
	}
	return x
}

// power judges the result's size before it computes anything.
func (p *parser) power(x, y *big.Rat) *big.Rat {
	n := new(big.Int).Abs(y.Num())
	switch {
	case !y.IsInt():
		return p.fail(errors.New("an exponent must be a whole number, for the result to be exact"))
	case x.Sign() == 0 && y.Sign() < 0:
		return p.fail(errByZero)
	case bits(x) > 1 && (n.BitLen() > 31 || int64(bits(x)-1)*n.Int64() > bitsMax):
		return p.fail(errTooLarge)
	case y.Sign() < 0:
		x.Inv(x)
	}
	return p.bounded(new(big.Rat).SetFrac(new(big.Int).Exp(x.Num(), n, nil), new(big.Int).Exp(x.Denom(), n, nil)))
}

func (p *parser) operand() *big.Rat {
	if p.take("(") {
		x := p.sum()
		if !p.take(")") {
			return p.expected(`")"`)
		}
		return x
	}
	parts := numeral.FindStringSubmatch(p.rest)
	if parts == nil {
		return p.expected("a number")
	}
	p.rest = p.rest[len(parts[0]):]
	x, _ := new(big.Rat).SetString(strings.ReplaceAll(parts[1], ",", ""))
	if parts[2] == "" {
		return x
	}
	exponent, err := strconv.ParseInt(parts[2], 10, 32)
	if err != nil {
		return p.fail(errTooLarge)
	}
	return p.bounded(x.Mul(x, p.power(big.NewRat(10, 1), big.NewRat(exponent, 1))))
}
