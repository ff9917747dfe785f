package owner

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/contracts"
	"zqagent/internal/ethcall"
	"zqagent/internal/show"
	"zqagent/trade"
)

const (
	daySeconds = 24 * 3600
	// GrantDays is how long a session lasts by default, unless positions are held for over a day.
	GrantDays    = 30
	grantDaysMax = 3650
	limitUSDMax  = 100_000_000_000

	// perSwapStakeBps leaves room for the base's own price to rise by half.
	perSwapStakeBps = 15_000
	// impactBps is allowed for the price that an ordinary exit moves.
	impactBps = 10
	// positionRoom is how many times the share of one stake a position may be, so
	// that losses and withdrawals do not stop buys at once.
	positionRoom = 2
)

var executeSwap = [4]byte(contracts.NewSwapIntent().GetABI().Methods["executeSwap"].ID)

// Session is an agent's grant. Dollars are whole.
type Session struct {
	Active         bool  `json:"active"`
	ExpiresAt      int64 `json:"expires_at"`
	PerSwapUSD     int64 `json:"per_swap_usd"`
	DailyUSD       int64 `json:"daily_usd"`
	UsedUSD        int64 `json:"used_usd"` // of the daily limit
	MaxPositionPct int64 `json:"max_position_pct"`
	ToleranceBps   int64 `json:"tolerance_bps"`
}

func (s *Session) limits() string {
	return fmt.Sprintf("buys of at most $%d each and $%d a day, no token above %d%% of itself plus the base, and every swap within %s of the feeds' price",
		s.PerSwapUSD, s.DailyUSD, s.MaxPositionPct, percent(int(s.ToleranceBps)))
}

// session returns an agent's session, which is all zero if it never had one.
func (v *vault) session(ctx context.Context, agent common.Address) (*Session, error) {
	if err := v.requireContract(ctx, v.manager, "permission_manager_address"); err != nil {
		return nil, err
	}
	ask := func(data []byte) *ethcall.Call { return ethcall.Packed(v.manager, data) }
	stored, active, spent := ask(managerABI.PackSessions(agent)), ask(managerABI.PackHasActiveSession(agent)), ask(managerABI.PackSpentUSD(agent))
	err := v.read(ctx, stored, active, spent)
	s, malformed := managerABI.UnpackSessions(stored.Out)
	switch {
	case err != nil || !stored.OK || malformed != nil || !active.Gave(1) || !v.plain && !spent.Gave(1):
		return nil, cmp.Or(err, noAnswer(v.manager))
	case s.Agent == noAddress:
		return &Session{}, nil
	case !v.plain:
		s.DailySpentUSD = spent.Word(0)
	}
	return &Session{
		active.Int64(0) != 0, bounded(s.ExpiresAt), bounded(s.PerTxLimitUSD), bounded(s.DailyLimitUSD), bounded(s.DailySpentUSD),
		bounded(s.MaxPositionSizePct), min(bounded(s.MaxSlippageBps), bpsWhole),
	}, nil
}

// boundedMax is far above any real limit or time, and within year 9999.
const boundedMax = 200_000_000_000

// bounded bounds "never" and "no limit", which are written as huge numbers.
func bounded(n *big.Int) int64 { return min(ethcall.Saturate(n), boundedMax) }

var errNoAgent = refusef("the agent's address is not known; give it with --agent, or set the agent's key in the settings")

func (v *vault) checkAgent(ctx context.Context, agent common.Address) error {
	switch agent {
	case noAddress:
		return errNoAgent
	case v.Owner:
		return refusef("the agent's address, %s, is the owner's, which the vault does not limit; make the agent its own key with `zqagent key new`", agent)
	}
	isKey, err := v.isKey(ctx, agent)
	if err == nil && !isKey {
		return refusef("the agent's address, %s, is a contract's; give the address of the agent's key", agent)
	}
	return err
}

