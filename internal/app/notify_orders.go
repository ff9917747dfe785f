package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"zqagent/internal/books"
	"zqagent/statemgr"
)

// Orders leaves word for an agent in its store, from the command line or a
// chat. Each method returns what was done, as a phrase.
type Orders struct {
	Store statemgr.Store
	// State is the stored one. Only ForceExit and Unlock read it.
	State *books.State
}

// StopEntry forbids buys until Start.
func (o Orders) StopEntry(ctx context.Context) (string, error) {
	return "buying is stopped, and exits go on", o.Store.SetStopped(ctx, true)
}

// Start allows buys again.
func (o Orders) Start(ctx context.Context) (string, error) {
	return "buying is allowed again", o.Store.SetStopped(ctx, false)
}

// ForceExit asks for the sale of a token's position, or with "all" of every one.
func (o Orders) ForceExit(ctx context.Context, which string) (string, error) {
	symbols, err := chosen(slices.Sorted(maps.Keys(o.State.Positions)), which, "open positions")
	if err != nil || len(symbols) == 0 {
		return "no position is open", err
	}
	for _, symbol := range symbols {
		if err := o.Store.Request(ctx, books.Command{Name: books.CommandForceExit, Symbol: symbol}); err != nil {
			return "", err
		}
	}
	return "selling " + strings.Join(symbols, ", "), nil
}

// Unlock lifts a token's own locks, or with "all" every lock.
func (o Orders) Unlock(ctx context.Context, which string) (string, error) {
	if strings.EqualFold(which, "all") {
		return "lifting every lock", o.Store.Request(ctx, books.Command{Name: books.CommandUnlock})
	}
	var traded []string
	for _, token := range o.State.Status.Tokens {
		traded = append(traded, token.Symbol)
	}
	symbols, err := chosen(traded, which, "traded tokens")
	if err != nil {
		return "", err
	}
	return "lifting the locks of " + symbols[0], o.Store.Request(ctx, books.Command{Name: books.CommandUnlock, Symbol: symbols[0]})
}

// chosen returns the names that an argument picks: one, in any letter case, or all.
func chosen(names []string, arg, what string) ([]string, error) {
	if strings.EqualFold(arg, "all") {
		return names, nil
	}
	if i := slices.IndexFunc(names, func(s string) bool { return strings.EqualFold(s, arg) }); i >= 0 {
		return names[i : i+1], nil
	}
	if len(names) == 0 {
		names = []string{"there are none"}
	}
	return nil, BadInput(fmt.Errorf("%.64s is not among the %s (%s); name one of those, or all", arg, what, strings.Join(names, ", ")))
}
