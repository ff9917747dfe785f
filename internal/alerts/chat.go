package alerts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.uber.org/zap"

	"zqagent/internal/control"
	"zqagent/internal/show"
	"zqagent/statemgr"
)

const chatHelp = `/status: value, positions, and why it is not buying
/profit: the last 24 hours, and the totals
/stopentry: stop buying; exits go on
/start all: resume buying
/forceexit SYMBOL, or all: sell now`

// chatReadersMax is how many agents answer one command at a time.
const chatReadersMax = 16

// chatGroup is the agents that take commands from one chat.
type chatGroup struct{ agents []*reporter }

// chatCommand acts on one agent's store, and returns its reply.
type chatCommand func(context.Context, statemgr.Store) (string, error)

func (g *chatGroup) obey(ctx context.Context, name string, args []string) []string {
	var command chatCommand
	switch {
	case name == "status":
		command = statusText
	case name == "profit":
		command = profitText
	case name == "stopentry":
		command = control.StopEntry
	case name == "start" && len(args) > 0:
		command = control.Start
	case name == "start":
		return []string{"Nothing was changed, since Telegram sends /start by itself when a chat is opened. To resume buying, send /start all.\n" + g.help()}
	case name == "forceexit" && len(args) == 1 && len(g.agents) > 1:
		return []string{show.Text(fmt.Sprintf("Nothing was sold. Say where: /forceexit %.64s AGENT, or /forceexit %[1]s all.", args[0])) + "\n" + g.help()}
	case name == "forceexit" && len(args) > 0:
		command, args = forceExitCommand(args[0]), args[1:]
	default:
		return []string{g.help()}
	}
	agents, err := g.pick(strings.Join(args, " "))
	if err != nil {
		return []string{show.Text("Nothing was done: " + err.Error())}
	}
	return answerAll(ctx, agents, name, command)
}

func (g *chatGroup) names() (names []string) {
	for _, r := range g.agents {
		names = append(names, r.name)
	}
	return names
}

func (g *chatGroup) help() string {
	if len(g.agents) == 1 {
		return chatHelp
	}
	return chatHelp + "\nEnd a command with an agent's name, or all. The agents are: " + show.Text(strings.Join(g.names(), ", "))
}

// pick returns the agent of that name, or else all of them for "all" or nothing.
func (g *chatGroup) pick(which string) ([]*reporter, error) {
	names := g.names()
	if which == "" {
		return g.agents, nil
	}
	if i := slices.Index(names, which); i >= 0 && which != "all" {
		return g.agents[i : i+1], nil
	}
	names, err := control.Choose(names, which, "agents")
	return slices.DeleteFunc(slices.Clone(g.agents), func(r *reporter) bool { return !slices.Contains(names, r.name) }), err
}

// answerAll works side by side, so that one agent's dead Redis does not hold up
// the stop of the others.
func answerAll(ctx context.Context, agents []*reporter, name string, command chatCommand) []string {
	replies, turns := make([]string, len(agents)), make(chan struct{}, chatReadersMax)
	var working sync.WaitGroup
	for i, r := range agents {
		turns <- struct{}{}
		working.Go(func() {
			defer func() { <-turns }()
			text, err := r.answer(ctx, name, command)
			if err != nil {
				text = show.Text("/" + name + " failed: " + err.Error())
			}
			replies[i] = r.member.App.Redact.String("[" + r.label() + "] " + text)
		})
	}
	working.Wait()
	return replies
}

// answer goes through the store, so it reaches the holder of the lease wherever
// that runs.
func (r *reporter) answer(ctx context.Context, name string, command chatCommand) (string, error) {
	trader := r.member.Trader()
	if trader == nil {
		return "", errors.New("this agent has not started; see its log, and use the command line meanwhile")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	text, err := command(ctx, trader.Books.Store())
	if err == nil && name != "status" && name != "profit" {
		r.member.App.Log.Info("a command from Telegram: "+text, zap.String("command", name))
		trader.Wake()
	}
	return text, err
}

func forceExitCommand(which string) chatCommand {
	return func(ctx context.Context, store statemgr.Store) (string, error) {
		_, state, err := loadStatus(ctx, store)
		if err != nil {
			return "", err
		}
		return control.ForceExit(ctx, store, state, which)
	}
}

func statusText(ctx context.Context, store statemgr.Store) (string, error) {
	status, _, err := loadStatus(ctx, store)
	if err != nil {
		return "", err
	}
	lines := standingLines(status)
	for _, t := range status.Tokens {
		line := fmt.Sprintf("%s at %s", t.Token, show.Number(t.Price))
		if len(t.Why) > 0 {
			line += ": " + strings.Join(t.Why, "; ")
		}
		lines = append(lines, line)
	}
	return joinLines(lines), nil
}
