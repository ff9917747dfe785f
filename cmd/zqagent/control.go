package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/books"
	"zqagent/internal/control"
	"zqagent/statemgr"
)

func init() { register(newStopEntry, newStart, newForceExit, newUnlock) }

// controlling makes a command that leaves word for the agent in Redis. order
// returns what was done.
func (c *cli) controlling(cmd *cobra.Command, order func(context.Context, statemgr.Store, *books.State, []string) (string, error)) *cobra.Command {
	return c.inspecting(cmd, func(ctx context.Context, stored *app.Stored, state *books.State, args []string) error {
		running, err := stored.Held(ctx)
		if err != nil {
			return err
		}
		done, err := order(ctx, stored, state, args)
		if err != nil {
			return err
		}
		return c.report(map[string]any{"key": stored.Identity.Key(), "status": done, "running": running}, func(w io.Writer) {
			fmt.Fprintf(w, "%s: %s.\n", stored.Identity.Key(), done)
			if !running {
				fmt.Fprintln(w, "The agent is not running; this holds for when it starts.")
			}
		})
	})
}

func newStopEntry(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "stopentry", Short: "Stop buying, until zqagent start; exits go on",
		Example: "  zqagent stopentry --config config.yaml",
	}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, _ *books.State, _ []string) (string, error) {
		return control.StopEntry(ctx, store)
	})
}

func newStart(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "start", Short: "Resume buying after stopentry", Example: "  zqagent start --config config.yaml"}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, _ *books.State, _ []string) (string, error) {
		return control.Start(ctx, store)
	})
}

func newForceExit(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "forceexit SYMBOL|all", Short: "Have the agent sell a position now", Args: cobra.ExactArgs(1), ValidArgsFunction: c.completeToken,
		Example: "  zqagent forceexit WETH --config config.yaml\n" +
			"  zqagent stopentry && zqagent forceexit all     # sell everything, and buy no more",
	}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, state *books.State, args []string) (string, error) {
		return control.ForceExit(ctx, store, state, args[0])
	})
}

func newUnlock(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "unlock [SYMBOL]", Short: "Lift the protections' locks: one token's own, or all", Args: cobra.MaximumNArgs(1), ValidArgsFunction: c.completeToken,
		Example: "  zqagent unlock --config config.yaml\n  zqagent unlock WETH",
	}
	return c.controlling(cmd, func(ctx context.Context, store statemgr.Store, state *books.State, args []string) (string, error) {
		return control.Unlock(ctx, store, state, append(args, "all")[0])
	})
}

// completeToken offers the configured tokens to a shell. It asks no server.
func (c *cli) completeToken(_ *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		choices = []string{"all"}
		if cfg, err := configs.Load(configs.Source{File: c.configFile, Environ: append([]string{}, c.environ...)}); err == nil {
			choices = append(choices, cfg.Trading.Tokens...)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
