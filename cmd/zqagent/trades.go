package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/books"
	"zqagent/internal/show"
)

func init() { register(newTrades) }

func newTrades(c *cli) *cobra.Command {
	var (
		limit int
		csv   bool
	)
	cmd := &cobra.Command{
		Use: "trades", Short: "List the confirmed fills, oldest first",
		Example: "  zqagent trades --config config.yaml\n  zqagent trades --csv > trades.csv",
	}
	cmd.Flags().IntVar(&limit, "limit", 50, "how many of the newest; 0 for all, which is the default with --json and --csv")
	cmd.Flags().BoolVar(&csv, "csv", false, "write CSV, with hashes and exact amounts; its gas and profit sum to the totals")
	return c.inspecting(cmd, func(ctx context.Context, stored *app.Stored, state *books.State, _ []string) error {
		switch {
		case limit < 0:
			return app.BadInput(errors.New("--limit is negative; give a count, or 0 for all"))
		case csv && c.json:
			return app.BadInput(errors.New("--csv and --json are both given; choose one"))
		case (c.json || csv) && !cmd.Flags().Changed("limit"):
			limit = 0
		}
		fills, err := stored.Trades(ctx, limit)
		if err != nil {
			return err
		}
		if csv {
			if limit == 0 {
				// A fill that was confirmed since the state was read is not in its totals.
				fills = fills[:min(len(fills), state.Performance.Fills)]
			}
			return show.TradesCSV(c.stdout, state, fills, limit == 0)
		}
		list := make([]show.EntryJSON, len(fills))
		for i := range fills {
			list[i] = show.NewEntryJSON(&fills[i])
		}
		return c.report(list, func(w io.Writer) { show.Trades(w, state, fills) })
	})
}
