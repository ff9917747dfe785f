package web

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"zqagent/internal/books"
)

// done says what a command did.
type done struct {
	Status string `json:"status"`
}

func setStopped(stopped bool, effect string) func(*call, *Agent) (any, error) {
	return func(c *call, agent *Agent) (any, error) {
		if c.target != (target{}) {
			return nil, refuse(http.StatusBadRequest, "this command holds for every token of the vault; send no body")
		}
		defer agent.Wake()
		return done{effect}, agent.Store.SetStopped(c.Context(), stopped)
	}
}

func forceExit(c *call, agent *Agent, state *books.State) (any, error) {
	name, open := cmp.Or(c.target.Token, c.target.TradeID), slices.Sorted(maps.Keys(state.Positions))
	chosen := slices.DeleteFunc(slices.Clone(open), func(symbol string) bool {
		return !strings.EqualFold(name, "all") && !strings.EqualFold(name, symbol) && !strings.EqualFold(name, state.Positions[symbol].ID.Hex())
	})
	switch {
	case name == "":
		return nil, refuse(http.StatusBadRequest, `say what to sell: {"token": "WETH"}, or {"token": "all"}`)
	case len(chosen) == 0 && strings.EqualFold(name, "all"):
		return done{"no position is open"}, nil
	case len(chosen) == 0:
		return nil, refuse(http.StatusNotFound, "%.70q is not among the open positions (%s); name one of those, or all", name, strings.Join(open, ", "))
	}
	defer agent.Wake()
	for _, symbol := range chosen {
		if err := agent.Store.Request(c.Context(), books.Command{Name: books.CommandForceExit, Symbol: symbol}); err != nil {
			return nil, err
		}
	}
	return done{"selling " + strings.Join(chosen, ", ")}, nil
}
