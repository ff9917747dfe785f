package owner

import (
	"context"
	"slices"

	"zqagent/chain/oracle"
	"zqagent/configs"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// Deviation is how far a feed may be from the market: as the vault has it, which
// every swap is charged, and as the settings do.
type Deviation struct {
	Token                  trade.Token
	StatedBps, SettingsBps int
}

// knownDeviationBps is a feed's deviation, if the settings describe that feed.
func (d *Desk) knownDeviationBps(f oracle.Feed) (int, bool) {
	token, known := lists.Find(d.Network.Tokens, func(t configs.Token) bool { return t.Feed == f.Address })
	return min(token.FeedDeviationBps, bpsWhole-1), known
}

// misstated returns the feeds whose deviations the vault and the settings disagree on.
func (v *vault) misstated() (found []Deviation) {
	if !v.second {
		return nil
	}
	base := listing{Token: v.base, feed: v.baseFeed, deviationBps: v.baseDeviationBps}
	for _, l := range append([]listing{base}, v.listings...) {
		if bps, known := v.knownDeviationBps(l.feed); known && bps != l.deviationBps {
			found = append(found, Deviation{l.Token, l.deviationBps, bps})
		}
	}
	return found
}

// Misstated returns the feeds whose deviations the vault and the settings disagree on.
func (d *Desk) Misstated(ctx context.Context) ([]Deviation, error) {
	v, err := d.open(ctx)
	if err != nil {
		return nil, err
	}
	return v.misstated(), nil
}

// planDeviations states each deviation as the settings have it. One that is too low
// would let a thief lose more than the budget, and one too high wastes the budget.
func (v *vault) planDeviations(p *Plan) {
	for _, d := range v.misstated() {
		p.addFoldable(v.manager, managerABI().PackSetDeviation(d.Token.Address, uint16(d.SettingsBps)),
			"State that the feed of %s may be %s from the market", d.Token.Symbol, percent(d.SettingsBps))
		if i := slices.IndexFunc(v.listings, func(l listing) bool { return l.Token == d.Token }); i >= 0 {
			v.listings[i].deviationBps = d.SettingsBps
		} else {
			v.baseDeviationBps = d.SettingsBps
		}
	}
}
