package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"zqagent/statemgr/books"
)

// version is set by a release build, with -ldflags "-X main.version=…".
var version = "devel"

func newVersion(c *cli) *cobra.Command {
	return c.reporting(&cobra.Command{
		Use: "version", Example: "zqagent version --json",
		Short: "Show the version, and the format of the state that it stores",
		RunE: func(*cobra.Command, []string) error {
			info := struct {
				Version string `json:"version"`
				Commit  string `json:"commit,omitempty"`
				Go      string `json:"go"`
				Format  int    `json:"state_format"`
			}{Version: version, Go: runtime.Version(), Format: books.Format}
			if build, ok := debug.ReadBuildInfo(); ok {
				for _, setting := range build.Settings {
					if setting.Key == "vcs.revision" {
						info.Commit = setting.Value
					}
				}
			}
			return c.report(info, func(w io.Writer) {
				fmt.Fprintf(w, "zqagent %s (%s, state format %d) %.12s\n", info.Version,
					info.Go, info.Format, info.Commit)
			})
		},
	})
}
