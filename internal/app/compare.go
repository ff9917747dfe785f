package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"zqagent/backtest"
	"zqagent/backtest/tune"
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
		plan.Variants, plan.QuickProfit = len(plans)+b.Tried, tune.QuickProfit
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

// VariantsMax bounds those that the user gives.
const VariantsMax = 32

// variant is another settings file, or changes to the present one, each KEY=VALUE.
type variant struct {
	file    string
	changes []string
}

var switches = strings.NewReplacer("learning.enabled=true", "learning on", "learning.enabled=false", "learning off")

func (v variant) name() string { return cmp.Or(v.file, switches.Replace(strings.Join(v.changes, ","))) }

// source gives each change as the variable that would make it.
func (v variant) source(present configs.Source) configs.Source {
	environ := slices.Clone(present.Environ)
	for _, change := range v.changes {
		key, value, _ := strings.Cut(change, "=")
		prefix := variableOf(key) + "="
		sameKey := func(entry string) bool { return strings.HasPrefix(entry, prefix) }
		environ = append(slices.DeleteFunc(environ, sameKey), prefix+value)
	}
	return configs.Source{File: cmp.Or(v.file, present.File), Environ: environ}
}

// expand reads the arguments, the first of which is the switch of learning. One such as
// a=1,2,b=3,4 gives a variant for each combination of its keys' values.
func expand(arguments []string) (all []variant, err error) {
	tooMany := fmt.Errorf("--compare takes at most %d variants; "+
		"give fewer values, or search them with zqagent tune", VariantsMax)
	for _, argument := range arguments {
		first, _, _ := strings.Cut(argument, ",")
		if _, err := os.Stat(argument); err == nil || !strings.Contains(first, "=") {
			all = append(all, variant{file: argument})
			continue
		}
		combined := []variant{{}}
		for _, choices := range choicesByKey(argument) {
			if len(combined)*len(choices) > VariantsMax {
				return nil, tooMany
			}
			combined = combine(combined, choices)
		}
		all = append(all, combined...)
	}
	if len(all) > 1+VariantsMax {
		return nil, tooMany
	}
	return all, nil
}

// choicesByKey gives a value without a key the key before it.
func choicesByKey(argument string) (choices [][]string) {
	key := ""
	for part := range strings.SplitSeq(argument, ",") {
		part = strings.TrimSpace(part)
		if name, value, named := strings.Cut(part, "="); named {
			key, choices = name, append(choices, []string{name + "=" + value})
		} else if part != "" {
			choices[len(choices)-1] = append(choices[len(choices)-1], key+"="+part)
		}
	}
	return choices
}

func combine(variants []variant, choices []string) (combined []variant) {
	for _, v := range variants {
		for _, change := range choices {
			combined = append(combined, variant{changes: append(slices.Clip(v.changes), change)})
		}
	}
	return combined
}
