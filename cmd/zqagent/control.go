package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/statemgr"
)

func init() { register(newStopEntry, newStart, newForceExit, newUnlock) }

// controlling makes a command that leaves word for the agent in Redis. order
// returns what was done.
func (c *cli) controlling(cmd *cobra.Command, order func(context.Context, *app.Stored, *statemgr.State, []string) (string, error)) *cobra.Command {
	return c.inspecting(cmd, func(ctx context.Context, stored *app.Stored, state *statemgr.State, args []string) error {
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
	cmd := &cobra.Command{Use: "stopentry", Short: "Stop buying, until zqagent start; exits go on"}
	return c.controlling(cmd, func(ctx context.Context, stored *app.Stored, _ *statemgr.State, _ []string) (string, error) {
		return "buying is stopped, and exits go on", stored.SetStopped(ctx, true)
	})
}

func newStart(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "start", Short: "Resume buying after stopentry"}
	return c.controlling(cmd, func(ctx context.Context, stored *app.Stored, _ *statemgr.State, _ []string) (string, error) {
		return "buying is allowed again", stored.SetStopped(ctx, false)
	})
}

// chosen returns the symbols that an argument picks: one, in any letter case, or all.
func chosen(symbols []string, arg, what string) ([]string, error) {
	if strings.EqualFold(arg, "all") {
		return symbols, nil
	}
	if i := slices.IndexFunc(symbols, func(s string) bool { return strings.EqualFold(s, arg) }); i >= 0 {
		return symbols[i : i+1], nil
	}
	return nil, app.BadInput(fmt.Errorf("%s is not among the %s (%s); name one of those, or all", arg, what, strings.Join(symbols, ", ")))
}

func newForceExit(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "forceexit SYMBOL|all", Short: "Have the agent sell a position now", Args: cobra.ExactArgs(1)}
	return c.controlling(cmd, func(ctx context.Context, stored *app.Stored, state *statemgr.State, args []string) (string, error) {
		symbols, err := chosen(slices.Sorted(maps.Keys(state.Positions)), args[0], "open positions")
		if err != nil || len(symbols) == 0 {
			return "no position is open", err
		}
		for _, symbol := range symbols {
			if err := stored.Request(ctx, statemgr.Command{Name: statemgr.CommandForceExit, Symbol: symbol}); err != nil {
				return "", err
			}
		}
		return "selling " + strings.Join(symbols, ", "), nil
	})
}

func newUnlock(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "unlock [SYMBOL]", Short: "Lift the protections' locks: one token's own, or all", Args: cobra.MaximumNArgs(1)}
	return c.controlling(cmd, func(ctx context.Context, stored *app.Stored, state *statemgr.State, args []string) (string, error) {
		if len(args) == 0 || strings.EqualFold(args[0], "all") {
			return "lifting every lock", stored.Request(ctx, statemgr.Command{Name: statemgr.CommandUnlock})
		}
		var traded []string
		for _, token := range state.Status.Tokens {
			traded = append(traded, token.Symbol)
		}
		symbols, err := chosen(traded, args[0], "traded tokens")
		if err != nil {
			return "", err
		}
		return "lifting the locks of " + symbols[0], stored.Request(ctx, statemgr.Command{Name: statemgr.CommandUnlock, Symbol: symbols[0]})
	})
}
