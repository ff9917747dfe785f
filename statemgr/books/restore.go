package books

import (
	"slices"

	"zqagent/trade"
)

// Includes reports whether the books have an entry already.
func (s *State) Includes(e *Entry) bool {
	same := func(other Entry) bool { return other.Place == e.Place && other.Kind == e.Kind }
	return e.Block <= s.Ledger.Floor.Block || slices.ContainsFunc(s.Ledger.Entries, same)
}

// Rewatch puts an entry's transaction back in the journal.
func (s *State) Rewatch(e *Entry) {
	if e.Sent == nil {
		return
	}
	sent := *e.Sent
	if e.IsTrade() {
		sent.Held, sent.HeldAt = e.Token.Zero(), e.BlockHash
		if e.Before != nil {
			sent.Held = e.Before.Quantity
		}
	}
	s.watch(&sent)
}

// Inherit takes over the transactions and decided candles of a later state.
func (s *State) Inherit(later *State) {
	for i := range later.Ledger.Entries {
		if e := &later.Ledger.Entries[i]; e.Kind == KindBurn && !s.Includes(e) {
			s.Rewatch(e)
		}
	}
	for _, pending := range later.Journal {
		settled := func(e Entry) bool { return e.Confirmed && e.Sent != nil && e.Sent.of(pending) }
		if slices.ContainsFunc(s.Ledger.Entries, settled) {
			continue // the stored state was older than the snapshot
		}
		for _, attempt := range pending.Attempts {
			if attempt.Order != nil && later.certain(attempt.Order.Token, pending.Nonce) {
				attempt.Held = attempt.Order.Token.Zero()
				if later.Positions[attempt.Order.Token.Symbol] != nil {
					attempt.Held = later.Positions[attempt.Order.Token.Symbol].Quantity
				}
			}
			s.watch(&Sent{pending.From, pending.Nonce, attempt})
		}
	}
	for symbol, cursor := range later.Cursors {
		if cursor.Candle >= s.cursor(symbol).Candle {
			taught := s.Cursors[symbol].Taught // the scores are the snapshot's
			*s.Cursors[symbol] = *cursor
			s.Cursors[symbol].Taught = taught
		}
	}
}

// certain reports whether the token's position is what a swap with this nonce
// must find: nothing provisional has changed it, and no other swap can.
func (s *State) certain(token trade.Token, nonce uint64) bool {
	swaps := func(a Attempt) bool { return a.Order != nil && a.Order.Token == token }
	rival := func(f PendingTx) bool { return f.Nonce != nonce && slices.ContainsFunc(f.Attempts, swaps) }
	changed := slices.ContainsFunc(s.Ledger.Provisional(), func(e Entry) bool { return e.Token == token })
	return !changed && !slices.ContainsFunc(s.Journal, rival)
}
