package owner

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/contracts"
	"zqagent/trade"
)

// vault is a vault as the chain describes it. On a plain one, which offers only
// ZeroQuant's published interface, the settings stand in for what it does not name.
type vault struct {
	*Desk
	address, manager, intent, weth common.Address
	plain                          bool
	base                           trade.Token
	baseFeed                       feed
	listings                       []listing
}

// listing is a token that an agent may trade.
type listing struct {
	trade.Token
	feed  feed
	route route
}

// open reads the configured vault, and refuses an account that does not own it.
func (d *Desk) open(ctx context.Context) (*vault, error) {
	if d.Config.Vault == nobody {
		return nil, refusef("vault_address is not set; set it, or make a vault with `zqagent vault deploy`")
	}
	if err := d.look(ctx); err != nil {
		return nil, err
	}
	v := &vault{Desk: d, address: d.Config.Vault}
	if err := d.requireContract(ctx, v.address, "vault_address"); err != nil {
		return nil, err
	}
	owner, err := read(ctx, d, v.address, vaultABI.PackOwner(), asAddress)
	if err == nil {
		err = v.describe(ctx, owner)
	}
	if errors.Is(err, errNoVault) || owner == nobody && errors.Is(err, errSilent) {
		return nil, refusef("vault_address: the contract at %s is not a vault; use the address that `zqagent vault deploy` printed", v.address)
	}
	if err != nil {
		return nil, err
	}
	return v, d.actAs(owner)
}

func (d *Desk) actAs(owner common.Address) error {
	if d.Owner = cmp.Or(d.Owner, owner); d.Owner != owner {
		return refusef("%s is not the owner, which is %s; use the owner's key, or --unsigned to sign elsewhere", d.Owner, owner)
	}
	return nil
}

// openOurs is open for a command that the published interface cannot carry out.
func (d *Desk) openOurs(ctx context.Context, lacks string) (*vault, error) {
	v, err := d.open(ctx)
	if err == nil && v.plain {
		return nil, refusef("the vault at %s offers only ZeroQuant's published interface, which has no %s", v.address, lacks)
	}
	return v, err
}

var errNoVault = errors.New("no vault")

// answers reports whether a contract has a function.
func (d *Desk) answers(ctx context.Context, contract common.Address, data []byte) (bool, error) {
	_, err := read(ctx, d, contract, data, asNumber)
	return err == nil, unlessSilent(err)
}

func (v *vault) describe(ctx context.Context, owner common.Address) error {
	ours, err := v.answers(ctx, v.address, vaultABI.PackHistory())
	if err != nil {
		return err
	}
	if !ours {
		return v.describePlain(ctx, owner)
	}
	if v.manager, err = read(ctx, v.Desk, v.address, vaultABI.PackPermissionManager(), asAddress); err != nil {
		return err
	}
	// The code that vaults share answers like one, and is none.
	known, err := read(ctx, v.Desk, v.manager, managerABI.PackIsVault(v.address), managerABI.UnpackIsVault)
	if err != nil || !known {
		return cmp.Or(err, errNoVault)
	}
	return v.readManager(ctx)
}

func (v *vault) describePlain(ctx context.Context, owner common.Address) (err error) {
	// A permission manager, a factory and many tokens have an owner too.
	for _, data := range [][]byte{managerABI.PackHasActiveSession(owner), factoryABI.PackGetAccountAddress(owner, new(big.Int)), encode("totalSupply()")} {
		if other, err := v.answers(ctx, v.address, data); err != nil || other {
			return cmp.Or(err, errNoVault)
		}
	}
	// Money must not go to a contract from which its owner cannot fetch it.
	empty := message{From: &owner, To: &v.address, Data: vaultABI.PackExecute(owner, new(big.Int), nil)}
	if out, err := v.call(ctx, empty); isRevert(err) || err == nil && len(out) == 0 {
		return errNoVault
	} else if err != nil {
		return err
	}
	weth, _ := v.Network.Token("WETH")
	v.plain, v.manager, v.intent, v.weth = true, v.Config.Permissions, v.Config.SwapIntent, weth.Address
	v.baseFeed = feedOf(v.Network.Base)
	for _, traded := range v.Network.Traded {
		token, err := v.token(ctx, traded.Address)
		if err != nil {
			return err
		}
		v.listings = append(v.listings, listing{token, feedOf(traded), route{fee: traded.V3FeeTier}})
	}
	v.base, err = v.token(ctx, v.Network.Base.Address)
	return err
}

