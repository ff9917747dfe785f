package owner

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"zqagent/configs"
	"zqagent/internal/show"
	"zqagent/trade"
)

const (
	// All stands for a whole balance.
	All = "all"

	decimalsMax = 36
	// deviationBpsUnknown is assumed of a feed that the settings do not describe.
	deviationBpsUnknown = 50
)

// ether is the chain's own money, which has no contract.
var ether = trade.Token{Currency: trade.Ether}

// ParseAddress reads an address, and holds one in mixed case to its checksum.
// Its errors do not quote the text, which may be a key pasted by mistake.
func ParseAddress(text string) (common.Address, error) {
	text = strings.TrimSpace(text)
	address := common.HexToAddress(text)
	switch digits := text[max(0, len(text)-2*common.AddressLength):]; {
	case !common.IsHexAddress(text) || address == nobody:
		return nobody, refusef("this is no address; give 0x and 40 hex digits, not all zero")
	case digits != strings.ToLower(digits) && digits != strings.ToUpper(digits) && digits != address.Hex()[2:]:
		return nobody, refusef("the address fails its checksum, so it has a typing error; copy it again")
	}
	return address, nil
}

// parseAmount reads an amount above zero.
func parseAmount(currency trade.Currency, text string) (trade.Amount, error) {
	amount, err := currency.Parse(text)
	switch {
	case err != nil:
		return amount, refusal{err}
	case amount.Sign() <= 0:
		return amount, refusef("%s is no amount to move; give one above zero", amount)
	case amount.Units().BitLen() > 8*wordBytes:
		return amount, refusef("the amount is more %s than can exist; check it", currency.Symbol)
	}
	return amount, nil
}

// addressOf finds a token by its address, or by its symbol in the settings. What
// a token calls itself never counts, since any token can call itself USDC.
func (d *Desk) addressOf(name string) (common.Address, error) {
	if token, ok := d.Network.Token(name); ok {
		return token.Address, nil
	}
	if strings.HasPrefix(strings.ToLower(name), "0x") {
		return ParseAddress(name)
	}
	var symbols []string
	for _, token := range d.Network.Tokens {
		symbols = append(symbols, token.Symbol)
	}
	return nobody, refusef("%s has no token %.20q; choose among %s, or add it under chain.tokens", d.Network.Name, name, strings.Join(symbols, ", "))
}

// named returns ether or the token that the owner named.
func (d *Desk) named(ctx context.Context, name string) (trade.Token, error) {
	if strings.EqualFold(name, ether.Symbol) {
		return ether, nil
	}
	address, err := d.addressOf(name)
	if err != nil {
		return trade.Token{}, err
	}
	token, err := d.token(ctx, address)
	if errors.Is(err, errSilent) {
		return token, refusal{err}
	}
	return token, err
}

func (d *Desk) configured(address common.Address) (configs.Token, bool) {
	for _, token := range d.Network.Tokens {
		if token.Address == address {
			return token, true
		}
	}
	return configs.Token{}, false
}

var plainSymbol = regexp.MustCompile(`^[\w.]{1,16}$`)

// symbol is a token's name in the settings, or else its own with its address.
func (d *Desk) symbol(ctx context.Context, address common.Address) string {
	if token, ok := d.configured(address); ok {
		return token.Symbol
	}
	own, err := read(ctx, d, address, encode("symbol()"), func(out []byte) (string, error) {
		return abi.UnpackRevert(append(encode("Error(string)"), out...)) // the same encoding: one string
	})
	if err != nil || !plainSymbol.MatchString(own) {
		return address.Hex()
	}
	return own + ":" + address.Hex()
}

func (d *Desk) decimals(ctx context.Context, contract common.Address) (uint8, error) {
	return read(ctx, d, contract, encode("decimals()"), func(out []byte) (uint8, error) {
		n, err := asNumber(out)
		if err != nil || n.Cmp(big.NewInt(decimalsMax)) > 0 {
			return 0, errSilent
		}
		return uint8(n.Uint64()), nil
	})
}

