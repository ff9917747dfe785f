package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/operator/assistant"
)

func newMCP(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp --dir FOLDER",
		Short: "Serve an AI assistant, which can read the agent and test strategies, and cannot spend",
		Long: `It speaks the Model Context Protocol on standard input and output. The assistant can use only the
files in its folder, so put candles there.`,
		Example: "zqagent mcp --dir research -c config.yaml",
	}
	dir := cmd.Flags().String("dir", "", "the assistant's own `folder`, for strategies and candles")
	_ = cmd.MarkFlagRequired("dir")
	return c.withSettings(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		folder, err := assistant.OpenFolder(*dir, c.configFile, a.Config.Strategy)
		if err != nil {
			return app.BadInput(err)
		}
		server := assistant.NewServer(assistant.Options{Version: version, Folder: folder, Run: c.runForAssistant})
		return server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(c.stdin), Writer: unclosed{c.stdout}})
	})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// runForAssistant runs a command with the same settings, but without their model, whose calls cost money.
func (c *cli) runForAssistant(ctx context.Context, command assistant.Command) (string, error) {
	var stdout, stderr strings.Builder
	inner := &cli{
		environ: append(slices.Clip(c.environ), "ZQ_LLM_PROVIDER=rules"), defaultConfigFile: c.configFile,
		stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr,
		onProgress: command.Progress, onReport: command.Report,
	}
	if inner.execute(ctx, command.Args) != 0 {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n") // the log comes first
		return "", errors.New(stdout.String() + strings.TrimPrefix(lines[len(lines)-1], "zqagent: "))
	}
	return stdout.String(), nil
}
