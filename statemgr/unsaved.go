package statemgr

import (
	"maps"
	"slices"

	"zqagent/internal/lists"
	"zqagent/statemgr/books"
)

// unsavedMax bounds the queue of what could not be committed. The oldest go first.
const unsavedMax = 256

// KeepUnsaved queues something that could not be committed. It is applied again to the
// state that the store gives back, until a commit has stored it.
func (m *Manager) KeepUnsaved(u books.Unsaved) {
	if i := slices.IndexFunc(m.unsaved, func(earlier books.Unsaved) bool { return earlier.Key() == u.Key() }); i >= 0 {
		m.unsaved[i] = u
		return
	}
	m.unsaved = lists.Last(append(m.unsaved, u), unsavedMax)
}

// replaceState takes another state in place of memory's, and keeps what memory knew of its
// positions.
func (m *Manager) replaceState(state *books.State) {
	m.keepPositions(m.state)
	m.state = state
}

func (m *Manager) keepPositions(state *books.State) {
	for _, symbol := range slices.Sorted(maps.Keys(state.Positions)) {
		m.KeepUnsaved(books.UnsavedPosition{Position: *state.Positions[symbol], Block: state.Reconciled.Block})
	}
}

// ReapplyUnsaved applies what the state lacks of the queue. Hold does so by itself. Call it
// again once the books are reconciled, since they may have gained a position.
func (m *Manager) ReapplyUnsaved() {
	if !m.Holding() {
		return
	}
	for _, u := range m.unsaved {
		events, _ := u.Missing(m.state, &m.pending)
		for _, event := range events {
			_ = m.Apply(event) // one that the books now refuse must not cost the rest, or an exit
		}
	}
}

// forgetSaved empties the queue after a commit, but for what the state could not take yet.
func (m *Manager) forgetSaved() {
	m.unsaved = slices.DeleteFunc(m.unsaved, func(u books.Unsaved) bool {
		_, later := u.Missing(m.state, &m.pending)
		return !later
	})
}
