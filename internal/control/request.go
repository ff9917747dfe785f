package control

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/internal/retry"
	"zqagent/internal/show"
	"zqagent/statemgr"
)

const (
	// commandLife is how long a command with terms stays good.
	commandLife = 5 * time.Minute
	replyPoll   = 100 * time.Millisecond
)

// request gives a command its id and expiry, leaves it in the store, and waits for
// what comes of it for as long as ctx lasts.
func request(ctx context.Context, store statemgr.Store, command books.Command) (Result, error) {
	_, _ = rand.Read(command.Terms.ID[:]) // it never fails
	command.Terms.Expires = time.Now().Add(commandLife).Unix()
	running, err := store.Held(ctx)
	if err == nil {
		err = store.Request(ctx, command)
	}
	if err != nil {
		return Result{}, err
	}
	until := plain.Stamp(command.Terms.Expires)
	if !running {
		return Result{"nothing is done yet: the agent is not running. If it starts by " + until + " it judges this command, which otherwise lapses", true}, nil
	}
	result := Result{"the agent has not answered yet, and may until " + until + "; zqagent status will show what came of it", true}
	for err == nil && result.Pending && retry.Sleep(ctx, replyPoll) {
		// The command stands whatever becomes of this read, so a failed one is no answer.
		if stored, loadErr := store.Load(ctx); loadErr == nil && stored.State != nil {
			if reply, found := books.LastReply(stored.State, func(r books.Reply) bool { return r.Request == command.Terms.ID }); found {
				result, err = outcome(stored.State, reply)
			}
		}
	}
	return result, err
}

// outcome follows a reply to its end: a swap is done only once it is mined.
func outcome(state *books.State, reply books.Reply) (Result, error) {
	switch {
	case reply.Refused:
		return fail(ErrRefused, "nothing was done: %s", reply.Text)
	case reply.Command == books.CommandReject || reply.Command == books.CommandReload:
		return Result{Status: reply.Text}, nil
	}
	if e, mined := lists.Find(state.Ledger.Entries, func(e books.Entry) bool { return e.ID == reply.Decision && e.Kind == books.KindFill }); mined {
		return Result{Status: show.Entry(&e)}, nil
	}
	for _, pending := range state.Unsettled() {
		if slices.ContainsFunc(pending.Attempts, func(a books.Attempt) bool { return a.Order != nil && a.Order.ID == reply.Decision }) {
			return Result{fmt.Sprintf("%s: transaction %s is not mined yet; zqagent status will show what came of it", reply.Text, pending.Latest().Hash), true}, nil
		}
	}
	return fail(ErrRefused, "nothing was swapped: the transaction reverted or was cancelled; see zqagent replay %s", show.ShortID(reply.Decision))
}
