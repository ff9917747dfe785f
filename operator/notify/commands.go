package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.uber.org/zap"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/operator/control"
	"zqagent/statemgr"
)

const chatHelp = `/status: value, positions, and why it is not buying
/profit: the last 24 hours, and the totals
/stopentry: stop buying; exits go on
/start all: resume buying
/forceexit SYMBOL, or all: sell now; add 50% to sell half
/forceenter SYMBOL [AMOUNT]: buy now, if allow_forceenter is set
/approve ID, /reject ID: answer a buy that waits`

// chatReadersMax is how many agents answer one command at a time.
const chatReadersMax = 16

// chatGroup is the agents that take commands from one chat.
type chatGroup struct{ agents []*Reporter }

// chatCommand acts on one agent's store, and returns its reply.
type chatCommand func(context.Context, *Reporter) (string, error)

func (g *chatGroup) obey(ctx context.Context, key, name string, args []string) []string {
	ctx = control.WithKey(ctx, key)
	var command chatCommand
	switch {
	case name == "status":
		command = statusText
	case name == "profit":
		command = profitText
	case name == "stopentry":
		command = ordering(control.StopEntry)
	case name == "start" && len(args) > 0:
		command = ordering(control.Start)
	case name == "start":
		return []string{"Nothing was changed, since Telegram sends /start by itself when a chat is opened. " +
			"To resume buying, send /start all.\n" + g.help()}
	case slices.Contains(tradeCommands, name) && len(args) > 0:
		return g.obeyTrade(ctx, name, args)
	default:
		return []string{g.help()}
	}
	agents, err := g.pick(strings.Join(args, " "))
	if err != nil {
		return []string{plain.Flat("Nothing was done: " + err.Error())}
	}
	return answerAll(ctx, agents, name, command)
}

// tradeCommands take a token or an id, and some a number.
var tradeCommands = []string{"forceenter", "forceexit", "approve", "reject"}

// obeyTrade never guesses which agent is meant, and buys for one at a time.
func (g *chatGroup) obeyTrade(ctx context.Context, name string, args []string) []string {
	which, rest, number := args[0], args[1:], ""
	if strings.HasPrefix(name, "force") && len(rest) > 0 && strings.ContainsAny(rest[0][:1], "0123456789-.") {
		if _, err := g.pick(strings.Join(rest, " ")); err != nil { // an agent's name may start with a digit too
			number, rest = rest[0], rest[1:]
		}
	}
	agents, err := g.pick(strings.Join(rest, " "))
	switch {
	case err != nil:
		return []string{plain.Flat("Nothing was done: " + err.Error())}
	case len(agents) > 1 && name == "forceexit" && len(rest) == 0:
		said := strings.Join(args, " ")
		return []string{plain.Flat(fmt.Sprintf("Nothing was sold. "+
			"Say where: /forceexit %.64s AGENT, or /forceexit %.64[1]s all.", said)) + "\n" + g.help()}
	case len(agents) > 1 && name != "forceexit":
		return []string{"Nothing was done. End the command with one agent's name.\n" + g.help()}
	}
	return answerAll(ctx, agents, name, func(ctx context.Context, r *Reporter) (string, error) {
		store := r.store()
		if name == "forceenter" && !r.routes.Load().AllowForceEnter {
			return "", errors.New(control.ForceEnterOff)
		}
		_, state, err := loadStatus(ctx, store)
		if err != nil {
			return "", err
		}
		var result control.Result
		switch name {
		case "forceenter":
			result, err = control.ForceEnter(ctx, store, state, which, number)
		case "forceexit":
			pct, notNumber := strconv.ParseFloat(strings.TrimSuffix(cmp.Or(number, "100"), "%"), 64)
			if notNumber != nil {
				return "", fmt.Errorf("%.30s is no percentage; write one such as 50%%", number)
			}
			result, err = control.ForceExit(ctx, store, state, which, pct)
		case "approve":
			result, err = control.Approve(ctx, store, state, which)
		case "reject":
			result, err = control.Reject(ctx, store, state, which)
		}
		return plain.Flat(result.Status), err
	})
}

func ordering(command func(context.Context, statemgr.Store) (control.Result, error)) chatCommand {
	return func(ctx context.Context, r *Reporter) (string, error) {
		result, err := command(ctx, r.store())
		return result.Status, err
	}
}

func (g *chatGroup) names() []string {
	return lists.Map(g.agents, func(r *Reporter) string { return r.Name })
}

func (g *chatGroup) help() string {
	if len(g.agents) == 1 {
		return chatHelp
	}
	return chatHelp + "\nEnd a command with an agent's name, or all. " +
		"The agents are: " + plain.Flat(strings.Join(g.names(), ", "))
}

// pick returns the agent of that name, or else all of them for "all" or nothing.
func (g *chatGroup) pick(which string) ([]*Reporter, error) {
	names := g.names()
	if which == "" {
		return g.agents, nil
	}
	named := func(r *Reporter) bool { return r.Name == which || r.tag() == which }
	if i := slices.IndexFunc(g.agents, named); i >= 0 && which != "all" {
		return g.agents[i : i+1], nil
	}
	names, err := control.Choose(names, which, "agents")
	return slices.DeleteFunc(slices.Clone(g.agents),
		func(r *Reporter) bool { return !slices.Contains(names, r.Name) }), err
}

// answerAll asks the agents concurrently, so that one agent's dead Redis does not delay the others.
func answerAll(ctx context.Context, agents []*Reporter, name string, command chatCommand) []string {
	replies, turns := make([]string, len(agents)), make(chan struct{}, chatReadersMax)
	var working sync.WaitGroup
	for i, r := range agents {
		turns <- struct{}{}
		working.Go(func() {
			defer func() { <-turns }()
			text, err := r.answer(ctx, name, command)
			if err != nil {
				text = plain.Flat("/" + name + " failed: " + err.Error())
			}
			replies[i] = r.Redact("[" + r.label() + "] " + text)
		})
	}
	working.Wait()
	return replies
}

// answer goes through the store, so it reaches the holder of the lease wherever
// that runs.
func (r *Reporter) answer(ctx context.Context, name string, command chatCommand) (string, error) {
	agent := r.running.Load()
	if agent == nil {
		return "", errors.New("this agent has not started; see its log, and use the command line meanwhile")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	text, err := command(ctx, r)
	if err == nil && name != "status" && name != "profit" {
		r.Log.Info("a command from Telegram: "+text, zap.String("command", name))
		agent.wake()
	}
	return text, err
}

func statusText(ctx context.Context, r *Reporter) (string, error) {
	status, _, err := loadStatus(ctx, r.store())
	if err != nil {
		return "", err
	}
	lines := standingLines(status)
	for _, waiting := range status.Approvals {
		lines = append(lines, "Waits for approval: "+waiting.Text)
	}
	for _, t := range status.Tokens {
		line := fmt.Sprintf("%s at %s", t.Token, plain.Number(t.Price))
		if len(t.Why) > 0 {
			line += ": " + strings.Join(t.Why, "; ")
		}
		lines = append(lines, line)
	}
	return joinLines(lines), nil
}
