package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"zqagent/backtest"
	"zqagent/configs"
)

// CompareBacktests is what the variants of one backtest share.
type CompareBacktests struct {
	// App holds the settings from Source, which each variant changes or replaces.
	App     *App
	Source  configs.Source
	Stderr  io.Writer
	Options *BacktestOptions
	// Tried counts the variants that were tried on these candles before.
	Tried int
}

// Run plans every variant before it runs any, so that a fault in the last costs
// nothing. With compare set, the report holds those of learning switched and of
// the variants, each a settings file or KEY=VALUE,KEY=VALUE, where a key may have several values.
func (b CompareBacktests) Run(ctx context.Context, compare bool, variants []string) (*backtest.Report, error) {
	learning := b.App.Config.Learning.Enabled
	first, err := b.App.BacktestPlan("learning "+backtest.OnOff(learning), b.Options)
	if err != nil {
		return nil, err
	}
	plans := []*backtest.Plan{first}
	if compare {
		all, err := expand(append([]string{fmt.Sprintf("learning.enabled=%t", !learning)}, variants...))
		if err != nil {
			return nil, BadInput(err)
		}
		for _, v := range all {
			plan, err := b.plan(v)
			if err != nil {
				return nil, fmt.Errorf("--compare %s: %w", v.name(), err)
			}
			plans = append(plans, plan)
		}
	}
	reports := make([]*backtest.Report, len(plans))
	for i, plan := range plans {
		plan.Variants = len(plans) + b.Tried
		reports[i], err = backtest.Run(ctx, plan)
		if errors.Is(err, backtest.ErrUnplayable) {
			return nil, BadInput(err)
		} else if err != nil {
			return nil, err
		}
		if i > 0 {
			reports[i].Series = nil // only the first is drawn
		}
	}
	reports[0].Compare(reports[1:])
	return reports[0], nil
}

func (b CompareBacktests) plan(v variant) (*backtest.Plan, error) {
	a, err := New(v.source(b.Source), b.Stderr)
	if err != nil {
		return nil, err
	}
	plan, err := a.BacktestPlan(a.Redact.String(v.name()), b.Options)
	return plan, a.Redact.Error(err)
}
