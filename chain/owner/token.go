package owner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/oracle"
	"zqagent/chain/route"
	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/internal/plain"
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
	V3FeeTier         int            `json:"v3_fee_tier"` // 0 is V2; of several pools, the sum
	Path              string         `json:"path"`
	// ToleranceBpsMin is the tightest tolerance that leaves its exits possible.
	ToleranceBpsMin int `json:"tolerance_bps_min"`
	// DeviationBps is what a second vault charges each swap for this feed.
	DeviationBps int `json:"deviation_bps,omitempty"`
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
			l.Symbol, l.Address, l.feed.Address, int64(l.feed.MaxAge / time.Second),
			l.route.Describe(v.name), l.router, l.tier(), l.route.Text(v.name), v.toleranceBpsMin(l), l.deviationBps,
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
		rows = append(rows, []string{l.Symbol, l.Address.Hex(), l.Pool, l.Feed.Hex(),
			plain.Duration(rpc.Seconds(l.FeedMaxAgeSeconds)), strconv.Itoa(l.ToleranceBpsMin)})
	}
	plain.WriteTable(w, []string{"Token", "Address", "Pool", "Feed", " Stale after", " Least tolerance (bps)"}, rows)
}

// TokenChoice names a token, and says what the settings do not.
type TokenChoice struct {
	Name string // a symbol or an address
	Feed string // an address; needed for a token that the settings lack
	// Path or FeeTier, where 0 is V2, names the route. Without either it is the best.
	Path    string
	FeeTier *int
}

func (d *Desk) wish(choice TokenChoice) (w route.Wish, err error) {
	address, err := d.addressOf(choice.Name)
	if err != nil {
		return w, err
	}
	base := d.Network.Base
	token, known := d.configured(address)
	if !known {
		token = configs.NewToken("", address, noAddress)
	}
	if choice.Feed != "" {
		if token.Feed, err = ParseAddress(choice.Feed); err != nil {
			return w, fmt.Errorf("--feed: %w", err)
		}
	}
	w = route.WishFor(d.Config, d.Network, token)
	switch tier := choice.FeeTier; {
	case address == base.Address:
		return w, refusef("%s is the vault's base; name a token to trade against it", base.Symbol)
	case token.Feed == noAddress:
		return w, refusef("the settings have no feed for %s; give its Chainlink dollar feed with --feed, "+
			"or add the token under chain.tokens", address)
	case tier != nil && (*tier < 0 || *tier > feeTierMax):
		return w, refusef("--fee-tier %d is no fee; give one of Uniswap V3's, such as 500 or 3000, or 0 for V2", *tier)
	case tier != nil:
		w.Route = route.Direct(base.Address, uint32(*tier), address)
	case choice.Path != "":
		if w.Route, err = route.Parse(choice.Path, base.Address, address, d.addressOf); err != nil {
			return w, refusef("--path: %w", err)
		}
	}
	return w, nil
}

// Survey surveys one token, or without a name all of the network's. It needs no vault.
func (d *Desk) Survey(ctx context.Context, choice TokenChoice) (*route.Report, error) {
	var wishes []route.Wish
	for _, token := range d.Network.Tokens {
		if token.Address != d.Network.Base.Address {
			wishes = append(wishes, route.WishFor(d.Config, d.Network, token))
		}
	}
	if choice.Name != "" {
		wish, err := d.wish(choice)
		if err != nil {
			return nil, err
		}
		wishes = []route.Wish{wish}
	}
	report, err := d.survey(ctx, wishes...)
	if err != nil {
		return nil, err
	}
	return report, report.MeasureDepths(ctx, d.Client)
}

// survey compares routes at the largest buy that the agent would make.
func (d *Desk) survey(ctx context.Context, wishes ...route.Wish) (*route.Report, error) {
	program, err := d.Strategy()
	if err != nil {
		return nil, err
	}
	equity := 0.0
	if program != nil && program.SizesBuys() {
		if equity, err = d.equity(ctx); err != nil {
			return nil, err
		}
	}
	return route.Survey(ctx, d.Client, d.Config, d.Network, route.LargestBuy(d.Config, program, equity), wishes...)
}

// equity is the configured vault's value in the base, or 0 while there is none.
func (d *Desk) equity(ctx context.Context) (float64, error) {
	if d.plannedEquity > 0 {
		return d.plannedEquity, nil
	}
	if exists, err := d.exists(ctx, d.Config.Vault); err != nil || !exists {
		return 0, err
	}
	v, err := d.open(ctx)
	if err != nil {
		return 0, err
	}
	worth, err := v.appraise(ctx)
	if err != nil || worth.basePrice.usd.IsZero() {
		return 0, err
	}
	return worth.traded().Float() / worth.basePrice.usd.Float(), nil
}

