package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"zqagent/backtest/tune"
	"zqagent/decision/strategy"
)

// The settings that one search tries, by default and at most.
const (
	settingsUsual = 500
	settingsMax   = 10_000
)

type strategyInput struct {
	Strategy string `json:"strategy" jsonschema:"a built-in strategy's name, or a YAML file in the folder"`
}

type writeInput struct {
	File string `json:"file" jsonschema:"a name such as mine.yaml"`
	Text string `json:"text" jsonschema:"the whole strategy, in YAML"`
}

type candleFile struct {
	Symbol string `json:"symbol" jsonschema:"the token, such as WETH"`
	File   string `json:"file" jsonschema:"a file of its candles in the folder"`
}

type backtestInput struct {
	strategyInput
	Candles   []candleFile `json:"candles"`
	Timerange string       `json:"timerange,omitempty" jsonschema:"such as 20240101-20250101"`
}

type tuneInput struct {
	backtestInput
	Objective   string `json:"objective,omitempty" jsonschema:"what to rank settings by; by default sharpe"`
	MaxSettings int    `json:"max_settings,omitempty" jsonschema:"how many to try: 500 by default, 10000 at most"`
}

// addStrategyTools adds those that write and test strategies.
func (d *desk) addStrategyTools(server *mcp.Server) {
	addTool(server, "list_files", reads, "The built-in strategies, and the strategies and candles in the folder.",
		func(ctx context.Context, _ nothing) (string, error) {
			builtIns, err := d.run(ctx, "strategy", "list")
			files, listErr := d.Folder.list()
			return builtIns + "\nIn the folder:\n" + files, cmp.Or(err, listErr)
		})
	addTool(server, "strategy_schema", reads, "The JSON Schema of a strategy file.",
		func(ctx context.Context, _ nothing) (string, error) { return d.run(ctx, "strategy", "schema") })
	addTool(server, "read_strategy", reads, "A strategy's text.", d.onStrategy("show"))
	addTool(server, "check_strategy", reads, "Checks a strategy, and the history it needs.", d.onStrategy("check"))
	addTool(server, "write_strategy", writes,
		"Checks a strategy and saves it in the folder. The agent does not run it.",
		func(_ context.Context, in writeInput) (string, error) {
			if _, err := strategy.Parse(in.File, in.Text, nil); err != nil {
				return "", err
			}
			return in.File + " is saved.", d.Folder.write(in.File, in.Text)
		})
	addTool(server, "backtest", reads,
		"Runs a strategy over past candles, and says whether the result can be told from luck.", d.backtest)
	addTool(server, "tune", reads, "Searches the ranges of a strategy's params, and judges the choice out of sample.",
		d.tune)
}

func (d *desk) strategyPath(name string) (string, error) {
	if slices.Contains(strategy.BuiltIns(), name) {
		return name, nil
	}
	return d.Folder.path(name)
}

func (d *desk) onStrategy(command string) func(context.Context, strategyInput) (string, error) {
	return func(ctx context.Context, in strategyInput) (string, error) {
		path, err := d.strategyPath(in.Strategy)
		if err != nil {
			return "", err
		}
		return d.run(ctx, "strategy", command, path)
	}
}

func (d *desk) backtest(ctx context.Context, in backtestInput) (string, error) {
	return d.research(ctx, in, "backtest")
}

func (d *desk) tune(ctx context.Context, in tuneInput) (string, error) {
	if in.MaxSettings < 0 || in.MaxSettings > settingsMax {
		return "", fmt.Errorf("max_settings must be from 1 to %d; a larger grid is sampled", settingsMax)
	}
	return d.research(ctx, in.backtestInput, "tune", "--objective="+cmp.Or(in.Objective, string(tune.Sharpe)),
		"--max-settings="+strconv.Itoa(cmp.Or(in.MaxSettings, settingsUsual)))
}

// research runs a backtest or a search, whose verdict allows for every try of this connection.
func (d *desk) research(ctx context.Context, in backtestInput, args ...string) (string, error) {
	path, err := d.strategyPath(in.Strategy)
	if err != nil {
		return "", err
	}
	if len(in.Candles) == 0 {
		return "", errors.New("candles is empty; give a symbol and one of the files that list_files shows")
	}
	args = append(args, "--strategy="+path, "--timerange="+in.Timerange)
	for _, candles := range in.Candles {
		file, err := d.Folder.path(candles.File)
		if err != nil {
			return "", err
		}
		if !symbolPattern.MatchString(candles.Symbol) {
			return "", fmt.Errorf("%.40q is no token's symbol; write one such as WETH", candles.Symbol)
		}
		args = append(args, "--candles="+candles.Symbol+"="+file)
	}
	d.researching.Lock()
	defer d.researching.Unlock()
	return d.Run(ctx, Command{
		Args: append(args, "--tried="+strconv.Itoa(d.tries)), Progress: progressOf(ctx),
		Report: func(report any) {
			if search, searched := report.(*tune.Report); searched {
				d.tries += search.SettingsTried
			} else {
				d.tries++
			}
		},
	})
}
