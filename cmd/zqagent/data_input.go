package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"zqagent/internal/app"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/market/feed"
)

func (c *cli) downloadInput(ctx context.Context, a *app.App, f downloadFlags) error {
	spec, err := f.inputSpec(a)
	from, until, spanErr := f.span()
	if err := cmp.Or(err, spanErr); err != nil {
		return app.BadInput(err)
	}
	end := time.Unix(cmp.Or(until, time.Now().Unix()), 0)
	path := cmp.Or(f.out, spec.Name+".csv")
	added, resumed, err := feed.DownloadInput(ctx, spec, path, cmp.Or(from, end.AddDate(-1, 0, 0).Unix()), until)
	switch {
	case errors.Is(err, feed.ErrNotOurs):
		return app.BadInput(err)
	case err != nil && added > 0:
		return fmt.Errorf("the input %s: %w; %d values were saved, and the same command resumes", spec.Name, err, added)
	case err != nil:
		return fmt.Errorf("the input %s: %w", spec.Name, err)
	}
	return c.report(map[string]any{"file": path, "added": added, "resumed": resumed}, func(w io.Writer) {
		fmt.Fprintf(w, "Added %d values to %s. To play them: zqagent backtest --input %s=%[2]s\n",
			added, plain.Flat(path), spec.Name)
		if spec.Delay > 0 {
			fmt.Fprintf(w, "Its times are stamps. "+
				"A backtest adds the delay of %s only if the settings list the input.\n", spec.Delay)
		}
	})
}

// inputSpec finds the input in the settings, or else among the presets.
func (f downloadFlags) inputSpec(a *app.App) (feed.InputSpec, error) {
	specs := append(a.InputSpecs(), lists.Map(feed.InputPresets(), feed.PresetSpec)...)
	i := slices.IndexFunc(specs, func(s feed.InputSpec) bool { return strings.EqualFold(s.Name, f.input) })
	switch names := lists.Map(specs, func(s feed.InputSpec) string { return s.Name }); {
	case f.exchange != "" || f.timeframe != "":
		return feed.InputSpec{}, errors.New("--exchange and --timeframe are for candles; leave them out with --input")
	case i < 0:
		return feed.InputSpec{}, fmt.Errorf("--input %.40q is neither in the settings nor a preset%s",
			f.input, plain.DidYouMean(f.input, names, "name one of "+strings.Join(names, ", ")))
	case specs[i].File != "":
		return feed.InputSpec{}, fmt.Errorf("the input %s is a file already, which a backtest plays as it is",
			specs[i].Name)
	}
	specs[i].Symbol = cmp.Or(f.pair, specs[i].Symbol)
	return specs[i], nil
}