func (v *vault) readManager(ctx context.Context) (err error) {
	ask := func(into *common.Address, data []byte) {
		if err == nil {
			*into, err = read(ctx, v.Desk, v.manager, data, asAddress)
		}
	}
	var base common.Address
	ask(&v.intent, managerABI.PackSwapIntent())
	ask(&v.weth, managerABI.PackWeth())
	ask(&v.baseFeed.address, managerABI.PackBaseFeed())
	ask(&base, managerABI.PackBase())
	if err != nil {
		return err
	}
	maxAge, err := read(ctx, v.Desk, v.manager, managerABI.PackBaseMaxAge(), managerABI.UnpackBaseMaxAge)
	if err != nil {
		return err
	}
	v.baseFeed.maxAge = span(int64(maxAge))
	if v.base, err = v.token(ctx, base); err != nil {
		return err
	}
	return v.readListings(ctx)
}

func (v *vault) readListings(ctx context.Context) error {
	tokens, err := read(ctx, v.Desk, v.manager, managerABI.PackListedTokens(), managerABI.UnpackListedTokens)
	if err != nil {
		return err
	}
	for _, address := range tokens {
		l, err := read(ctx, v.Desk, v.manager, managerABI.PackListing(address), managerABI.UnpackListing)
		if err != nil {
			return err
		}
		r := route{kind: l.Route, router: l.Router}
		if l.Route != contracts.RouteV2 {
			r.fee = int(l.Fee.Int64())
		}
		token := trade.Token{Currency: trade.Currency{Symbol: v.symbol(ctx, address), Decimals: l.TokenDecimals}, Address: address}
		v.listings = append(v.listings, listing{token, feed{l.Feed, span(int64(l.MaxAge))}, r})
	}
	return nil
}

func (v *vault) listed(address common.Address) (listing, bool) {
	if i := slices.IndexFunc(v.listings, func(l listing) bool { return l.Address == address }); i >= 0 {
		return v.listings[i], true
	}
	return listing{}, false
}

// holding is something that the vault holds.
type holding struct {
	token  trade.Token
	amount trade.Amount
}

// holdings returns the balance of the base, of each listed token, of ether and of
// the network's other tokens, and the symbols of those that would not tell.
func (v *vault) holdings(ctx context.Context) (held []holding, silent []string, err error) {
	tokens := []trade.Token{v.base}
	for _, l := range v.listings {
		tokens = append(tokens, l.Token)
	}
	tokens = append(tokens, ether)
	for _, other := range v.Network.Tokens {
		if slices.ContainsFunc(tokens, func(t trade.Token) bool { return t.Address == other.Address }) {
			continue
		}
		token, err := v.token(ctx, other.Address)
		if unlessSilent(err) != nil {
			return nil, nil, err
		} else if err == nil {
			tokens = append(tokens, token)
		}
	}
	for _, token := range tokens {
		switch amount, err := v.balance(ctx, token, v.address); {
		case errors.Is(err, errSilent):
			silent = append(silent, token.Symbol)
		case err != nil:
			return nil, nil, err
		default:
			held = append(held, holding{token, amount})
		}
	}
	return held, silent, nil
}

// stake is what one buy spends.
func (v *vault) stake() (trade.Amount, error) {
	if v.base.Address != v.Network.Base.Address {
		return trade.Amount{}, refusef("trading.base is %s, but the vault's base is %s; set that one, and trading.stake_amount in it", v.Network.Base.Symbol, v.base.Symbol)
	}
	return v.Config.Stake(v.base.Currency)
}
