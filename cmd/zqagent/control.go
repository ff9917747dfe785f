package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/plain"
	"zqagent/operator/control"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
)

// answerWait is how long a command waits for the agent, and for its swap to be mined.
const answerWait = time.Minute

// target is the agent that a command is about, as Redis has it.
type target struct {
	*app.Stored
	state *books.State
}

// inspecting makes a command on the stored state. It needs Redis, and neither a node nor a key.
func (c *cli) inspecting(cmd *cobra.Command, run func(context.Context, target, []string) error) *cobra.Command {
	return c.withStore(cmd, func(ctx context.Context, stored *app.Stored, args []string) error {
		state, err := stored.State(ctx)
		if err != nil {
			return err
		}
		return run(ctx, target{stored, state}, args)
	})
}

// withStore is inspecting for a command that must also work when the state cannot be read.
func (c *cli) withStore(cmd *cobra.Command, run func(context.Context, *app.Stored, []string) error) *cobra.Command {
	return c.configured(cmd, func(ctx context.Context, a *app.App, args []string) error {
		stored, err := a.Stored(ctx)
		if err != nil {
			return err
		}
		return run(ctx, stored, args)
	})
}

// order leaves a command for the agent in Redis.
type order func(ctx context.Context, t target, args []string) (control.Result, error)

func (c *cli) controlling(cmd *cobra.Command, leave order) *cobra.Command {
	return c.inspecting(cmd, func(ctx context.Context, t target, args []string) error {
		return c.give(ctx, t.Stored, func(ctx context.Context, _ statemgr.Store) (control.Result, error) {
			return leave(ctx, t, args)
		})
	})
}

// give leaves an order, and reports its outcome.
func (c *cli) give(
	ctx context.Context, stored *app.Stored, leave func(context.Context, statemgr.Store) (control.Result, error),
) error {
	running, err := stored.Held(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	done, err := leave(ctx, stored)
	if err != nil {
		return err
	}
	key := stored.Identity.Key()
	result := map[string]any{"key": key, "status": done.Status, "running": running, "pending": done.Pending}
	return c.report(result, func(w io.Writer) {
		fmt.Fprintf(w, "%s: %s.\n", key, plain.Flat(done.Status))
		if !running && !done.Pending {
			fmt.Fprintln(w, "The agent is not running; this holds for when it starts.")
		}
	})
}

func newStopEntry(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "stopentry", Short: "Stop buying, until zqagent start; exits go on",
		Example: "zqagent stopentry -c config.yaml",
	}
	return c.withStore(cmd, func(ctx context.Context, stored *app.Stored, _ []string) error {
		// Pause buying even if the books are unreadable. No books at all means the wrong agent.
		if _, err := stored.State(ctx); err != nil && !errors.Is(err, books.ErrUnusable) {
			return err
		}
		return c.give(ctx, stored, control.StopEntry)
	})
}

func newStart(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "start", Short: "Resume buying after stopentry", Example: "zqagent start -c config.yaml"}
	return c.controlling(cmd, func(ctx context.Context, t target, _ []string) (control.Result, error) {
		return control.Start(ctx, t.Stored)
	})
}

func newForceExit(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "forceexit SYMBOL|all", Short: "Have the agent sell a position now",
		Args: cobra.ExactArgs(1), ValidArgsFunction: c.completeToken,
		Example: `zqagent forceexit WETH -c config.yaml
zqagent forceexit WETH --pct 50                # sell half
zqagent stopentry && zqagent forceexit all     # sell everything, and buy no more`,
	}
	pct := cmd.Flags().Float64("pct", 100, "the `percentage` of the position to sell, from 1 to 100")
	return c.controlling(cmd, func(ctx context.Context, t target, args []string) (control.Result, error) {
		return control.ForceExit(ctx, t.Stored, t.state, args[0], *pct)
	})
}

func newForceEnter(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forceenter SYMBOL [BASE_AMOUNT]",
		Short: "Have the agent buy a token now, for the stake or an amount of the base",
		Args:  cobra.RangeArgs(1, 2), ValidArgsFunction: c.completeToken,
		Example: "zqagent forceenter WETH 5 -c config.yaml     # spend 5 USDC",
	}
	return c.controlling(cmd, func(ctx context.Context, t target, args []string) (control.Result, error) {
		return control.ForceEnter(ctx, t.Stored, t.state, args[0], append(args, "")[1])
	})
}

func newPropose(c *cli) *cobra.Command {
	buy := &cobra.Command{
		Use: "buy SYMBOL [BASE_AMOUNT]", Short: "Propose a buy, for the stake or an amount of the base",
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: c.completeToken,
		Example: `zqagent propose buy WETH 500 --reason "It has broken out of its range"`,
	}
	sell := &cobra.Command{
		Use: "sell SYMBOL", Short: "Propose the sale of a position, or of a part",
		Args: cobra.ExactArgs(1), ValidArgsFunction: c.completeToken,
		Example: `zqagent propose sell WETH --pct 50 --reason "It is half of the wallet"`,
	}
	var reason string
	for _, cmd := range []*cobra.Command{buy, sell} {
		cmd.Flags().StringVar(&reason, "reason", "", "the `text` that tells the person who decides why")
	}
	pct := sell.Flags().Float64("pct", 100, "the `percentage` of the position to sell, from 1 to 100")
	return group("propose", "Set a trade waiting for zqagent approve, as an assistant does",
		c.controlling(buy, func(ctx context.Context, t target, args []string) (control.Result, error) {
			return control.ProposeBuy(ctx, t.Stored, t.state, args[0], append(args, "")[1], reason)
		}),
		c.controlling(sell, func(ctx context.Context, t target, args []string) (control.Result, error) {
			return control.ProposeSale(ctx, t.Stored, t.state, args[0], *pct, reason)
		}))
}

func newApprove(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "approve ID", Short: "Let a trade go ahead that waits for approval", Args: cobra.ExactArgs(1),
		Example: `zqagent status              # lists the buys that wait
zqagent approve 3f9a1c07`,
	}
	return c.controlling(cmd, func(ctx context.Context, t target, args []string) (control.Result, error) {
		return control.Approve(ctx, t.Stored, t.state, args[0])
	})
}

func newReject(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "reject ID", Short: "Drop a buy that waits for approval, and follow it on paper",
		Args: cobra.ExactArgs(1), Example: "zqagent reject 3f9a1c07",
	}
	return c.controlling(cmd, func(ctx context.Context, t target, args []string) (control.Result, error) {
		return control.Reject(ctx, t.Stored, t.state, args[0])
	})
}

func newReload(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "reload", Short: "Have the running agent read its settings again",
		Example: "zqagent reload -c config.yaml",
	}
	return c.withStore(cmd, func(ctx context.Context, stored *app.Stored, _ []string) error {
		return c.give(ctx, stored, control.Reload)
	})
}

func newUnlock(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "unlock [SYMBOL]", Short: "Lift the protections' locks: one token's own, or all",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: c.completeToken,
		Example: `zqagent unlock -c config.yaml
zqagent unlock WETH`,
	}
	return c.controlling(cmd, func(ctx context.Context, t target, args []string) (control.Result, error) {
		return control.Unlock(ctx, t.Stored, t.state, append(args, "all")[0])
	})
}

// completeToken offers the configured tokens to a shell. It asks no server.
func (c *cli) completeToken(_ *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		choices = []string{"all"}
		if cfg, err := app.LoadConfig(c.source()); err == nil {
			choices = append(choices, cfg.Trading.Tokens...)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
