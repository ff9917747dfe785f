package owner

import (
	"context"
	"fmt"
	"math"
	"time"

	"zqagent/internal/plain"
)

// baseFeedGapMax is how far a new feed of the base may stand from one that still answers, as a fraction.
const baseFeedGapMax = 0.02

// replaceBaseFeed plans giving the base another feed, as it needs once its own is retired: the one
// named, or else that of the settings.
func (v *vault) replaceBaseFeed(ctx context.Context, named string) (_ *Plan, err error) {
	token, _ := v.configured(v.base.Address)
	feed := feedOf(token)
	if named != "" {
		if feed.Address, err = ParseAddress(named); err != nil {
			return nil, fmt.Errorf("--feed: %w", err)
		}
	}
	if feed.Address == noAddress || feed == v.baseFeed {
		return nil, refusef("%s is the vault's base; name a token to trade against it, "+
			"or give the base another feed with --feed", v.base.Symbol)
	}
	prices, err := v.prices(ctx, feed, v.baseFeed)
	if err != nil {
		return nil, err
	}
	switch next, old := prices[0], prices[1]; {
	case next.trouble != "":
		return nil, refusef("the feed %s %s; give the base's Chainlink dollar feed", feed.Address, next.trouble)
	case old.trouble == "" && math.Abs(next.usd.Float()/old.usd.Float()-1) > baseFeedGapMax:
		return nil, refusef("the feed %s says %s and the vault's says %s, so it is not one of %s; check its address",
			feed.Address, plain.Dollars(next.usd.Float()), plain.Dollars(old.usd.Float()), v.base.Symbol)
	}
	if err := checkListable(v.base.Symbol, 0, feed.MaxAge); err != nil {
		return nil, err
	}
	p := v.newPlan()
	p.addFoldable(v.manager, managerABI().PackSetBaseFeed(feed.Address, uint32(feed.MaxAge/time.Second)),
		"Price the base %s by the feed %s, which says %s and is stale after %s",
		v.base.Symbol, feed.Address, plain.Dollars(prices[0].usd.Float()), plain.Duration(feed.MaxAge))
	v.baseFeed, v.baseDeviationBps, p.Next = feed, deviationBpsUnstated, []string{restart}
	v.planDeviations(p)
	v.fold(p)
	return p, nil
}
