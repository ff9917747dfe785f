package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"zqagent/agent/backtest"
	"zqagent/configs"
	"zqagent/internal/input"
	"zqagent/internal/lists"
	"zqagent/internal/nearest"
	"zqagent/internal/strategy"
	"zqagent/market/candlefile"
)

// InputSpecs returns the configured inputs, with their presets' defaults.
func (a *App) InputSpecs() []input.Spec {
	return lists.Map(a.Config.Inputs, func(c configs.Input) input.Spec {
		usual := input.OfPreset(c.Preset)
		return input.Spec{
			Name: c.Name, Description: a.Redact.String(cmp.Or(c.Description, usual.Description)), File: string(c.File), Column: c.Column,
			Preset: c.Preset, Symbol: cmp.Or(c.Symbol, usual.Symbol), URL: cmp.Or(c.URL.Reveal(), usual.URL), Path: c.Path, TimePath: c.TimePath,
			APIKey: c.APIKey.Reveal(), APIKeyHeader: c.APIKeyHeader, Delay: *cmp.Or(c.Delay, &usual.Delay), MaxAge: cmp.Or(c.MaxAge, usual.MaxAge),
		}
	})
}

// Inputs returns the configured inputs, which fetch nothing until they are refreshed.
// The agents of one process share those that are alike. program may be nil.
func (a *App) Inputs(program *strategy.Program) (*input.Set, error) {
	set, timeframe, history := new(input.Set), a.Config.Trading.Timeframe, 0
	if program != nil && len(program.Inputs()) > 0 {
		history = program.History()
	}
	for _, spec := range a.InputSpecs() {
		if spec.Path != "" && spec.TimePath == "" {
			spec.MaxAge = cmp.Or(spec.MaxAge, timeframe) // it is fetched at every candle
		}
		shared, _ := pooled(a.pool, []any{spec, timeframe, history}, func() (*input.Input, error) { return input.New(spec), nil })
		set.Inputs = append(set.Inputs, shared)
	}
	if name, lacking := lackingInput(program, set); lacking {
		names := lists.Map(set.All(), func(in *input.Input) string { return in.Name })
		return nil, a.Config.Invalid("inputs", "the strategy reads input(%q), which is not among them%s", name, nearest.Hint(name, names, "add it, as docs/inputs.md shows"))
	}
	return set, nil
}

func lackingInput(program *strategy.Program, set *input.Set) (name string, lacking bool) {
	if program == nil {
		return "", false
	}
	return lists.Find(program.Inputs(), func(name string) bool {
		_, found := set.Find(name)
		return !found
	})
}

// RecordedInputs reads the inputs that can be played: the files given, each NAME=FILE,
// and those in the settings. It also returns the names of the others, which have only
// a server, and refuses if the strategy reads one of them.
func (a *App) RecordedInputs(files []string, program *strategy.Program) (set *input.Set, unplayed []string, err error) {
	specs, given := a.InputSpecs(), map[string]bool{}
	for _, flag := range files {
		name, file, _ := strings.Cut(flag, "=")
		if name == "" || file == "" || given[strings.ToLower(name)] {
			return nil, nil, BadInput(fmt.Errorf("--input %.80q is not NAME=FILE, or repeats a name; write one such as funding=funding.csv", flag))
		}
		given[strings.ToLower(name)] = true
		if i := slices.IndexFunc(specs, func(s input.Spec) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
			specs[i].File = file
		} else {
			specs = append(specs, input.Spec{Name: name, File: file})
		}
	}
	set = new(input.Set)
	for _, spec := range specs {
		if spec.File == "" {
			unplayed = append(unplayed, spec.Name)
			continue
		}
		points, err := candlefile.ReadValues(spec.File, spec.Column)
		if err != nil {
			return nil, nil, BadInput(fmt.Errorf("the input %s: %w", spec.Name, err))
		}
		set.Inputs = append(set.Inputs, input.Recorded(spec, points))
	}
	if name, lacking := lackingInput(program, set); lacking {
		return nil, nil, BadInput(fmt.Errorf("the strategy reads input(%q), which has no file; add --input %[1]s=FILE, which zqagent data download --input can fetch", name))
	}
	return set, unplayed, nil
}

// backtestInputs gives a plan the recorded inputs, and notes what a live model would have beside them.
func (a *App) backtestInputs(plan *backtest.Plan, files []string) error {
	set, unplayed, err := a.RecordedInputs(files, plan.Settings.Strategy)
	plan.Inputs = set
	if a.Config.Provider() != "openai" {
		return err
	}
	for _, name := range unplayed {
		plan.LeftOut = append(plan.LeftOut, fmt.Sprintf("The model was not shown the input %s, as it would be live; add --input %[1]s=FILE.", name))
	}
	if len(a.Config.LLM.MCP) > 0 {
		plan.LeftOut = append(plan.LeftOut, "The MCP tools of llm.mcp were off, since they would read the present. A live agent has them, and may decide otherwise.")
	}
	return err
}
