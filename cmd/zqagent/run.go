package main

import (
	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/operator/report"
	"zqagent/statemgr/books"
)

func newRun(c *cli) *cobra.Command {
	var (
		configs []string
		once    bool
	)
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Trade until stopped: on paper, unless dry_run is false",
		Example: `RPC_URL=https://… zqagent run      # a dry run
zqagent run -c config.yaml
zqagent run -c vaults/       # an agent for each file`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.outliveTerminal()
			agents, err := app.NewFleet(configs, c.source().Environ, c.stderr)
			if err != nil {
				return err
			}
			defer agents.Close()
			for _, member := range agents.Members {
				feed := report.Feed{Out: member.App.Redact.Writer(c.stdout), JSON: c.json}
				if agents.Many() {
					feed.Name = member.Name
				}
				follow(member, feed)
				member.KeepHistory()
			}
			if !once {
				if _, err := agents.Serve(""); err != nil {
					return err
				}
				agents.ListenForSignals()
			}
			defer agents.Notify(once)()
			return agents.Run(cmd.Context(), once)
		},
	}
	configsFlag(cmd, &configs)
	cmd.Flags().BoolVar(&once, "once", false,
		"check the exits, decide once for each token, wait for any swap, and stop")
	return c.reporting(cmd)
}

// follow shows an agent's performance as it starts, and then all that it does.
func follow(member *app.Member, feed report.Feed) {
	member.OnStart(func(trader *app.Trader, state *books.State) {
		feed.Summary(state)
		trader.Books.Watch(feed.Commit)
	})
}

func configsFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVarP(files, "config", "c", nil,
		"a YAML `file` of settings, or a folder of them; repeat it for more agents. The environment overrides each")
}