// feedErrorBps is how far the two fresh feeds of a swap may together be from the market.
func (v *vault) feedErrorBps(l listing) int {
	return v.deviationBps(l.feed) + v.deviationBps(v.baseFeed)
}

func (v *vault) toleranceBpsMin(l listing) int {
	return v.feedErrorBps(l) + feeBpsUp(l.route) + impactBps
}

// DefaultGrantDays leaves the agent about a month in which to buy. closing is how
// long it needs to close a position, and it buys nothing once the session has less left.
func DefaultGrantDays(closing time.Duration) int64 {
	return min(max(GrantDays, GrantDays-1+int64(closing/(24*time.Hour))), grantDaysMax)
}

// Grant is a session to grant. A limit left nil follows from the stake.
type Grant struct {
	Agent                                common.Address
	Days, ToleranceBps                   int64
	PerSwapUSD, DailyUSD, MaxPositionPct *int64
}

func (g Grant) check() error {
	for _, limit := range []struct {
		flag     string
		value    *int64
		greatest int64
	}{
		{"days", &g.Days, grantDaysMax}, {"tolerance-bps", &g.ToleranceBps, bpsWhole - 1},
		{"per-swap-usd", g.PerSwapUSD, limitUSDMax}, {"daily-usd", g.DailyUSD, limitUSDMax}, {"max-position-pct", g.MaxPositionPct, 100},
	} {
		if limit.value != nil && (*limit.value < 1 || *limit.value > limit.greatest) {
			return refusef("--%s is %d; give a whole number from 1 to %d", limit.flag, *limit.value, limit.greatest)
		}
	}
	return nil
}

// Grant plans a session, which replaces the agent's present one in one step.
func (d *Desk) Grant(ctx context.Context, want Grant) (*Plan, error) {
	if err := want.check(); err != nil {
		return nil, err
	}
	v, err := d.open(ctx, want.Agent)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(v.checkAgent(ctx, want.Agent), v.checkTolerance(int(want.ToleranceBps)), v.requireContract(ctx, v.intent, "swap_intent_address")); err != nil {
		return nil, err
	}
	old, err := v.session(ctx, want.Agent)
	if err != nil {
		return nil, err
	}
	p := d.newPlan()
	worth, err := v.appraise(ctx)
	if err != nil {
		return nil, err
	}
	if p.Session, err = v.deriveLimits(p, want, worth); err != nil {
		return nil, err
	}
	s, n := p.Session, big.NewInt
	p.add(&v.manager, managerABI.PackCreateSession(want.Agent, n(s.ExpiresAt), n(s.DailyUSD), n(s.PerSwapUSD), n(s.MaxPositionPct), n(s.ToleranceBps),
		n(1), [][4]byte{executeSwap}, []common.Address{v.intent}),
		"Let the key %s swap in the vault until %s, with %s", want.Agent, show.UTC(s.ExpiresAt), s.limits())
	if old.Active {
		p.note("This replaces its session, which lasts until %s with %s. Open positions and their stop-losses carry on, and the daily limit starts full.", show.UTC(old.ExpiresAt), old.limits())
	}
	if hold := cmp.Or(d.Config.Trading.MaxHold, 24*time.Hour); ethcall.Seconds(want.Days*daySeconds) <= hold+time.Hour {
		p.note("The agent will only sell: it buys nothing that it might hold for longer (%s) than the session lasts.", show.Span(hold))
	}
	p.note("%s", v.stolenKeyLoss(s, worth).Sentence)
	return p, nil
}

func (v *vault) checkTolerance(bps int) error {
	var worst listing
	least := 0
	for _, l := range v.listings {
		if need := v.toleranceBpsMin(l); need > least {
			worst, least = l, need
		}
	}
	if bps >= least {
		return nil
	}
	return refusef("a tolerance of %d basis points would block ordinary exits from %s, stop-losses included: its feed may be off by %d, the base's by %d, "+
		"the pool takes %d and the sale moves the price by up to %d; give --tolerance-bps %d or more",
		bps, worst.Symbol, v.deviationBps(worst.feed), v.deviationBps(v.baseFeed), feeBpsUp(worst.route), impactBps, least)
}

