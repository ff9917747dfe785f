package agent

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"zqagent/internal/books"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/trade"
)

// runCommands carries out the commands that need no transaction, and refuses those
// that cannot be carried out.
func (a *Agent) runCommands() (err error) {
	state := a.books.State()
	a.orderWaits = false
	for _, command := range a.books.Control().Commands {
		switch command.Name {
		case books.CommandUnlock:
			err = errors.Join(err, a.books.Apply(&books.Unlocked{Symbol: command.Symbol}))
			a.books.Done(command)
		case books.CommandForceExit: // it stands until the position is gone, and no buy is on its way
			open := slices.AppendSeq(state.BeingBought(a.books.Control()), maps.Keys(state.Positions))
			if !slices.Contains(open, command.Symbol) && (command.Symbol != "" || len(open) == 0) {
				a.books.Done(command)
			}
		case books.CommandForceEnter, books.CommandSellPart, books.CommandApprove, books.CommandReject, books.CommandReload:
			err = errors.Join(err, a.receive(command))
		} // any other is a newer release's, perhaps
	}
	a.followReload()
	return err
}

// receive sees to a command with terms. One that trades is left for runOrders.
func (a *Agent) receive(command books.Command) error {
	switch {
	case !a.books.Holding():
	case command.Terms.ID == trade.ID{} || a.hasReply(command):
		a.books.Done(command)
	case a.now.Unix() > command.Terms.Expires:
		a.refuse(command, "it lapsed before the agent could carry it out; give it again if you still mean it")
	case command.Name == books.CommandReject:
		return a.reject(command)
	case !a.level:
		a.refuse(command, "the books cannot be brought level with the chain just now; see zqagent status")
	case command.Name == books.CommandReload:
		a.reload(command)
	}
	return nil
}

// runOrders carries out the operator's commands that trade. Each waits while
// another transaction is open, and a buy until the locks that a sale may set are known.
func (a *Agent) runOrders(ctx context.Context, look *trade.Look) error {
	for _, command := range a.books.Control().Commands {
		run, trades := orderCommands[command.Name]
		if !trades || command.Terms.ID == (trade.ID{}) || a.hasReply(command) || a.now.Unix() > command.Terms.Expires {
			continue
		}
		t := a.token(command.Symbol)
		if t == nil {
			a.refuse(command, command.Symbol+" is not in trading.tokens")
			continue
		}
		if !a.venue.Busy(look, "") && (command.Name == books.CommandSellPart || !a.unsettled(look, "")) {
			if err := run(a, ctx, look, t, command); err != nil {
				return err
			}
		}
		a.orderWaits = a.orderWaits || !a.hasReply(command)
	}
	return a.endStaleProposals(look)
}

var orderCommands = map[string]func(*Agent, context.Context, *trade.Look, *token, books.Command) error{
	books.CommandForceEnter: (*Agent).forceEnter, books.CommandSellPart: (*Agent).sellPart, books.CommandApprove: (*Agent).approve,
}

func (a *Agent) token(symbol string) *token {
	t, _ := lists.Find(a.tokens, func(t *token) bool { return t.Symbol == symbol })
	return t
}

func (a *Agent) hasReply(command books.Command) bool {
	_, found := books.LastReply(a.books.State(), func(r books.Reply) bool { return r.Request == command.Terms.ID })
	return found
}

func (a *Agent) refuse(command books.Command, why string) {
	a.reply(command, books.Reply{Refused: true, Text: why})
}

// reply ends a command. Both are committed with whatever it did, so it is never done twice.
func (a *Agent) reply(command books.Command, reply books.Reply) {
	reply.Request, reply.Command, reply.Symbol = command.Terms.ID, command.Name, command.Symbol
	reply.Decision = cmp.Or(reply.Decision, command.Terms.Decision)
	a.record(reply)
	a.books.Done(command)
}

func (a *Agent) record(reply books.Reply) {
	reply.Time, reply.Text = a.now.Unix(), plain.Clip(a.parts.Redact(reply.Text), replyBytesMax)
	_ = a.books.Apply(&books.Replied{Reply: reply}) // it is never refused
}

// replyBytesMax has room for a reload that changes many settings.
const replyBytesMax = 2000

func (a *Agent) forced(symbol string) bool {
	return slices.ContainsFunc(a.books.Control().Commands, func(c books.Command) bool {
		return c.Name == books.CommandForceExit && (c.Symbol == "" || c.Symbol == symbol)
	})
}
