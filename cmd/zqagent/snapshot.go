package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/plain"
	"zqagent/operator/report"
	"zqagent/statemgr"
)

func newSnapshot(c *cli) *cobra.Command {
	return group("snapshot", "List, save and restore copies of the agent's state",
		newSnapshotList(c), newSnapshotSave(c), newSnapshotRestore(c))
}

func newSnapshotList(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the snapshots in Redis and in snapshots.dir, oldest first",
		Example: "zqagent snapshot list -c config.yaml",
	}
	return c.withStore(cmd, func(ctx context.Context, stored *app.Stored, _ []string) error {
		list, err := c.app.Snapshots(ctx, stored)
		if err != nil {
			return err
		}
		return c.report(list, func(w io.Writer) {
			var rows [][]string
			for _, s := range list {
				rows = append(rows, []string{s.ID, plain.Duration(time.Since(s.Time)), strings.Join(s.Where, ", ")})
			}
			plain.WriteTable(w, []string{"Snapshot of " + stored.Identity.Key(), " Age", "In"}, rows)
		})
	})
}

func newSnapshotSave(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "save", Short: "Save the state now, as a snapshot that is pinned, so it outlasts the routine ones",
		Example: "zqagent snapshot save -c config.yaml",
	}
	return c.inspecting(cmd, func(ctx context.Context, t target, _ []string) error {
		info, err := statemgr.SaveSnapshot(ctx, t.Stored, c.app.Folder(t.Identity), t.state, time.Now(), true)
		if err != nil {
			return err
		}
		return c.report(map[string]string{"id": info.ID()}, func(w io.Writer) { fmt.Fprintln(w, "Saved", info.ID()) })
	})
}

func newSnapshotRestore(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore ID|FILE", Args: cobra.ExactArgs(1),
		Short: "Replace the state with a snapshot, and catch up from the chain",
		Long: `The agent must be stopped. The state that is replaced is saved first, and swaps made since the
snapshot are booked again from the chain, never repeated.`,
		Example: `zqagent snapshot list -c config.yaml
zqagent snapshot restore ID -c config.yaml`,
	}
	return c.withStore(cmd, func(ctx context.Context, stored *app.Stored, args []string) error {
		snapshot, err := c.app.FindSnapshot(ctx, stored, args[0])
		if err != nil {
			return err
		}
		done, state, err := c.app.Restore(ctx, stored, snapshot)
		if err != nil {
			return err
		}
		return c.report(done, func(w io.Writer) {
			fmt.Fprintf(w, "Restored %s, and caught up with the chain.\n", snapshot.ID())
			if done.Replaced != "" {
				fmt.Fprintf(w, "The state that it replaced is saved as %s.\n", done.Replaced)
			}
			fmt.Fprintf(w, "Performance: %s; %d open.\n", report.Performance(&state.Performance), len(state.Positions))
		})
	})
}
