package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/show"
	"zqagent/statemgr"
)

// closeTimeout bounds the last snapshot and the release of the lease.
const closeTimeout = 4 * time.Second

func init() { register(newRun) }

func newRun(c *cli) *cobra.Command {
	var once bool
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Trade until stopped: on paper, unless dry_run is false",
		Example: "  RPC_URL=https://… zqagent run      # a dry run\n" +
			"  zqagent run --config config.yaml",
	}
	cmd.Flags().BoolVar(&once, "once", false, "check the exits, decide once for each token, wait for any swap, and stop")
	return c.reporting(c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		trader, err := a.Trader(ctx)
		if err != nil {
			return err
		}
		state, err := a.Start(ctx, trader)
		if err != nil {
			return err
		}
		feed := show.Feed{Out: c.stdout, JSON: c.json}
		feed.Summary(state)
		trader.Books.Watch(feed.Commit)
		if once {
			err = trader.RunOnce(ctx)
		} else {
			trader.Run(ctx)
		}
		if errors.Is(err, statemgr.ErrStandby) {
			err = fmt.Errorf("%w; stop it, or leave out --once to stand by", err)
		}

		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		if closeErr := trader.Close(closing); closeErr != nil {
			a.Log.Warn("stopped without a last snapshot; the committed state is whole: " + closeErr.Error())
		}
		if open := len(trader.Books.State().Positions); open > 0 && !a.Config.DryRun {
			a.Log.Warn(fmt.Sprintf("stopped with %d open positions, which have no stop-loss until an agent runs again", open))
		}
		return err
	}))
}
