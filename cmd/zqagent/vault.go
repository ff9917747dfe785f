package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"zqagent/chain/owner"
	"zqagent/chain/rpc"
	"zqagent/internal/app"
)

func newVault(c *cli) *cobra.Command {
	cmd := group("vault", "Set up, fund, inspect and leave a vault, as its owner",
		newVaultDeploy(c), newVaultToken(c), newVaultDeposit(c), newVaultGrant(c),
		newVaultRevoke(c), newVaultSell(c), newVaultWithdraw(c), newVaultShow(c))
	cmd.Long = `Each command says what it will do, simulates it and asks before it sends. After an interruption,
run the same command again: it finishes, and does nothing twice.

The owner's key comes from OWNER_PRIVATE_KEY or --keystore, whose password comes from
OWNER_KEYSTORE_PASSWORD or a prompt. Both variables have a _FILE form. --unsigned needs no key.`
	return cmd
}

type planner func(ctx context.Context, desk *owner.Desk, args []string) (*owner.Plan, error)

type sendFlags struct {
	yes, unsigned           bool
	keystore, from, journal string
	wait                    time.Duration
}

// sendingCommand makes a command that plans calls, and then sends or prints them. The flags
// that cmd already has are part of the request, by which an interrupted run is recognised.
func (c *cli) sendingCommand(cmd *cobra.Command, command owner.Command, plan planner) *cobra.Command {
	var requestFlags []*pflag.Flag
	flags := cmd.Flags()
	flags.VisitAll(func(flag *pflag.Flag) { requestFlags = append(requestFlags, flag) })
	var s sendFlags
	flags.BoolVarP(&s.yes, "yes", "y", false, "send without asking")
	flags.BoolVar(&s.unsigned, "unsigned", false, "print the calls for a hardware wallet or Safe, and send nothing")
	flags.StringVar(&s.from, "owner", "", "the owner's `address`, for --unsigned; by default the vault's")
	flags.StringVar(&s.keystore, "keystore", "", "a keystore v3 `file` with the owner's key")
	flags.StringVar(&s.journal, "state-dir", "",
		"the `folder` that notes what is being sent; by default ~/.local/state/zqagent")
	flags.DurationVar(&s.wait, "wait", 10*time.Minute, "how long to wait for each transaction")
	cmd.MarkFlagsMutuallyExclusive("unsigned", "keystore")

	return c.ownerCommand(cmd, func(ctx context.Context, desk *owner.Desk, args []string) (err error) {
		if desk.Owner, err = flagAddress("owner", s.from); err != nil {
			return err
		}
		if s.unsigned {
			return c.printUnsigned(ctx, desk, plan, args)
		}
		command.Name = strings.TrimPrefix(cmd.CommandPath(), "zqagent vault ")
		command.Line = commandLine(desk.Config.Vault, args, requestFlags)
		sender, err := c.ownerSender(ctx, desk, command, s)
		if err != nil {
			return err
		}
		defer sender.Close()
		p, err := sender.Prepare(ctx, func() (*owner.Plan, error) { return plan(ctx, desk, args) })
		if err != nil {
			return err
		}
		return c.sendPlan(ctx, sender, p, s.yes)
	})
}

// ownerCommand makes a command that works on the configured chain.
func (c *cli) ownerCommand(
	cmd *cobra.Command, run func(ctx context.Context, desk *owner.Desk, args []string) error,
) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.Args = cobra.MatchAll(noPastedKey, cmd.Args)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if pastedKey.MatchString(err.Error()) {
			return errPastedKey
		}
		return err
	})
	return c.configured(cmd, func(ctx context.Context, a *app.App, args []string) error {
		// The command is all that this process does, so it may use the whole rate limit.
		ctx = rpc.WithPriority(ctx, rpc.Exit)
		desk, err := a.OwnerDesk(ctx)
		if err == nil {
			err = run(ctx, desk, args)
		}
		if errors.Is(err, owner.ErrRefused) {
			return app.BadInput(err)
		}
		return err
	})
}

