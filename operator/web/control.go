package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"zqagent/operator/control"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
)

// answerWait is how long a command waits for the agent, and for its swap to be mined.
const answerWait = workTimeout - 2*time.Second

const keyBytesMax = 100

// target is a command's body. freqtrade's clients send tradeid.
type target struct {
	Token   string      `json:"token"`
	TradeID string      `json:"tradeid"`
	ID      string      `json:"id"`
	Amount  json.Number `json:"amount"`
	Pct     *float64    `json:"pct"`
}

// give runs a command, and refuses any field that it does not take: an ignored field could turn a
// partial sale into a full one.
func give(
	c *call, agent *Agent, takes target, example string, command func(context.Context) (control.Result, error),
) (any, error) {
	if c.target != takes {
		return nil, badRequest("the body has a field that this command does not take; send %s", example)
	}
	key := c.Header.Get("Idempotency-Key")
	if len(key) > keyBytesMax {
		return nil, badRequest("Idempotency-Key is over %d characters; send a shorter one, such as a UUID", keyBytesMax)
	}
	defer agent.Wake()
	ctx, cancel := context.WithTimeout(control.WithKey(c.Context(), key), answerWait)
	defer cancel()
	return command(ctx)
}

// wholeVault serves a command that holds for every token.
func wholeVault(
	command func(context.Context, statemgr.Store) (control.Result, error),
) func(*call, *Agent) (any, error) {
	return func(c *call, agent *Agent) (any, error) {
		const example = "no body, since it holds for every token of the vault"
		return give(c, agent, target{}, example, func(ctx context.Context) (control.Result, error) {
			return command(ctx, agent.Store)
		})
	}
}

func forceExit(c *call, agent *Agent, state *books.State) (any, error) {
	const example = `{"token": "WETH"}, {"token": "WETH", "pct": 50} or {"token": "all"}`
	t := c.target
	name := cmp.Or(t.Token, t.TradeID)
	if name == "" {
		return nil, badRequest("say what to sell: " + example)
	}
	takes := target{Token: t.Token, TradeID: t.TradeID, Pct: t.Pct}
	return give(c, agent, takes, example, func(ctx context.Context) (control.Result, error) {
		return control.ForceExit(ctx, agent.Store, state, name, *cmp.Or(t.Pct, new(100.0)))
	})
}

func forceEnter(c *call, agent *Agent, state *books.State) (any, error) {
	const example = `{"token": "WETH"} or {"token": "WETH", "amount": "25"}`
	t := c.target
	switch {
	case !agent.AllowForceEnter:
		return nil, refuse(http.StatusForbidden, control.ForceEnterOff)
	case t.Token == "":
		return nil, badRequest("say what to buy: " + example)
	}
	takes := target{Token: t.Token, Amount: t.Amount}
	return give(c, agent, takes, example, func(ctx context.Context) (control.Result, error) {
		return control.ForceEnter(ctx, agent.Store, state, t.Token, t.Amount.String())
	})
}

// aboutBuy serves a command about a buy that waits for approval.
func aboutBuy(
	command func(context.Context, statemgr.Store, *books.State, string) (control.Result, error),
) func(*call, *Agent, *books.State) (any, error) {
	return func(c *call, agent *Agent, state *books.State) (any, error) {
		const example = `{"id": "3f9a1c07"}`
		takes := target{ID: c.target.ID}
		return give(c, agent, takes, example, func(ctx context.Context) (control.Result, error) {
			return command(ctx, agent.Store, state, c.target.ID)
		})
	}
}
