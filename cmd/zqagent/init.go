package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/show"
	"zqagent/internal/starter"
)

func init() { register(newInit) }

// initQuestion is a setting that init takes as a flag and, if it has a prompt, asks for.
type initQuestion struct {
	flag, key, usage, prompt string
	choices                  []string
}

var initQuestions = []initQuestion{
	{"network", "network", "ethereum, base, arbitrum or sepolia; by default the node's", "Network: ethereum, base, arbitrum or sepolia [the node's]",
		[]string{"ethereum", "base", "arbitrum", "sepolia"}},
	{"rpc-url", "rpc_url", "the node; one with a key in it is better left to RPC_URL", "The node's URL, which is written to the file [none: read RPC_URL]", nil},
	{"redis-url", "redis_url", "where state is kept; by default REDIS_URL", "Redis's URL, which is written to the file [none: read REDIS_URL]", nil},
	{"base", "trading.base", "the token that buys spend; by default USDC", "", []string{"USDC", "WETH"}},
	{"tokens", "trading.tokens", "the tokens to trade, with commas between; by default WETH", "Tokens to trade [WETH]", nil},
	{"stake", "trading.stake_amount", "what one buy spends, in the base; by default 100", "What one buy spends, in the base token [100]", nil},
	{"timeframe", "trading.timeframe", "the length of a candle; by default 1h", "", []string{"5m", "15m", "1h", "4h", "1d"}},
	{"model", "llm.model", "the model to ask; by default a fixed rule decides", "The model to ask [none: a fixed rule decides]", nil},
	{"model-url", "llm.base_url", "its OpenAI-compatible server", "Its server [https://api.openai.com/v1]", nil},
}

func newInit(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "init", Args: cobra.NoArgs, Short: "Write a first settings file, for a dry run",
		Long: "On a terminal it asks for what the flags leave out. It never overwrites a file, and copies\n" +
			"nothing from the environment.",
		Example: "  zqagent init\n" +
			"  zqagent init --yes --network base --tokens WETH,cbBTC --stake 50\n" +
			"  zqagent init --devnet devnet --config practice.yaml",
	}
	flags := cmd.Flags()
	path := flags.StringP("config", "c", "config.yaml", "the `file` to write")
	devnet := flags.String("devnet", "", "practise on the running devnet that wrote this `folder`; nothing is asked")
	yes := flags.BoolP("yes", "y", false, "ask nothing, and take the defaults")
	for _, q := range initQuestions {
		flags.String(q.flag, "", q.usage)
		_ = cmd.RegisterFlagCompletionFunc(q.flag, cobra.FixedCompletions(q.choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := starter.RefuseExisting(*path); err != nil {
			return err
		}
		draft, given, err := starterFromFlags(cmd, *devnet)
		if err == nil && !*yes && *devnet == "" && app.IsTerminal(c.stdin) {
			err = c.interview(cmd.Context(), draft, given)
		}
		if err == nil && given["llm.base_url"] != "" && given["llm.model"] == "" {
			err = app.BadInput(errors.New("--model-url names a server but no model; give --model too"))
		}
		if err != nil {
			return err
		}
		return c.writeStarter(draft, *path)
	}
	return c.reporting(cmd)
}

// starterFromFlags also returns the values that the flags gave, by key.
func starterFromFlags(cmd *cobra.Command, devnet string) (*starter.Starter, map[string]string, error) {
	draft, given := new(starter.Starter), map[string]string{}
	for _, q := range initQuestions {
		if value := cmd.Flag(q.flag).Value.String(); value != "" {
			given[q.key] = value
		}
	}
	switch {
	case devnet != "":
		if err := draft.UseDevnet(devnet); err != nil {
			return nil, nil, err
		}
	case strings.EqualFold(given["network"], "devnet"):
		return nil, nil, app.BadInput(errors.New("--network: each devnet has its own addresses; give its folder with --devnet instead"))
	case given["trading.base"] != "" && !strings.EqualFold(given["trading.base"], "USDC") && given["trading.stake_amount"] == "":
		return nil, nil, app.BadInput(errors.New("--base: the default stake of 100 is meant for dollars; give --stake too"))
	}
	return draft, given, draft.Set(given)
}

// interview asks for what is not given, and asks again after an answer that cannot be used.
func (c *cli) interview(ctx context.Context, draft *starter.Starter, given map[string]string) error {
	lines := bufio.NewReader(c.stdin)
	for _, q := range initQuestions {
		if q.prompt == "" || q.key == "llm.base_url" && given["llm.model"] == "" {
			continue
		}
		for given[q.key] == "" {
			fmt.Fprint(c.stderr, q.prompt+": ")
			answer, err := awaitTyping(ctx, func() (string, error) { return lines.ReadString('\n') })
			if err != nil {
				return errors.New("the questions were not all answered, so no file was written; try again, or add --yes")
			}
			answer = strings.TrimSpace(answer)
			if answer == "" {
				break
			}
			if err := draft.Set(map[string]string{q.key: answer}); err != nil {
				fmt.Fprintln(c.stderr, show.Text(err.Error()))
				continue
			}
			given[q.key] = answer
		}
	}
	return nil
}

func (c *cli) writeStarter(draft *starter.Starter, path string) error {
	secret, err := draft.Write(path)
	if err != nil {
		return err
	}
	if len(secret) > 0 {
		fmt.Fprintf(c.stderr, "%s holds what looks like a secret, in %s. Only you can read the file; do not share or commit it.\n",
			show.Text(path), strings.Join(secret, " and "))
	}
	return c.report(map[string]any{"file": path, "holds_secret": len(secret) > 0}, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s, for a dry run. Check it, and then start:\n\n  zqagent doctor --config %[1]s\n  zqagent run --config %[1]s\n", show.Text(path))
	})
}
