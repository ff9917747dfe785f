package web

import (
	"cmp"
	"context"
	"net/http"

	"zqagent/internal/books"
	"zqagent/internal/control"
	"zqagent/statemgr"
)

// done says what a command did.
type done struct {
	Status string `json:"status"`
}

// wholeVault serves a command that holds for every token.
func wholeVault(command func(context.Context, statemgr.Store) (string, error)) func(*call, *Agent) (any, error) {
	return func(c *call, agent *Agent) (any, error) {
		if c.target != (target{}) {
			return nil, refuse(http.StatusBadRequest, "this command holds for every token of the vault; send no body")
		}
		defer agent.Wake()
		effect, err := command(c.Context(), agent.Store)
		return done{effect}, err
	}
}

func forceExit(c *call, agent *Agent, state *books.State) (any, error) {
	name := cmp.Or(c.target.Token, c.target.TradeID)
	if name == "" {
		return nil, refuse(http.StatusBadRequest, `say what to sell: {"token": "WETH"}, or {"token": "all"}`)
	}
	defer agent.Wake()
	effect, err := control.ForceExit(c.Context(), agent.Store, state, name)
	return done{effect}, err
}
