// Command zqagent is an autonomous DeFi trading agent.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/plain"
)

// Exit statuses.
const (
	exitFailure  = 1
	exitBadInput = 2
)

// cli is one run of the program: its surroundings, and the flags that commands share.
type cli struct {
	environ        []string
	stdin          io.Reader
	stdout, stderr io.Writer

	configFile string
	json       bool
	// app is set once the configuration is loaded.
	app *app.App
	// started is set once flags and arguments have been accepted.
	started bool
	// queues are the streams of a command that outlives its terminal.
	queues []*app.OutputQueue
}

// commands are the subcommands. Each file registers its own.
var commands []func(*cli) *cobra.Command

func register(command ...func(*cli) *cobra.Command) { commands = append(commands, command...) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	c := &cli{environ: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(c.execute(ctx, os.Args[1:]))
}

// execute runs one command line, and returns its exit status.
func (c *cli) execute(ctx context.Context, args []string) int {
	root := &cobra.Command{
		Use:   "zqagent",
		Short: "An autonomous DeFi trading agent",
		Long: "zqagent reads the market, asks a language model, swaps through a vault and keeps its books in Redis.\n" +
			"It can lose money. Start with zqagent demo, which needs no key, network or server.",
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateRequiredFlags()
			c.started = err == nil
			return err
		},
	}
	for _, command := range commands {
		root.AddCommand(command(c))
	}
	root.SetArgs(args)
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)

	defer func() {
		for _, queue := range c.queues {
			queue.Close(flushWait)
		}
	}()
	cmd, err := root.ExecuteContextC(ctx)
	if c.app != nil {
		c.app.Close()
		err = c.app.Redact.Error(err)
	}
	switch {
	case err == nil:
		return 0
	case !c.started:
		fmt.Fprintf(c.stderr, "zqagent: %s; see %s --help\n", plain.Flat(err.Error()), cmd.CommandPath())
		return exitBadInput
	}
	fmt.Fprintln(c.stderr, "zqagent:", plain.Flat(err.Error()))
	if app.IsBadInput(err) {
		return exitBadInput
	}
	return exitFailure
}

// flushWait is how long the last of the output may take.
const flushWait = 2 * time.Second

// outliveTerminal is for a command that guards positions. From here on a full pipe,
// a closed one or a terminal that hangs up costs output, and nothing else.
func (c *cli) outliveTerminal() {
	// Caught rather than ignored, which a child process would inherit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	var stderr *app.OutputQueue
	tell := func(writes int) {
		fmt.Fprintf(stderr, `{"level":"warn","msg":"output was dropped while nothing read it","lines":%d}`+"\n", writes)
	}
	stderr = app.NewOutputQueue(c.stderr, tell)
	stdout := app.NewOutputQueue(c.stdout, tell)
	c.stdout, c.stderr, c.queues = stdout, stderr, []*app.OutputQueue{stdout, stderr}
}

// emergencyCommands work while the settings that they do not need are broken.
var emergencyCommands = map[string]configs.Needs{
	"status": configs.WayToAgent, "trades": configs.WayToAgent, "patterns": configs.WayToAgent,
	"stopentry": configs.WayToAgent, "start": configs.WayToAgent, "unlock": configs.WayToAgent,
	"forceexit": configs.WayToAgent, "forceenter": configs.WayToAgent,
	"approve": configs.WayToAgent, "reject": configs.WayToAgent,
	"snapshot list": configs.WayToAgent, "snapshot save": configs.WayToAgent,
	"health":     configs.WayToAPI,
	"vault show": configs.WayToVault, "vault revoke": configs.WayToVault,
	"vault sell": configs.WayToVault, "vault withdraw": configs.WayToVault,
}

// configured gives a command --config, and runs it with the settings loaded.
// From then on standard output masks their secrets.
func (c *cli) configured(cmd *cobra.Command, run func(ctx context.Context, a *app.App, args []string) error) *cobra.Command {
	cmd.Flags().StringVarP(&c.configFile, "config", "c", "", "a YAML `file` of settings; the environment overrides it")
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		source := configs.Source{File: c.configFile, Environ: append([]string{}, c.environ...)}
		if needs, urgent := emergencyCommands[strings.TrimPrefix(cmd.CommandPath(), "zqagent ")]; urgent {
			c.app, err = app.NewForEmergency(source, needs, c.stderr)
		} else {
			c.app, err = app.New(source, c.stderr)
		}
		if err != nil {
			return err
		}
		c.stdout = c.app.Redact.Writer(c.stdout)
		return run(cmd.Context(), c.app, args)
	}
	return cmd
}

// strategyFlag gives a command --strategy.
func (c *cli) strategyFlag(cmd *cobra.Command) {
	cmd.Flags().Func("strategy", "a built-in strategy's name or a file (`NAME|FILE`), in place of the setting", c.useStrategy)
}

// useStrategy overrides the setting as its variable would, so that variants of a backtest inherit it.
func (c *cli) useStrategy(nameOrPath string) error {
	if strings.TrimSpace(nameOrPath) == "" {
		return errors.New("give a strategy's name or file")
	}
	c.environ = append(slices.Clip(c.environ), "ZQ_STRATEGY="+nameOrPath)
	return nil
}

// reporting gives a command --json.
func (c *cli) reporting(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.json, "json", false, "write JSON")
	return cmd
}

// report writes a result: value as JSON, or else whatever text writes.
func (c *cli) report(value any, text func(io.Writer)) error {
	if c.json {
		return plain.WriteJSON(c.stdout, value)
	}
	text(c.stdout)
	return nil
}

// group returns a command that only holds others.
func group(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}
