package books

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Event is one change of State. Its reducer either refuses it and changes
// nothing, or applies it whole. A reducer keeps no reference into its event.
type Event interface {
	reduce(s *State, out *Commit) error
}

// eventTypes names every event as the events stream stores it.
var eventTypes = map[string]Event{
	"counted":        (*Counted)(nil),
	"filled":         (*Filled)(nil),
	"burnt":          (*Burnt)(nil),
	"accrued":        (*Accrued)(nil),
	"confirmed":      (*Confirmed)(nil),
	"undone":         (*Undone)(nil),
	"signed":         (*Signed)(nil),
	"taught":         (*Taught)(nil),
	"peaked":         (*Peaked)(nil),
	"unwatched":      (*Unwatched)(nil),
	"order_placed":   (*OrderPlaced)(nil),
	"order_ended":    (*OrderEnded)(nil),
	"stop_raised":    (*StopRaised)(nil),
	"exit_signalled": (*ExitSignalled)(nil),
	"levels_moved":   (*LevelsMoved)(nil),
	"rearmed":        (*Rearmed)(nil),
	"valued":         (*Valued)(nil),
	"rescoped":       (*Rescoped)(nil),
	"written_off":    (*WrittenOff)(nil),
	"passed":         (*Passed)(nil),
	"recounted":      (*Recounted)(nil),
	"reconciled":     (*Reconciled)(nil),
	"decided":        (*Decided)(nil),
	"shadow_opened":  (*ShadowOpened)(nil),
	"shadow_closed":  (*ShadowClosed)(nil),
	"primed":         (*Primed)(nil),
	"paper_moved":    (*PaperMoved)(nil),
	"held_back":      (*HeldBack)(nil),
	"proposed":       (*Proposed)(nil),
	"resolved":       (*Resolved)(nil),
	"replied":        (*Replied)(nil),
	"locked":         (*Locked)(nil),
	"unlocked":       (*Unlocked)(nil),
	"failed":         (*Failed)(nil),
	"observed":       (*Observed)(nil),
	"summarised":     (*Summarised)(nil),
	"vault_seen":     (*VaultSeen)(nil),
	"sampled":        (*Sampled)(nil),
}

var eventNames = func() map[reflect.Type]string {
	names := map[reflect.Type]string{}
	for name, event := range eventTypes {
		names[reflect.TypeOf(event)] = name
	}
	return names
}()

type storedEvent[T any] struct {
	Type string `json:"type"`
	Data T      `json:"data"`
}

// EncodeEvents returns the stored form of the events of one commit.
func EncodeEvents(events []Event) ([]byte, error) {
	stored := make([]storedEvent[Event], len(events))
	for i, e := range events {
		stored[i] = storedEvent[Event]{eventNames[reflect.TypeOf(e)], e}
	}
	return json.Marshal(stored)
}

// DecodeEvents reads what EncodeEvents wrote.
func DecodeEvents(text []byte) ([]Event, error) {
	var stored []storedEvent[json.RawMessage]
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, err
	}
	events := make([]Event, len(stored))
	for i, e := range stored {
		kind, ok := eventTypes[e.Type]
		if !ok {
			return nil, fmt.Errorf("unknown event %.40q", e.Type)
		}
		events[i] = reflect.New(reflect.TypeOf(kind).Elem()).Interface().(Event)
		if err := json.Unmarshal(e.Data, events[i]); err != nil {
			return nil, fmt.Errorf("event %s: %w", e.Type, err)
		}
	}
	return events, nil
}

// Replay applies the events of one commit to a copy of the state kept apart
// from the agent's. scratch takes the reducers' output.
func (s *State) Replay(seq uint64, events []Event, scratch *Commit) error {
	scratch.Reset()
	for _, e := range events {
		if err := e.reduce(s, scratch); err != nil {
			return fmt.Errorf("commit %d: %w", seq, err)
		}
	}
	s.Seq = seq
	return nil
}

// Apply reduces one event into a state and adds it to a commit, or refuses it and
// changes neither.
func (s *State) Apply(c *Commit, e Event) error {
	if err := e.reduce(s, c); err != nil {
		return fmt.Errorf("the books refused an event: %w", err)
	}
	c.Events = append(c.Events, e)
	return nil
}