// deriveLimits fills in the limits that the owner left out.
func (v *vault) deriveLimits(p *Plan, want Grant, worth appraisal) (*Session, error) {
	stake, err := v.stake()
	if err != nil {
		return nil, err
	}
	stakeUSD := stake.ValueUp(worth.basePrice.usd)
	if stakeUSD.IsZero() && want.PerSwapUSD == nil {
		return nil, refusef("the feed of %s %s, so the stake has no value in dollars; give --per-swap-usd", v.base.Symbol, worth.basePrice.trouble)
	}
	or := func(given *int64, derived int64) int64 { return *cmp.Or(given, &derived) }
	s := &Session{Active: true, ExpiresAt: v.now() + want.Days*daySeconds, ToleranceBps: want.ToleranceBps}
	s.PerSwapUSD = or(want.PerSwapUSD, min(dollarsUp(stakeUSD.MulBpsUp(perSwapStakeBps)), or(want.DailyUSD, limitUSDMax)))
	s.DailyUSD = or(want.DailyUSD, min(s.PerSwapUSD*int64(v.Config.Trading.MaxOpenTrades+1), limitUSDMax))
	s.MaxPositionPct = or(want.MaxPositionPct, v.positionPct(stakeUSD, worth))
	if dollarsUp(stakeUSD) > min(s.PerSwapUSD, s.DailyUSD) {
		p.note("The agent will only sell: its stake of %s is worth $%d, which is over these limits.", stake, dollarsUp(stakeUSD))
	}
	return s, nil
}

// positionPct is the share that lets the agent buy any of its tokens, on top of
// what the vault holds of it, while its other positions are open.
func (v *vault) positionPct(stakeUSD trade.Amount, worth appraisal) int64 {
	others := min(v.Config.Trading.MaxOpenTrades, len(v.Network.Traded)) - 1
	free := worth.base.Sub(stakeUSD.MulBpsUp(others * bpsWhole))
	if stakeUSD.IsZero() || free.Cmp(stakeUSD) <= 0 || !worth.complete {
		return 100 // an empty vault may be funded with any amount
	}
	var held trade.Amount
	for _, token := range v.Network.Traded {
		if usd := worth.byToken[token.Address]; usd.Cmp(held) > 0 {
			held = usd
		}
	}
	share := trade.USD.MustParse("100").ShareDown(held.Add(stakeUSD), held.Add(free))
	return min(100, dollarsUp(share.MulBpsUp(positionRoom*bpsWhole)))
}

func dollarsUp(usd trade.Amount) int64 {
	return bounded(usd.ValueUp(trade.Currency{Symbol: "dollars"}.Int(1)).Units())
}

// Revoke plans ending an agent's session. It reads no feed.
func (d *Desk) Revoke(ctx context.Context, agent common.Address) (*Plan, error) {
	if agent == noAddress {
		return nil, errNoAgent
	}
	v, err := d.open(ctx, agent)
	if err != nil {
		return nil, err
	}
	session, err := v.session(ctx, agent)
	if err != nil {
		return nil, err
	}
	p := d.newPlan()
	if !session.Active {
		p.note("The key %s has no active session. Any other key's session stands: name that key with --agent.", agent)
		return p, nil
	}
	p.add(&v.manager, managerABI.PackRevokeSession(agent), "End the session of the key %s, which can then neither buy nor sell", agent)
	p.Stops, err = v.stops(ctx, func(h holding) (ends bool, left holding) { return true, h })
	if err == nil && len(p.Stops.Positions) > 0 {
		p.Next = []string{"The positions stay in the vault. Leave them with zqagent vault sell or vault withdraw, or protect them again with vault grant."}
	}
	return p, err
}
