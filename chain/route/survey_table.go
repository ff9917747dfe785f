package route

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/trade"
)

// The verdicts of a Row, besides the flaws.
const (
	Fit       = "ok"
	Dear      = "too dear"
	StaleFeed = "stale feed"
)

// Table says which tokens the configured agent could trade.
type Table struct {
	Network string `json:"network"`
	Base    string `json:"base"`
	Stake   string `json:"stake"`
	Tokens  []Row  `json:"tokens"`
	// Comparison is set when one token was asked about.
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Row is one token of a Table.
type Row struct {
	Symbol  string         `json:"symbol"`
	Address common.Address `json:"address"`
	Feed    common.Address `json:"feed"`
	// PriceUSD and FeedAgeSeconds are nil when the feed gives no price.
	PriceUSD       *string `json:"price_usd"`
	FeedAgeSeconds *int64  `json:"feed_age_seconds"`
	// Route is the one that a vault would list, and nil if there is none.
	Route *Quote `json:"route"`
	// DepthUSD and FeePct describe that route as backtest.pools takes it.
	DepthUSD float64 `json:"depth_usd,omitempty"`
	FeePct   float64 `json:"fee_pct,omitempty"`
	Verdict  string  `json:"verdict"`
	Reason   string  `json:"reason,omitempty"`
}

// Quote is what a route takes of one stake that is bought and at once sold again.
type Quote struct {
	Path      string  `json:"path"`
	Returns   string  `json:"returns"` // in the base, before gas
	FeesPct   float64 `json:"fees_pct"`
	ImpactPct float64 `json:"impact_pct"`
	GasPct    float64 `json:"gas_pct"`
	CostPct   float64 `json:"cost_pct"`
	// FromFeedPct is how far the pools' price is above the feeds', and nil unless those are fresh.
	FromFeedPct *float64 `json:"from_feed_pct"`
	Chosen      bool     `json:"chosen"`
}

func pct(fraction float64) float64 { return math.Round(fraction*1e6) / 1e4 }

func (r *Report) quote(f *Finding, o Offer) Quote {
	q := Quote{o.Route.Text(r.Name), o.Back.Decimal(), pct(o.Fees), pct(o.Impact), pct(o.Gas),
		pct(o.Cost()), nil, o.Route == f.Best.Route}
	if f.Compared {
		q.FromFeedPct = new(pct(o.Gap))
	}
	return q
}

// Comparison is the routes that were quoted for one token, the cheapest first.
type Comparison struct {
	Token  string  `json:"token"`
	Stake  string  `json:"stake"`
	Routes []Quote `json:"routes"`
}

// Compare returns the comparison of a token's routes.
func (r *Report) Compare(f *Finding) Comparison {
	return Comparison{f.Symbol, r.Stake.String(), lists.Map(f.Offers, func(o Offer) Quote { return r.quote(f, o) })}
}

func percent(pct float64) string { return fmt.Sprintf("%.2f%%", pct) }

// Write writes the comparison for a person.
func (c Comparison) Write(w io.Writer) {
	fmt.Fprintf(w, "\nBuying %s for %s and selling it again costs:\n", plain.Flat(c.Token), c.Stake)
	rows := lists.Map(c.Routes, func(q Quote) []string {
		gap, mark := "", ""
		if q.FromFeedPct != nil {
			gap = percent(math.Abs(*q.FromFeedPct))
		}
		if q.Chosen {
			mark = "chosen"
		}
		return []string{q.Path, percent(q.FeesPct), percent(q.ImpactPct), percent(q.GasPct),
			percent(q.CostPct), gap, mark}
	})
	plain.WriteTable(w, []string{"Route", " Pool fees", " Price impact", " Gas", " Round trip",
		" From the feed", ""}, rows)
}

// Table holds each token to the agent's own gates.
func (r *Report) Table(cfg *configs.Config) Table {
	rows := lists.Map(r.Findings, func(f *Finding) Row {
		row := Row{Symbol: f.Symbol, Address: f.Address, Feed: f.Feed.Address}
		if !f.USD.IsZero() {
			row.PriceUSD, row.FeedAgeSeconds = new(f.USD.Decimal()), new(int64(f.FeedAge/time.Second))
		}
		if len(f.Offers) > 0 {
			row.Route = new(r.quote(f, f.Best))
			row.DepthUSD, row.FeePct = twoDigits(f.DepthUSD), pct(f.Best.Route.Fee())
		}
		row.Verdict, row.Reason = r.Verdict(cfg, f)
		return row
	})
	return Table{r.network.Name, r.Stake.Currency().Symbol, r.Stake.Decimal(), rows, nil}
}

// Verdict says whether the configured agent would buy a token, and if not, why.
func (r *Report) Verdict(cfg *configs.Config, f *Finding) (verdict, reason string) {
	best, trading, costMax := f.Best, cfg.Trading, cfg.Protections.MaxCostPct
	switch {
	case f.Flaw != "":
		return string(f.Flaw), f.Reason
	case best.Impact/2*1e4 > float64(trading.ImpactBpsMax()):
		return string(Thin), fmt.Sprintf("a buy of %s moves the price of %s by %s, "+
			"and over %s a stop is slow to get out; %s", r.Stake, f.Symbol, percent(100*best.Impact/2),
			percent(float64(trading.ImpactBpsMax())/100), smallerBuys)
	case costMax > 0 && 100*(best.Fees+best.Gas) > costMax:
		remedy := "raise trading.stake_amount, or wait for cheaper gas"
		if 100*best.Fees >= costMax {
			remedy = "the fees alone are over it, so choose another token or raise that limit"
		}
		return Dear, fmt.Sprintf("a round trip in %s takes %s in fees and gas, "+
			"over protections.max_cost_pct of %g; %s", f.Symbol, percent(100*(best.Fees+best.Gas)), costMax, remedy)
	case !f.Compared:
		return StaleFeed, cmp.Or(f.Stale, r.base.Stale) +
			"; wait for it, or check its feed_max_age against its heartbeat"
	case math.Abs(best.Gap)*1e4 > float64(trading.MaxPoolGapBps):
		return string(FarFromFeed), fmt.Sprintf("the pools' price of %s is %s from its feed's, "+
			"over trading.max_pool_gap_bps of %d; wait for them to meet",
			f.Symbol, percent(100*math.Abs(best.Gap)), trading.MaxPoolGapBps)
	}
	return Fit, ""
}

// Write writes the table for a person.
func (t Table) Write(w io.Writer) {
	fmt.Fprintf(w, "On %s, for a buy of %s %s:\n\n", t.Network, t.Stake, t.Base)
	var reasons []string
	rows := lists.Map(t.Tokens, func(row Row) []string {
		cells := []string{row.Symbol, "", "", "", "", "", row.Verdict}
		if row.PriceUSD != nil {
			cells[1], cells[2] = "$"+plain.Number(trade.USD.MustParse(*row.PriceUSD).Float()),
				plain.Duration(rpc.Seconds(*row.FeedAgeSeconds))
		}
		if row.Route != nil {
			cells[3], cells[5] = row.Route.Path, percent(row.Route.CostPct)
		}
		if row.DepthUSD > 0 {
			cells[4] = "$" + plain.Grouped(row.DepthUSD)
		}
		if row.Reason != "" {
			reasons = append(reasons, "- "+plain.Flat(row.Reason)+".\n")
		}
		return cells
	})
	plain.WriteTable(w, []string{"Token", " Price", " Feed age", "Route", " Depth", " Round trip", "Verdict"}, rows)
	if t.Comparison != nil && len(t.Comparison.Routes) > 0 {
		t.Comparison.Write(w)
	}
	fmt.Fprint(w, "\nA round trip is the pools' fees, the price impact and the gas of that buy and of "+
		"selling it again, each in one swap.\n", strings.Join(reasons, ""))
	t.writePools(w)
}
