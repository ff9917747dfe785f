package app

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"zqagent/configs"
	"zqagent/decision/strategy"
	"zqagent/market"
)

const (
	// DefaultStrategy is what a new user starts on.
	DefaultStrategy = "trend"
	// NoStrategy is the name that asks for the fixed rule or the model alone.
	NoStrategy = "none"
	// followStrategy is the built-in one that needs a pushed input.
	followStrategy = "follow"

	// wideStopPct is far enough that a strategy's own exits usually come first.
	wideStopPct = 25
	// oracleSpanMax is the longest history that every preset's feeds give in a few requests.
	oracleSpanMax = 31 * 24 * time.Hour
)

// UsesStake reports whether a buy spends trading.stake_amount, by the answers so far.
func (s *Starter) UsesStake() bool {
	_, program, _ := s.load() // they were judged as they were given
	return program == nil || !program.SizesBuys()
}

// checkStrategy refuses answers that the strategy would silently override, or cannot run on.
func (s *Starter) checkStrategy(cfg *configs.Config, p *strategy.Program) error {
	asked, _ := market.ParseTimeframe(s.given[variableOf("trading.timeframe")])
	switch {
	case s.devnet != nil && (p.Timeframe != s.devnet.Trading.Timeframe || p.NeedsVolume()):
		return fmt.Errorf("--strategy: this devnet has candles of %s, "+
			"without volume, which do not suit %s; start one with zqagent devnet --strategy",
			market.FormatTimeframe(s.devnet.Trading.Timeframe), p)
	case asked != 0 && asked != p.Timeframe:
		return fmt.Errorf("--timeframe: %s is written for candles of %s; "+
			"leave the flag out, or choose another strategy", p.Name, market.FormatTimeframe(p.Timeframe))
	case p.NeedsVolume() && cfg.Explicit("market.source") && cfg.Market.Source == "oracle":
		return fmt.Errorf("--source: %s needs volume, and the oracle's candles have none; "+
			"choose an exchange, such as binance", p.Name)
	}
	return nil
}

// suit completes the settings for a strategy, as they are to be written at a path.
func (s *Starter) suit(cfg *configs.Config, p *strategy.Program, path string) error {
	if !cfg.Explicit("market.source") && s.devnet == nil &&
		(p.NeedsVolume() || p.History() > int(oracleSpanMax/p.Timeframe)) {
		cfg.Market.Source = "binance"
	}
	// A strategy that turns the drawdown protection off means to hold through falls.
	if cfg.Trading.StopLossPct == 0 && cfg.Protections.MaxDrawdownPct > 0 {
		cfg.Trading.StopLossPct = wideStopPct
	}
	number := func(d configs.Decimal) decimal.Decimal { return decimal.RequireFromString(string(d)) }
	switch stakes := decimal.NewFromInt(configs.PaperStakes); {
	case cfg.DryRunWallet == "":
		cfg.DryRunWallet = configs.Decimal(number(cfg.Trading.StakeAmount).Mul(stakes).String())
	case p.SizesBuys() && !cfg.Explicit("trading.stake_amount"):
		cfg.Trading.StakeAmount = configs.Decimal(number(cfg.DryRunWallet).Div(stakes).RoundUp(6).String())
	}
	if slices.Contains(strategy.BuiltIns(), cfg.Strategy) || filepath.IsAbs(cfg.Strategy) {
		return nil
	}
	// A path in a settings file is relative to that file.
	folder, err := filepath.Abs(filepath.Dir(path))
	if err == nil {
		cfg.Strategy, err = filepath.Abs(cfg.Strategy)
	}
	if relative, unrelated := filepath.Rel(folder, cfg.Strategy); unrelated == nil && filepath.IsLocal(relative) {
		cfg.Strategy = "./" + filepath.ToSlash(relative)
	}
	return BadInput(err)
}
