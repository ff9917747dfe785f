package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/plain"
	"zqagent/operator/control"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
)

func init() {
	register(newStopEntry, newStart, newForceExit, newUnlock, newForceEnter, newApprove, newReject, newReload)
}

// answerWait is how long a command waits for the agent, and for its swap to be mined.
const answerWait = time.Minute

// controlling makes a command that leaves word for the agent in Redis. order
// returns what was done.
func (c *cli) controlling(cmd *cobra.Command, order func(context.Context, statemgr.Store, *books.State, []string) (control.Result, error)) *cobra.Command {
	return c.inspecting(cmd, func(ctx context.Context, stored *app.Stored, state *books.State, args []string) error {
		return c.command(ctx, stored, func(ctx context.Context) (control.Result, error) { return order(ctx, stored, state, args) })
	})
}

// command gives an order, and reports what came of it.
func (c *cli) command(ctx context.Context, stored *app.Stored, order func(context.Context) (control.Result, error)) error {
	running, err := stored.Held(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	done, err := order(ctx)
	if err != nil {
		return err
	}
	return c.report(map[string]any{"key": stored.Identity.Key(), "status": done.Status, "running": running, "pending": done.Pending}, func(w io.Writer) {
		fmt.Fprintf(w, "%s: %s.\n", stored.Identity.Key(), plain.Flat(done.Status))
		if !running && !done.Pending {
			fmt.Fprintln(w, "The agent is not running; this holds for when it starts.")
		}
	})
}

func newStopEntry(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "stopentry", Short: "Stop buying, until zqagent start; exits go on",
		Example: "  zqagent stopentry --config config.yaml",
	}
	return c.reporting(c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		stored, err := a.Stored(ctx)
		if err != nil {
			return err
		}
		// Books that cannot be read are no reason to go on buying. None at all means the wrong agent.
		if _, err := stored.State(ctx); err != nil && !errors.Is(err, books.ErrUnusable) {
			return err
		}
		return c.command(ctx, stored, func(ctx context.Context) (control.Result, error) { return control.StopEntry(ctx, stored) })
	}))
}

func newStart(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "start", Short: "Resume buying after stopentry", Example: "  zqagent start --config config.yaml"}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, _ *books.State, _ []string) (control.Result, error) {
		return control.Start(ctx, store)
	})
}

func newForceExit(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "forceexit SYMBOL|all", Short: "Have the agent sell a position now", Args: cobra.ExactArgs(1), ValidArgsFunction: c.completeToken,
		Example: "  zqagent forceexit WETH --config config.yaml\n" +
			"  zqagent forceexit WETH --pct 50                # sell half\n" +
			"  zqagent stopentry && zqagent forceexit all     # sell everything, and buy no more",
	}
	pct := cmd.Flags().Float64("pct", 100, "the `percentage` of the position to sell, from 1 to 100")
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, state *books.State, args []string) (control.Result, error) {
		return control.ForceExit(ctx, store, state, args[0], *pct)
	})
}

func newForceEnter(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "forceenter SYMBOL [BASE_AMOUNT]", Short: "Have the agent buy a token now, for the stake or an amount of the base",
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: c.completeToken,
		Example: "  zqagent forceenter WETH 5 --config config.yaml     # spend 5 USDC",
	}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, state *books.State, args []string) (control.Result, error) {
		return control.ForceEnter(ctx, store, state, args[0], append(args, "")[1])
	})
}

func newApprove(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "approve ID", Short: "Let a buy go ahead that waits for approval", Args: cobra.ExactArgs(1),
		Example: "  zqagent status              # lists the buys that wait\n  zqagent approve 3f9a1c07",
	}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, state *books.State, args []string) (control.Result, error) {
		return control.Approve(ctx, store, state, args[0])
	})
}

func newReject(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "reject ID", Short: "Drop a buy that waits for approval, and follow it on paper", Args: cobra.ExactArgs(1), Example: "  zqagent reject 3f9a1c07",
	}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, state *books.State, args []string) (control.Result, error) {
		return control.Reject(ctx, store, state, args[0])
	})
}

func newReload(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "reload", Short: "Have the running agent read its settings again", Example: "  zqagent reload --config config.yaml"}
	return c.reporting(c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		stored, err := a.Stored(ctx)
		if err != nil {
			return err
		}
		return c.command(ctx, stored, func(ctx context.Context) (control.Result, error) { return control.Reload(ctx, stored) })
	}))
}

func newUnlock(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "unlock [SYMBOL]", Short: "Lift the protections' locks: one token's own, or all", Args: cobra.MaximumNArgs(1), ValidArgsFunction: c.completeToken,
		Example: "  zqagent unlock --config config.yaml\n  zqagent unlock WETH",
	}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, state *books.State, args []string) (control.Result, error) {
		return control.Unlock(ctx, store, state, append(args, "all")[0])
	})
}

// completeToken offers the configured tokens to a shell. It asks no server.
func (c *cli) completeToken(_ *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		choices = []string{"all"}
		if cfg, err := app.LoadConfig(configs.Source{File: c.configFile, Environ: append([]string{}, c.environ...)}); err == nil {
			choices = append(choices, cfg.Trading.Tokens...)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
