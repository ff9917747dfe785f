package owner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"zqagent/chain/oracle"
	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/trade"
)

const (
	// All stands for a whole balance.
	All = "all"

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
	case !common.IsHexAddress(text) || address == noAddress:
		return noAddress, refusef("this is no address; give 0x and 40 hex digits, not all zero")
	case digits != strings.ToLower(digits) && digits != strings.ToUpper(digits) && digits != address.Hex()[2:]:
		return noAddress, refusef("the address fails its checksum, so it has a typing error; copy it again")
	}
	return address, nil
}

// parseAmount reads an amount above zero.
func parseAmount(currency trade.Currency, text string) (trade.Amount, error) {
	amount, err := currency.Parse(text)
	switch {
	case err != nil:
		return amount, refusef("%w", err)
	case amount.Sign() <= 0:
		return amount, refusef("%s is no amount to move; give one above zero", amount)
	case amount.Units().BitLen() > 256:
		return amount, refusef("the amount is more %s than can exist; check it", currency.Symbol)
	}
	return amount, nil
}

// addressOf finds a token by its address, or by its symbol in the settings. What
// a token calls itself never counts, since any token can call itself USDC.
func (d *Desk) addressOf(name string) (common.Address, error) {
	address, err := d.Network.Address(name)
	switch {
	case err == nil:
		return address, nil
	case strings.HasPrefix(strings.ToLower(name), "0x"):
		return ParseAddress(name)
	}
	return noAddress, refusef("%w", err)
}

// tokenNamed returns ether or the token that the owner named.
func (d *Desk) tokenNamed(ctx context.Context, name string) (trade.Token, error) {
	if strings.EqualFold(name, ether.Symbol) {
		return ether, nil
	}
	address, err := d.addressOf(name)
	if err != nil {
		return trade.Token{}, err
	}
	token, err := d.token(ctx, address)
	if errors.Is(err, errNoAnswer) {
		return token, refusef("%w", err)
	}
	return token, err
}

func (d *Desk) configured(address common.Address) (configs.Token, bool) {
	return lists.Find(d.Network.Tokens, func(t configs.Token) bool { return t.Address == address })
}

// token describes a token by its name in the settings, or else by its own with its
// address. Beside errNoAnswer it still has the name.
func (d *Desk) token(ctx context.Context, address common.Address) (trade.Token, error) {
	calls := d.tokenCalls(address)
	err := d.read(ctx, calls...)
	places, ok := calls[0].Decimals()
	token := trade.Token{Currency: trade.Currency{Symbol: address.Hex(), Decimals: places}, Address: address}
	if known, ok := d.configured(address); ok {
		token.Symbol = known.Symbol
	} else if own, ok := calls[1].Symbol(); ok {
		token.Symbol = own + ":" + token.Symbol
	}
	if err == nil && !ok {
		err = noAnswer(address)
	}
	return token, err
}

func etherOf(account common.Address) *rpc.Call {
	return rpc.NewCall(rpc.Multicall, "getEthBalance", account)
}

// tokenCalls are what token, and balance for each of the holders, will ask.
func (d *Desk) tokenCalls(address common.Address, holders ...common.Address) []*rpc.Call {
	calls := []*rpc.Call{rpc.NewCall(address, "decimals")}
	if _, known := d.configured(address); !known {
		calls = append(calls, rpc.NewCall(address, "symbol"))
	}
	for _, holder := range holders {
		calls = append(calls, rpc.NewCall(address, "balanceOf", holder))
	}
	return calls
}

func (d *Desk) balance(ctx context.Context, token trade.Token, account common.Address) (trade.Amount, error) {
	if token == ether {
		if known := etherOf(account); len(d.recall([]*rpc.Call{known})) == 0 && known.Gave(1) {
			return ether.Units(known.Word(0)), nil
		}
		var wei hexutil.Big
		err := d.call(ctx, &wei, "eth_getBalance", account)
		return ether.Units(wei.ToInt()), err
	}
	units := rpc.NewCall(token.Address, "balanceOf", account)
	if err := d.require(ctx, units); err != nil {
		return token.Zero(), err
	}
	return token.Units(units.Word(0)), nil
}

// isKey reports whether an account is a key's, with or without an EIP-7702 delegation.
func (d *Desk) isKey(ctx context.Context, account common.Address) (bool, error) {
	code, err := d.code(ctx, account)
	_, delegated := types.ParseDelegation(code)
	return len(code) == 0 || delegated, err
}

func feedOf(token configs.Token) oracle.Feed {
	return oracle.Feed{Address: token.Feed, MaxAge: token.FeedMaxAge}
}

// deviationBps is how far a fresh answer may be from the market.
func (d *Desk) deviationBps(f oracle.Feed) int {
	if bps, known := d.knownDeviationBps(f); known {
		return bps
	}
	return deviationBpsUnknown
}

// price is a feed's last answer.
type price struct {
	usd     trade.Amount // zero when there is none
	trouble string       // why the vault would not trade on it
}

// prices returns the feeds' last answers, in their order.
func (d *Desk) prices(ctx context.Context, feeds ...oracle.Feed) ([]price, error) {
	var calls []*rpc.Call
	for _, f := range feeds {
		calls = append(calls, rpc.NewCall(f.Address, "latestRoundData"), rpc.NewCall(f.Address, "decimals"))
	}
	err := d.read(ctx, calls...)
	prices := make([]price, len(feeds))
	for i, f := range feeds {
		round, p := oracle.ReadRound(calls[2*i]), &prices[i]
		if decimals, ok := calls[2*i+1].Decimals(); ok {
			p.usd = oracle.Feed{Decimals: decimals}.USD(round)
		}
		switch age := rpc.Seconds(d.now() - round.UpdatedAt); {
		case p.usd.IsZero():
			*p = price{trade.USD.Zero(), "gives no price"}
		case round.UpdatedAt > d.now():
			p.trouble = "is dated ahead of the chain"
		case age > f.MaxAge:
			p.trouble = fmt.Sprintf("is %s old", plain.Duration(age))
		}
	}
	return prices, err
}
