package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/plain"
)

// valueRunesMax keeps one long list from pushing every origin off the screen.
const valueRunesMax = 60

func newConfig(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "config", Short: "Show the settings in force and where each came from, with secrets masked",
		Example: `zqagent config -c config.yaml --changed
zqagent config --schema > zqagent.schema.json     # for an editor`,
	}
	schema := cmd.Flags().Bool("schema", false, "write the JSON Schema of a settings file instead")
	changed := cmd.Flags().Bool("changed", false, "leave out the settings that keep their defaults")
	c.configured(cmd, func(_ context.Context, a *app.App, _ []string) error {
		if err := a.CheckNetwork(); err != nil {
			return err
		}
		a.WarnOfTightExits()
		settings := slices.DeleteFunc(a.Config.Settings(), func(s configs.Setting) bool {
			return *changed && s.Origin == "default"
		})
		return c.report(settings, func(w io.Writer) { writeSettings(w, settings) })
	})
	withSettings := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *schema { // it is most wanted when the settings do not load
			_, err := c.stdout.Write(configs.Schema())
			return err
		}
		return withSettings(cmd, args)
	}
	return cmd
}

func writeSettings(w io.Writer, settings []configs.Setting) {
	var rows [][]string
	for _, s := range settings {
		row := []string{s.Key, "", s.Origin}
		for part := range slices.Chunk([]rune(s.Value), valueRunesMax) {
			if row[1] != "" {
				rows, row = append(rows, row), make([]string, len(row))
			}
			row[1] = string(part)
		}
		rows = append(rows, row)
	}
	plain.WriteTable(w, []string{"Setting", "Value", "From"}, rows)
}