func (d *Desk) token(ctx context.Context, address common.Address) (trade.Token, error) {
	decimals, err := d.decimals(ctx, address)
	return trade.Token{Currency: trade.Currency{Symbol: d.symbol(ctx, address), Decimals: decimals}, Address: address}, err
}

func (d *Desk) balance(ctx context.Context, token trade.Token, account common.Address) (trade.Amount, error) {
	if token == ether {
		var wei hexutil.Big
		err := d.Client.Call(ctx, &wei, "eth_getBalance", account, d.head.Number)
		return ether.Units(wei.ToInt()), err
	}
	units, err := read(ctx, d, token.Address, encode("balanceOf(address)", account.Big()), asNumber)
	if err != nil {
		return token.Zero(), err
	}
	return token.Units(units), nil
}

func transfer(to common.Address, amount trade.Amount) []byte {
	return encode("transfer(address,uint256)", to.Big(), amount.Units())
}

// isKey reports whether an account is a key's, with or without an EIP-7702 delegation.
func (d *Desk) isKey(ctx context.Context, account common.Address) (bool, error) {
	code, err := d.code(ctx, account)
	_, delegated := types.ParseDelegation(code)
	return len(code) == 0 || delegated, err
}

// feed is a token's dollar feed.
type feed struct {
	address common.Address
	maxAge  time.Duration
}

func feedOf(token configs.Token) feed { return feed{token.Feed, token.FeedMaxAge} }

// deviationBps is how far a fresh answer may be from the market.
func (d *Desk) deviationBps(f feed) int {
	for _, token := range d.Network.Tokens {
		if token.Feed == f.address {
			return token.FeedDeviationBps
		}
	}
	return deviationBpsUnknown
}

// price is a feed's last answer.
type price struct {
	usd     trade.Amount // zero when there is none
	trouble string       // why the vault would not trade on it
}

func (d *Desk) price(ctx context.Context, f feed) (price, error) {
	none := price{trade.USD.Zero(), "gives no price"}
	round, err := read(ctx, d, f.address, encode("latestRoundData()"), func(out []byte) ([]byte, error) {
		if len(out) < 5*wordBytes {
			return nil, errSilent
		}
		return out, nil
	})
	if err != nil {
		return none, unlessSilent(err)
	}
	decimals, err := d.decimals(ctx, f.address)
	answer, updated := new(big.Int).SetBytes(round[wordBytes:2*wordBytes]), new(big.Int).SetBytes(round[3*wordBytes:4*wordBytes])
	if negative := answer.Bit(8*wordBytes-1) == 1; err != nil || negative {
		return none, unlessSilent(err)
	}
	p := price{usd: trade.Currency{Symbol: "USD", Decimals: decimals}.Units(answer).ValueDown(trade.USD.MustParse("1"))}
	switch age := d.now() - whole(updated); {
	case p.usd.IsZero():
		return none, nil
	case age < 0:
		p.trouble = "is dated ahead of the chain"
	case age > int64(f.maxAge/time.Second):
		p.trouble = fmt.Sprintf("is %s old", show.Span(span(age)))
	}
	return p, nil
}

func unlessSilent(err error) error {
	if errors.Is(err, errSilent) {
		return nil
	}
	return err
}

// wholeMax is far above any real limit or time, and within year 9999.
const wholeMax = 200_000_000_000

// whole keeps "never" and "no limit", written as huge numbers, from wrapping around.
func whole(n *big.Int) int64 {
	if !n.IsInt64() {
		return wholeMax
	}
	return min(n.Int64(), wholeMax)
}

func span(seconds int64) time.Duration {
	const twoCenturies = 200 * 365 * 24 * 3600
	return time.Duration(min(seconds, twoCenturies)) * time.Second
}

func stamp(unix int64) string { return show.Time(unix) + " UTC" }
