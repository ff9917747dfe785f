package owner

import (
	"cmp"
	"time"

	"zqagent/decision/strategy"
	"zqagent/internal/plain"
	"zqagent/trade"
)

const (
	// perSwapStakeBps leaves room for the base's own price, or the vault's value, to rise by half.
	perSwapStakeBps = 15_000
	// positionRoom is how many times the share of one stake a position may be, so
	// that losses and withdrawals do not stop buys at once.
	positionRoom = 2
	// dailyBuysMin is the fewest buys that a day allows a strategy, if it has that many candles.
	dailyBuysMin = 4
)

// deriveLimits fills in the limits that the owner left out, and also returns the largest buy in dollars.
func (v *vault) deriveLimits(p *Plan, want Grant, worth appraisal) (*Session, trade.Amount, error) {
	buy, equity, err := v.largestBuy(p, want, worth)
	if err != nil {
		return nil, buy, err
	}
	buyUSD := buy.ValueUp(worth.basePrice.usd)
	if buyUSD.IsZero() && want.PerSwapUSD == nil {
		return nil, buyUSD, refusef("the feed of %s %s, so the stake has no value in dollars; give --per-swap-usd",
			v.base.Symbol, worth.basePrice.trouble)
	}
	or := func(given *int64, derived int64) int64 { return *cmp.Or(given, &derived) }
	s := &Session{Active: true, ExpiresAt: v.now() + want.Days*daySeconds, ToleranceBps: want.ToleranceBps}
	s.PerSwapUSD = or(want.PerSwapUSD, min(dollarsUp(buyUSD.MulBpsUp(perSwapStakeBps)), or(want.DailyUSD, limitUSDMax)))
	daily, positionPct := s.PerSwapUSD*int64(v.Config.Trading.MaxOpenTrades+1), v.positionPct(buyUSD, worth)
	if program := want.Strategy; program != nil {
		daily = v.dailyForStrategy(program, s.PerSwapUSD, equity.ValueUp(worth.basePrice.usd))
		if program.SizesBuys() || program.MaxBuys > 1 {
			positionPct = 100 // a position may grow until the cash is gone
		}
	}
	s.DailyUSD, s.MaxPositionPct = or(want.DailyUSD, min(daily, limitUSDMax)), or(want.MaxPositionPct, positionPct)
	switch {
	case dollarsUp(buyUSD) <= min(s.PerSwapUSD, s.DailyUSD):
	case want.Strategy != nil:
		p.note("A buy may come to $%d, and is cut to these limits, "+
			"so the agent can trade less than a backtest does.", dollarsUp(buyUSD))
	default:
		p.note("The agent will only sell: its stake of %s is worth $%d, which is over these limits.",
			buy, dollarsUp(buyUSD))
	}
	return s, buyUSD, nil
}

// largestBuy returns the stake or, for a strategy that sizes its buys, the largest
// that it can make and the equity that this rests on. Both are in the base.
func (v *vault) largestBuy(p *Plan, want Grant, worth appraisal) (buy, equity trade.Amount, err error) {
	buy, err = v.stake()
	if program := want.Strategy; err != nil || program == nil || !program.SizesBuys() || worth.basePrice.usd.IsZero() {
		return buy, v.base.Zero(), err
	}
	equity = v.base.MustParse("1").ShareDown(worth.traded(), worth.basePrice.usd)
	from := "the vault's value"
	if equity.IsZero() && v.Config.DryRunWallet != "" {
		from = "dry_run_wallet, since the vault is empty"
		if equity, err = v.Config.Wallet(v.base.Currency, 0); err != nil {
			return buy, equity, err
		}
	}
	if equity.IsZero() {
		if want.PerSwapUSD == nil {
			err = refusef("%s sizes its buys itself, and the vault is empty; deposit first, "+
				"or give --per-swap-usd", want.Strategy.Name)
		}
		return equity, equity, err
	}
	buy = v.base.FromFloat(want.Strategy.LargestBuy(equity.Float(), len(v.Network.Traded)))
	p.note("The largest buy that %s can make is %s, of %s (%s). Grant again after a large deposit or gain.",
		want.Strategy.Name, plain.Amount(buy), plain.Amount(equity), from)
	return buy, equity, nil
}

// dailyForStrategy is a day's largest buys: one for each position and one more, but no
// more than one for each token and candle, nor more than all the equity at each candle.
// With add_at a position may make all its buys in one candle.
func (v *vault) dailyForStrategy(program *strategy.Program, perSwapUSD int64, equityUSD trade.Amount) int64 {
	buys := int64(min(v.Config.Trading.MaxOpenTrades, len(v.Network.Traded)) * program.BuysInCandle())
	candles := max(1, int64(24*time.Hour/program.Timeframe))
	daily := perSwapUSD * min(max(buys+1, dailyBuysMin), buys*candles, limitUSDMax/max(perSwapUSD, 1)+1)
	if equityUSD.IsZero() {
		return daily
	}
	return min(daily, max(perSwapUSD, candles*dollarsUp(equityUSD.MulBpsUp(perSwapStakeBps))))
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
