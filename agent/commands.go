package agent

import (
	"slices"

	"zqagent/internal/books"
)

// runCommands carries out the commands that need no transaction.
func (a *Agent) runCommands() error {
	state := a.books.State()
	for _, command := range a.books.Control().Commands {
		switch {
		case command.Name == books.CommandUnlock:
			if err := a.books.Apply(&books.Unlocked{Symbol: command.Symbol}); err != nil {
				return err
			}
		case command.Name != books.CommandForceExit:
			continue // a newer release's, perhaps
		case state.Positions[command.Symbol] != nil, command.Symbol == "" && len(state.Positions) > 0:
			continue // it stands until the position is gone
		}
		a.books.Done(command)
	}
	return nil
}

func (a *Agent) forced(symbol string) bool {
	return slices.ContainsFunc(a.books.Control().Commands, func(c books.Command) bool {
		return c.Name == books.CommandForceExit && (c.Symbol == "" || c.Symbol == symbol)
	})
}
