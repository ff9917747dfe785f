package owner

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/configs"
	"zqagent/internal/ethcall"
	"zqagent/internal/oracle"
	"zqagent/internal/show"
)

const (
	// listedDecimalsMax is the contracts' limit for tokens and feeds.
	listedDecimalsMax = 18
	feeTierMax        = 999_999

	lacksTokens = "list of tokens; there the agent trades what trading.tokens names"
	restart     = "Restart the agent: it reads the vault's list once, when it starts."
)

// Listed is a token that the vault lets an agent trade.
type Listed struct {
	Symbol            string         `json:"symbol"`
	Address           common.Address `json:"address"`
	Feed              common.Address `json:"feed"`
	FeedMaxAgeSeconds int64          `json:"feed_max_age_seconds"`
	Pool              string         `json:"pool"`
	Router            common.Address `json:"router"`
	V3FeeTier         int            `json:"v3_fee_tier"` // 0 is V2
	// ToleranceBpsMin is the tightest tolerance that leaves its exits possible.
	ToleranceBpsMin int `json:"tolerance_bps_min"`
}

// TokenList is a vault's list of tokens.
type TokenList []Listed

// Tokens returns the vault's list.
func (d *Desk) Tokens(ctx context.Context) (TokenList, error) {
	v, err := d.openOurs(ctx, lacksTokens)
	if err != nil {
		return nil, err
	}
	list := TokenList{}
	for _, l := range v.listings {
		list = append(list, Listed{
			l.Symbol, l.Address, l.feed.Address, int64(l.feed.MaxAge / time.Second), l.route.String(), l.route.router, l.route.fee, v.toleranceBpsMin(l),
		})
	}
	return list, nil
}

// Write writes the list as a table.
func (list TokenList) Write(w io.Writer) {
	if len(list) == 0 {
		fmt.Fprintln(w, "The vault lists no token; add one with zqagent vault token add.")
		return
	}
	var rows [][]string
	for _, l := range list {
		rows = append(rows, []string{l.Symbol, l.Address.Hex(), l.Pool, l.Feed.Hex(), show.Span(ethcall.Seconds(l.FeedMaxAgeSeconds)), strconv.Itoa(l.ToleranceBpsMin)})
	}
	show.Table(w, []string{"Token", "Address", "Pool", "Feed", " Stale after", " Least tolerance (bps)"}, rows)
}

// AddToken plans listing a token of the network, or renewing its listing. A nil
// feeTier picks the pool by quoting, and 0 is V2.
func (d *Desk) AddToken(ctx context.Context, name string, feeTier *int) (*Plan, error) {
	if feeTier != nil && (*feeTier < 0 || *feeTier > feeTierMax) {
		return nil, refusef("--fee-tier %d is no fee; give one of Uniswap V3's, such as 500 or 3000, or 0 for V2", *feeTier)
	}
	v, err := d.openOurs(ctx, lacksTokens)
	if err != nil {
		return nil, err
	}
	address, err := d.addressOf(name)
	if err != nil {
		return nil, err
	}
	token, ok := d.configured(address)
	switch {
	case address == v.base.Address:
		return nil, refusef("%s is the vault's base; list only the tokens to trade against it", v.base.Symbol)
	case !ok:
		return nil, refusef("the settings have no feed for %s; add the token under chain.tokens, with its feed and feed_max_age", address)
	}
	p := d.newPlan()
	if err := v.planListing(ctx, p, token, feeTier); err != nil {
		return nil, err
	}
	if len(p.Steps) > 0 {
		p.Next = []string{"Name " + token.Symbol + " in trading.tokens to trade it.", restart}
	}
	return p, nil
}

// checkListable refuses what the contracts would, where their reason would be lost.
func (d *Desk) checkListable(ctx context.Context, token configs.Token) error {
	if token.FeedMaxAge/time.Second > math.MaxUint32 {
		return refusef("the feed_max_age of %s is over a century; set one a little above the feed's heartbeat", token.Symbol)
	}
	for _, part := range []struct {
		address common.Address
		what    string
	}{{token.Address, token.Symbol}, {token.Feed, "the price feed of " + token.Symbol}} {
		if err := d.requireContract(ctx, part.address, part.what); err != nil {
			return err
		}
		described, err := d.token(ctx, part.address) // a feed gives its decimals as a token does
		if err != nil {
			return err
		}
		if described.Decimals > listedDecimalsMax {
			return refusef("%s has %d decimals; the vault takes tokens and feeds with at most %d", part.what, described.Decimals, listedDecimalsMax)
		}
	}
	return nil
}

func (v *vault) planListing(ctx context.Context, p *Plan, token configs.Token, feeTier *int) (err error) {
	if err := v.checkListable(ctx, token); err != nil {
		return err
	}
	l := listing{feed: oracle.Feed{Address: token.Feed, MaxAge: token.FeedMaxAge.Truncate(time.Second)}}
	if l.Token, err = v.token(ctx, token.Address); err != nil {
		return err
	}
	why, err := v.pickRoute(ctx, &l, feeTier)
	if err != nil {
		return err
	}
	old, listed := v.listed(l.Address)
	if old == l {
		p.note("%s is listed already, with %s.", l.Symbol, l.route)
		return nil
	}
	p.add(&v.manager, managerABI.PackListToken(l.Address, l.feed.Address, uint32(l.feed.MaxAge/time.Second), l.route.kind, l.route.router, big.NewInt(int64(l.route.fee))),
		"List %s (%s), traded in %s and priced by the feed %s, which is stale after %s", l.Symbol, l.Address, l.route, l.feed.Address, show.Span(l.feed.MaxAge))
	p.note("%s Its exits need a session with a tolerance of at least %d basis points.", why, v.toleranceBpsMin(l))
	if listed {
		p.note("This replaces the listing of %s with %s and the feed %s.", l.Symbol, old.route, old.feed.Address)
	}
	return nil
}

// RemoveToken plans ending all swaps of a token.
func (d *Desk) RemoveToken(ctx context.Context, name string) (*Plan, error) {
	v, err := d.openOurs(ctx, lacksTokens)
	if err != nil {
		return nil, err
	}
	address, err := d.addressOf(name)
	if err != nil {
		return nil, err
	}
	p := d.newPlan()
	l, listed := v.listed(address)
	if !listed {
		token, _ := d.token(ctx, address) // its name is all that is wanted
		p.note("The vault does not list %s.", token.Symbol)
		return p, nil
	}
	p.add(&v.manager, managerABI.PackDelistToken(address), "Remove %s (%s) from the vault's list", l.Symbol, address)
	p.note("Neither the agent nor `zqagent vault sell` can sell %s afterwards. It can still be withdrawn.", l.Symbol)
	p.Next = []string{"Take " + l.Symbol + " out of trading.tokens.", restart}
	p.Stops, err = v.stops(ctx, func(h holding) (ends bool, left holding) { return h.token.Address == address, h })
	return p, err
}
