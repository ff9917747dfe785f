// Package compare runs a backtest beside variants of its settings.
package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"zqagent/agent/backtest"
	"zqagent/configs"
	"zqagent/internal/app"
)

// Backtests is what the variants of one backtest share.
type Backtests struct {
	// App holds the settings from Source, which each variant changes or replaces.
	App     *app.App
	Source  configs.Source
	Stderr  io.Writer
	Options *app.BacktestOptions
	// Tried counts the variants that were tried on these candles before.
	Tried int
}

// Run plans every variant before it runs any, so that a fault in the last costs
// nothing. With compare set, the report holds those of learning switched and of
// the variants, each a settings file or KEY=VALUE,KEY=VALUE.
func (b Backtests) Run(ctx context.Context, compare bool, variants []string) (*backtest.Report, error) {
	learning := b.App.Config.Learning.Enabled
	first, err := b.App.BacktestPlan("learning "+backtest.OnOff(learning), b.Options)
	if err != nil {
		return nil, err
	}
	plans := []*backtest.Plan{first}
	if compare {
		for _, variant := range append([]string{fmt.Sprintf("learning.enabled=%t", !learning)}, variants...) {
			plan, err := b.plan(variant)
			if err != nil {
				return nil, fmt.Errorf("--compare %s: %w", name(variant), err)
			}
			plans = append(plans, plan)
		}
	}
	reports := make([]*backtest.Report, len(plans))
	for i, plan := range plans {
		plan.Variants = len(plans) + b.Tried
		reports[i], err = backtest.Run(ctx, plan)
		if errors.Is(err, backtest.ErrPlan) {
			return nil, app.BadInput(err)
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

var name = strings.NewReplacer("learning.enabled=true", "learning on", "learning.enabled=false", "learning off").Replace

func (b Backtests) plan(variant string) (*backtest.Plan, error) {
	a, err := app.New(b.source(variant), b.Stderr)
	if err != nil {
		return nil, err
	}
	plan, err := a.BacktestPlan(a.Redact.String(name(variant)), b.Options)
	return plan, a.Redact.Error(err)
}

// source gives each change as the variable that would make it. A variant that is
// not a list of changes is a file.
func (b Backtests) source(variant string) configs.Source {
	environ := slices.Clone(b.Source.Environ)
	for change := range strings.SplitSeq(variant, ",") {
		key, value, found := strings.Cut(change, "=")
		if !found {
			return configs.Source{File: variant, Environ: b.Source.Environ}
		}
		prefix := "ZQ_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_")) + "="
		environ = append(slices.DeleteFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, prefix) }), prefix+value)
	}
	return configs.Source{File: b.Source.File, Environ: environ}
}