var (
	pastedKey    = regexp.MustCompile(`[[:xdigit:]]{64}`)
	errPastedKey = errors.New("the command line holds what looks like a private key, " +
		"where other programs can read it; give the owner's key in " + owner.KeyVariable)
)

// noPastedKey runs before any check that would quote what it refuses.
func noPastedKey(cmd *cobra.Command, args []string) error {
	line := strings.Join(args, " ")
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		// A path may well have a folder that is named by a hash.
		if value := flag.Value.String(); !strings.ContainsAny(value, `/\`) {
			line += " " + value
		}
	})
	if pastedKey.MatchString(line) {
		return errPastedKey
	}
	return nil
}

// commandLine is the request in a normal form, however it was typed.
func commandLine(vault common.Address, args []string, flags []*pflag.Flag) string {
	usual := func(word string) string {
		if number, err := decimal.NewFromString(word); err == nil && !strings.ContainsAny(word, "eE") {
			return number.String()
		}
		return strings.ToLower(word)
	}
	words := []string{vault.Hex()}
	for _, arg := range args {
		words = append(words, usual(arg))
	}
	for _, flag := range flags {
		words = append(words, "--"+flag.Name+"="+usual(flag.Value.String()))
	}
	return strings.Join(words, " ")
}

func flagAddress(flag, text string) (common.Address, error) {
	if text == "" {
		return common.Address{}, nil
	}
	address, err := owner.ParseAddress(text)
	if err != nil {
		return address, fmt.Errorf("--%s: %w", flag, err)
	}
	return address, nil
}

// agentFlag gives a command --agent. The result reads it, or else the configured key.
func (c *cli) agentFlag(cmd *cobra.Command) func() (common.Address, error) {
	text := cmd.Flags().String("agent", "", "the `address` of the agent's key; by default that of the configured key")
	return func() (common.Address, error) {
		if *text == "" {
			return c.app.AgentAddress()
		}
		return flagAddress("agent", *text)
	}
}

func (c *cli) printUnsigned(ctx context.Context, desk *owner.Desk, plan planner, args []string) error {
	p, err := plan(ctx, desk, args)
	if err == nil {
		err = desk.Simulate(ctx, p)
	}
	if err != nil {
		return err
	}
	return c.report(p, func(w io.Writer) {
		p.Write(w)
		p.WriteUnsigned(w)
	})
}

// progressWriter keeps standard output for the result when that is JSON.
func (c *cli) progressWriter() io.Writer {
	if c.json {
		return c.app.Redact.Writer(c.stderr)
	}
	return c.stdout
}

func (c *cli) ownerSender(
	ctx context.Context, desk *owner.Desk, command owner.Command, s sendFlags,
) (*owner.Sender, error) {
	if s.wait <= 0 {
		return nil, badInput("--wait must be above zero, such as 10m")
	}
	dir, err := owner.JournalDir(s.journal, c.variable)
	if err != nil {
		return nil, err
	}
	key, err := c.ownerKey(ctx, s.keystore)
	if err != nil {
		return nil, app.BadInput(err)
	}
	return desk.NewSender(key, command, owner.SendOptions{Dir: dir, Wait: s.wait, Progress: c.progressWriter()})
}

func (c *cli) sendPlan(ctx context.Context, sender *owner.Sender, p *owner.Plan, yes bool) error {
	if err := sender.Check(ctx, p); err != nil {
		return err
	}
	p.Write(c.progressWriter())
	if len(p.Left()) > 0 && !yes {
		if err := c.ownerAgrees(ctx); err != nil {
			return err
		}
		sender.Recheck()
	}
	if err := sender.Send(ctx, p); err != nil {
		return err
	}
	if err := c.report(p, p.WriteOutcome); err != nil || len(p.Steps) == 0 {
		return err
	}
	return sender.Forget()
}