// AddToken plans listing a token, or renewing its listing. With force it does so
// despite a flaw, as long as a route quotes both ways.
func (d *Desk) AddToken(ctx context.Context, choice TokenChoice, force bool) (*Plan, error) {
	v, err := d.openOurs(ctx, lacksTokens)
	if err != nil {
		return nil, err
	}
	if address, err := d.addressOf(choice.Name); err == nil && address == v.base.Address {
		return v.replaceBaseFeed(ctx, choice.Feed)
	}
	wish, err := d.wish(choice)
	if _, wrongBase := v.stake(); err != nil || wrongBase != nil {
		return nil, cmp.Or(wrongBase, err)
	}
	report, err := d.survey(ctx, wish)
	if err != nil {
		return nil, err
	}
	p, f := d.newPlan(), report.Findings[0]
	switch {
	case f.Flaw == "":
	case len(f.Offers) == 0:
		return nil, refusef("%s", f.Reason)
	case !force:
		return nil, refusef("%s, or add --force to list it regardless", f.Reason)
	default:
		p.note("Listed by force, although %s.", f.Reason)
	}
	if err := v.planListing(ctx, p, report, f); err != nil {
		return nil, err
	}
	v.planDeviations(p)
	v.fold(p)
	if len(p.Steps) == 0 {
		return p, nil
	}
	p.Next = []string{"Name " + f.Symbol + " in trading.tokens to trade it.", restart}
	if wish.Symbol == "" {
		own, _, _ := strings.Cut(f.Symbol, ":")
		p.Next[0] = fmt.Sprintf(`To trade it, add {symbol: %s, address: "%s", feed: "%s"} to chain.tokens, `+
			`with a symbol of your choice, and name that in trading.tokens.`,
			own, f.Address, f.Feed.Address)
	}
	return p, nil
}

// checkListable refuses what the contracts would, where their reason would be lost.
func checkListable(symbol string, decimals int64, maxAge time.Duration) error {
	switch {
	case maxAge/time.Second > math.MaxUint32:
		return refusef("the feed_max_age of %s is over a century; set one a little above the feed's heartbeat", symbol)
	case decimals > listedDecimalsMax:
		return refusef("%s or its feed has %d decimals; the vault takes tokens and feeds with at most %d",
			symbol, decimals, listedDecimalsMax)
	}
	return nil
}

// tier is the listing's fee field.
func (l listing) tier() int {
	if l.route.V2() {
		return 0
	}
	return l.route.Millionths()
}

func (v *vault) planListing(ctx context.Context, p *Plan, result *route.Report, f *route.Finding) error {
	if err := checkListable(f.Symbol, int64(max(f.Decimals, f.Feed.Decimals)), f.Feed.MaxAge); err != nil {
		return err
	}
	l := listing{Token: f.Token, feed: oracle.Feed{Address: f.Feed.Address, MaxAge: f.Feed.MaxAge}, route: f.Best.Route}
	if err := v.planRouter(ctx, p, result, &l); err != nil {
		return err
	}
	p.Routes = append(p.Routes, result.Compare(f))
	old, listed := v.listed(l.Address)
	old.Symbol, l.deviationBps = l.Symbol, old.deviationBps // the chain holds no symbol
	if old == l {
		p.note("%s is listed already, with %s.", l.Symbol, l.route.Describe(v.name))
		return nil
	}
	p.addFoldable(v.manager, managerABI().PackListToken(l.Address, l.feed.Address,
		uint32(l.feed.MaxAge/time.Second), l.kind, l.router, big.NewInt(int64(l.tier()))),
		"List %s (%s), traded in %s and priced by the feed %s, which is stale after %s",
		l.Symbol, l.Address, l.route.Describe(result.Name), l.feed.Address, plain.Duration(l.feed.MaxAge))
	p.note("Exits from %s need a session with a tolerance of at least %d basis points.", l.Symbol, v.toleranceBpsMin(l))
	v.relist(p, l)
	if verdict, reason := result.Verdict(v.Config, f); verdict != route.Fit && f.Flaw == "" {
		p.note("The agent would not buy it now: %s.", reason)
	}
	if !f.Compared {
		p.note("A feed is not fresh, so the pools' price of %s was not compared with it.", l.Symbol)
	}
	if !f.TransfersTried {
		p.note("A tax on transfers of %s could not be ruled out here. The agent looks for one before each buy.",
			l.Symbol)
	}
	if listed {
		p.note("This replaces the listing of %s with %s and the feed %s.", l.Symbol,
			old.route.Describe(v.name), old.feed.Address)
	}
	return nil
}

// relist has the rest of a plan count on a listing that it makes.
func (v *vault) relist(p *Plan, l listing) {
	if v.second {
		l.deviationBps = deviationBpsUnstated
		if _, known := v.knownDeviationBps(l.feed); !known {
			p.note("Each swap of %s is charged %s to the loss budget, since the settings do not describe its feed. "+
				"Give its feed_deviation_bps under chain.tokens, and add it again.", l.Symbol, percent(l.deviationBps))
		}
		if v.buyTolerance < v.toleranceBpsMin(l) {
			p.note("Buys are held to %s of the feeds' price, which is too tight for %s; grant again.",
				percent(v.buyTolerance), l.Symbol)
		}
	}
	v.listings = append(slices.DeleteFunc(v.listings, func(old listing) bool { return old.Address == l.Address }), l)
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
	p.add(&v.manager, managerABI().PackDelistToken(address), "Remove %s (%s) from the vault's list", l.Symbol, address)
	p.note("Neither the agent nor `zqagent vault sell` can sell %s afterwards. It can still be withdrawn.", l.Symbol)
	p.Next = []string{"Take " + l.Symbol + " out of trading.tokens.", restart}
	p.Stops, err = v.stops(ctx, func(h holding) (ends bool, left holding) { return h.token.Address == address, h })
	return p, err
}
