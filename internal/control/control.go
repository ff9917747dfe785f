// Package control leaves commands for an agent in its store. The command line, the
// API and the chat all go through it. Each command returns what was done, as a phrase.
package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"zqagent/internal/books"
	"zqagent/statemgr"
)

// ErrUnknownName marks a command that names no token, position or agent.
var ErrUnknownName = errors.New("name one of those, or all")

// StopEntry forbids buys until Start.
func StopEntry(ctx context.Context, store statemgr.Store) (string, error) {
	return "buying is stopped, and exits go on", store.SetStopped(ctx, true)
}

// Start allows buys again.
func Start(ctx context.Context, store statemgr.Store) (string, error) {
	return "buying is allowed again", store.SetStopped(ctx, false)
}

// ForceExit asks for the sale of a position, named by its token or its id, or
// with "all" of every one.
func ForceExit(ctx context.Context, store statemgr.Store, state *books.State, which string) (string, error) {
	for symbol, position := range state.Positions {
		if strings.EqualFold(which, position.ID.Hex()) {
			which = symbol
		}
	}
	symbols, err := Choose(slices.Sorted(maps.Keys(state.Positions)), which, "open positions")
	if err != nil || len(symbols) == 0 {
		return "no position is open", err
	}
	for _, symbol := range symbols {
		if err := store.Request(ctx, books.Command{Name: books.CommandForceExit, Symbol: symbol}); err != nil {
			return "", err
		}
	}
	return "selling " + strings.Join(symbols, ", "), nil
}

// Unlock lifts a token's own locks, or with "all" every lock.
func Unlock(ctx context.Context, store statemgr.Store, state *books.State, which string) (string, error) {
	if strings.EqualFold(which, "all") {
		return "lifting every lock", store.Request(ctx, books.Command{Name: books.CommandUnlock})
	}
	var traded []string
	for _, token := range state.Status.Tokens {
		traded = append(traded, token.Symbol)
	}
	symbols, err := Choose(traded, which, "traded tokens")
	if err != nil {
		return "", err
	}
	return "lifting the locks of " + symbols[0], store.Request(ctx, books.Command{Name: books.CommandUnlock, Symbol: symbols[0]})
}

// Choose returns the names that an argument picks: one, in any letter case, or all.
func Choose(names []string, arg, what string) ([]string, error) {
	if strings.EqualFold(arg, "all") {
		return names, nil
	}
	if i := slices.IndexFunc(names, func(s string) bool { return strings.EqualFold(s, arg) }); i >= 0 {
		return names[i : i+1], nil
	}
	return nil, fmt.Errorf("%.70s is not among the %s (%s); %w", arg, what, cmp.Or(strings.Join(names, ", "), "there are none"), ErrUnknownName)
}
