package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"zqagent/docs"
	"zqagent/internal/lists"
)

type nothing struct{}

type storyInput struct {
	ID string `json:"id,omitempty" jsonschema:"a decision's id, or its start; leave it out to list the latest"`
}

type manualInput struct {
	Page string `json:"page,omitempty" jsonschema:"a page, such as strategies; leave it out to list them"`
}

type proposalInput struct {
	Action  string  `json:"action" jsonschema:"buy or sell"`
	Token   string  `json:"token" jsonschema:"a traded token, such as WETH"`
	Amount  string  `json:"amount,omitempty" jsonschema:"what a buy spends, in the base; by default the stake"`
	Percent float64 `json:"percent,omitempty" jsonschema:"how much of the position a sale sells; by default 100"`
	Reason  string  `json:"reason" jsonschema:"why, for the person who decides; at most 500 bytes"`
}

// addAgentTools adds those that read the agent, stop it, and propose a trade to its operator.
func (d *desk) addAgentTools(server *mcp.Server) {
	command := func(args ...string) func(context.Context, nothing) (string, error) {
		return func(ctx context.Context, _ nothing) (string, error) { return d.run(ctx, args...) }
	}
	addTool(server, "status", reads, "How the agent stands: its money, positions, alerts and why it is not buying.",
		command("status"))
	addTool(server, "trades", reads, "The agent's latest trades.", command("trades"))
	addTool(server, "patterns", reads, "What the agent has learned about each setup.", command("patterns"))
	addTool(server, "story", reads, "One decision step by step: what was seen, decided and swapped.",
		func(ctx context.Context, in storyInput) (string, error) {
			return d.run(ctx, append([]string{"replay", "--"}, strings.Fields(in.ID)...)...)
		})
	addTool(server, "stop_buying", writes,
		"Stops the agent's buys. Its exits go on. Only a person can resume, with zqagent start.", command("stopentry"))
	addTool(server, "propose_trade", writes,
		"Proposes a buy or a sale. Nothing is traded unless a person approves it, which you cannot do.", d.propose)
	addTool(server, "manual", reads, "A page of zqagent's manual.", readManual)
}

func (d *desk) propose(ctx context.Context, in proposalInput) (string, error) {
	switch action, reason := strings.ToLower(in.Action), "--reason="+in.Reason; {
	case action == "buy" && in.Percent == 0:
		return d.run(ctx, "propose", action, reason, "--", in.Token, in.Amount)
	case action == "sell" && in.Amount == "":
		return d.run(ctx, "propose", action, reason, fmt.Sprint("--pct=", cmp.Or(in.Percent, 100)), "--", in.Token)
	}
	return "", errors.New("action must be buy, which may have an amount, or sell, which may have a percent")
}

func readManual(_ context.Context, in manualInput) (string, error) {
	if text, err := fs.ReadFile(docs.Pages, strings.TrimSuffix(in.Page, ".md")+".md"); err == nil {
		return string(text), nil
	}
	reference, _ := fs.Glob(docs.Pages, "*.md") // only a bad pattern fails
	guides, _ := fs.Glob(docs.Pages, "guides/*.md")
	pages := strings.Join(lists.Map(append(guides, reference...), func(name string) string {
		return strings.TrimSuffix(name, ".md")
	}), ", ")
	if in.Page != "" {
		return "", fmt.Errorf("there is no page %.60q; choose one of %s", in.Page, pages)
	}
	return pages, nil
}
