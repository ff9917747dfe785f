package statemgr

import (
	"bytes"
	"encoding/json"
)

// viewEncoder writes the view at every commit. Most of it is the list of
// trades, which seldom changes, so that part is kept encoded.
type viewEncoder struct {
	state  *State
	trades []byte
}

var noTrades = []byte(`"trades":null`)

func (e *viewEncoder) encode(s *State, changed channelSet) ([]byte, error) {
	view := s.View()
	if e.state != s || changed&(chTrades|chImported) != 0 {
		trades, err := json.Marshal(view.Trades)
		if err != nil {
			return nil, err
		}
		e.state, e.trades = s, append([]byte(`"trades":`), trades...)
	}
	view.Trades = nil
	text, err := json.Marshal(view)
	// Only an address and a number come before the trades, so the first match is theirs.
	return bytes.Replace(text, noTrades, e.trades, 1), err
}
