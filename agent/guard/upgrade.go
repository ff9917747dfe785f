package guard

import (
	"go.uber.org/zap"

	"zqagent/statemgr/books"
)

// HasBooks reports whether OpenBooks found a file.
func (g *Guard) HasBooks() bool { return g.store.state != nil }

// Inherit starts a guard without books from its file of the vault's predecessor, which stays as it
// is. theirs are the agent's books of that vault, or nil. move makes books the new vault's. If that
// fails the stops are still kept, since the new vault's history gives each position its old id.
func (g *Guard) Inherit(earlier books.Identity, theirs *books.State, move func(*books.State) (*books.State, error)) {
	if saved, err := readFile(filePath(g.opts.Dir, earlier), earlier); err == nil && g.opts.Dir != "" {
		g.stops.byID = saved.Stops
		if moved, err := move(saved.Books); err == nil {
			g.store.replace(moved)
			g.opts.Log.Info("carried the guard's file over from the vault that this one replaces")
		} else {
			g.opts.Log.Warn("the guard keeps the old vault's stops, and reads the positions from the new one's "+
				"history", zap.Error(err))
		}
	}
	if theirs != nil {
		g.stops.take(theirs)
	}
}
