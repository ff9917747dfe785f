package books

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/trade"
)

// Unsaved is something that happened while the store failed, and that the chain cannot
// tell: why an exit was sent, its signed transaction, or what the market did to a stop.
type Unsaved interface {
	// Key is the same for two that are about the same thing. The later replaces the earlier.
	Key() common.Hash
	// Missing returns the events that a state and its next commit lack. If the state cannot
	// take them yet, it returns none and sets later.
	Missing(s *State, next *Commit) (events []Event, later bool)
}

// UnsavedDecision is the record of an exit.
type UnsavedDecision Decided

// Key implements Unsaved.
func (u UnsavedDecision) Key() common.Hash { return u.ID }

// Missing implements Unsaved.
func (u UnsavedDecision) Missing(_ *State, next *Commit) ([]Event, bool) {
	if slices.ContainsFunc(next.Decisions, func(r DecisionRecord) bool { return r.ID == u.ID }) {
		return nil, false
	}
	return []Event{new(Decided(u))}, false
}

// UnsavedTransaction was sent without the journal. It must still be tended, and its gas booked.
type UnsavedTransaction Sent

// Key implements Unsaved.
func (u UnsavedTransaction) Key() common.Hash { return u.Hash }

// Missing implements Unsaved.
func (u UnsavedTransaction) Missing(s *State, _ *Commit) ([]Event, bool) {
	booked := slices.ContainsFunc(s.Ledger.Entries, func(e Entry) bool {
		return e.Sent != nil && e.Sent.From == u.From && e.Sent.Nonce == u.Nonce
	})
	if booked || s.Reconciled.Nonce > u.Nonce || s.Journalled(u.Hash) != nil {
		return nil, false
	}
	return []Event{&Signed{Sent: Sent(u)}}, false
}

// Journalled returns the journal's record of a transaction that is not settled, or nil.
func (s *State) Journalled(hash common.Hash) *Sent {
	for _, pending := range s.Unsettled() {
		for _, attempt := range pending.Attempts {
			if attempt.Hash == hash {
				return &Sent{From: pending.From, Nonce: pending.Nonce, Attempt: attempt}
			}
		}
	}
	return nil
}

// UnsavedPosition is a position as memory had it at a block, with its peak, stop and signal to
// sell.
type UnsavedPosition struct {
	trade.Position
	Block uint64
}

// Key implements Unsaved. It is not the id itself, which is that of the buy's decision.
func (u UnsavedPosition) Key() common.Hash { return trade.ExitID(u.ID, -1) }

// Missing implements Unsaved. Books that are behind the block may book the position later.
func (u UnsavedPosition) Missing(s *State, _ *Commit) (events []Event, later bool) {
	symbol := u.Token.Symbol
	p := s.Positions[symbol]
	if p == nil || p.ID != u.ID {
		return nil, s.Reconciled.Block < u.Block
	}
	if u.Peak > p.Peak {
		events = append(events, &Peaked{Symbol: symbol, Price: u.Peak})
	}
	if u.StopPrice > p.StopPrice && (u.Trailed || p.StopPrice == 0) {
		events = append(events, &StopRaised{Symbol: symbol, Levels: u.Levels})
	}
	if u.ExitSignal != "" && p.ExitSignal == "" {
		events = append(events, &ExitSignalled{Symbol: symbol, Reason: u.ExitSignal})
	}
	return events, false
}
