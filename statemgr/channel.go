package statemgr

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
)

// channelSet is a set of channels, a bit for each row of the table.
type channelSet uint32

const (
	chIdentity channelSet = 1 << iota
	chHoldings
	chPositions
	chLedger
	chJournal
	chTrades
	chPerformance
	chPatterns
	chShadows
	chMarks
	chLocks
	chErrors
	chStatus
	chImported
	chMemory
	chResults
	chHistory

	allChannels = ^channelSet(0)
)

// channel is one field of State: stored, checked and described on its own.
type channel struct {
	bit         channelSet
	name        string
	field       func(*State) any // a pointer to it
	check       func(*State) error
	description string
}

var channels = []channel{
	{chIdentity, "identity", func(s *State) any { return &s.Identity }, checkIdentity,
		"The chain, the vault or the dry run's name, and the base token."},
	{chHoldings, "holdings", func(s *State) any { return &s.Holdings }, checkHoldings,
		"The vault's balance of each token, the owner's own included. In a dry run, the paper wallet."},
	{chPositions, "positions", func(s *State) any { return &s.Positions }, checkPositions,
		"What the agent holds of each token, provisional fills included, and what it cost."},
	{chLedger, "ledger", func(s *State) any { return &s.Ledger }, checkLedger,
		"Provisional fills, transfers and burnt gas, and the last 16 confirmed, each with what a reorg needs to take it back."},
	{chJournal, "journal", func(s *State) any { return &s.Journal }, checkJournal,
		"Every transaction signed for a nonce, from before it is sent until its outcome is confirmed."},
	{chTrades, "trades", func(s *State) any { return &s.Trades }, bounded(viewTradesMax, func(s *State) int { return len(s.Trades) }),
		"The last 100 confirmed fills, as the view shows them."},
	{chPerformance, "performance", func(s *State) any { return &s.Performance }, checkPerformance,
		"Confirmed totals (round trips, wins, profit, gas) and the last 32 round trips."},
	{chPatterns, "patterns", func(s *State) any { return &s.Patterns }, checkPatterns,
		"The score and record of each token's 27 setups, the funding gate's score, and how confidence has matched outcomes."},
	{chShadows, "shadows", func(s *State) any { return &s.Shadows }, checkShadows,
		"Buys that are followed on paper only, at most one a token."},
	{chMarks, "marks", func(s *State) any { return &s.Marks }, checkMarks,
		"Each token's last decided candle and last decision."},
	{chLocks, "locks", func(s *State) any { return &s.Locks }, bounded(locksMax, func(s *State) int { return len(s.Locks) }),
		"What stops buys, why, and until when."},
	{chErrors, "errors", func(s *State) any { return &s.Errors }, bounded(faultsMax, func(s *State) int { return len(s.Errors) }),
		"The last 20 distinct faults, repeats folded."},
	{chStatus, "status", func(s *State) any { return &s.Status }, checkStatus,
		"What the last cycle saw: block, prices, session, alerts, and why each token is not being bought."},
	{chImported, "imported", func(s *State) any { return &s.Imported }, checkImported,
		"What was taken over from ZeroQuant's reference agent."},
	{chMemory, "memory", func(s *State) any { return &s.Memory }, checkMemory,
		"The last 100 closed trades with their reasoning, summaries of older ones, and the vault's owner and last 50 operations."},
	{chResults, "results", func(s *State) any { return &s.Results }, checkResults,
		"Confirmed trades, wins and profit of each token, and of the last 31 UTC days that had any."},
	{chHistory, "history", func(s *State) any { return &s.History }, bounded(samplesRecent+samplesOlder, func(s *State) int { return len(s.History.Samples) }),
		"Profit, buy-and-hold and prices for the dashboard: each of the last 168 candles, and at most 192 samples of the time before."},
}

func bounded(most int, size func(*State) int) func(*State) error {
	return func(s *State) error {
		if size(s) > most {
			return fmt.Errorf("it has %d items, above its bound of %d", size(s), most)
		}
		return nil
	}
}

// ChannelInfo describes one channel, for documentation.
type ChannelInfo struct{ Name, Type, Default, Description string }

// Channels describes every channel, in the order of State's fields.
func Channels() []ChannelInfo {
	empty := NewState(Identity{})
	infos := make([]ChannelInfo, len(channels))
	for i, c := range channels {
		initial := "zero"
		if text, _ := json.Marshal(c.field(empty)); len(text) <= len("null") {
			initial = string(text)
		}
		infos[i] = ChannelInfo{c.name, reflect.TypeOf(c.field(empty)).Elem().String(), initial, c.description}
	}
	return infos
}

// verify runs the checks of some channels.
func (s *State) verify(set channelSet) error {
	for _, c := range channels {
		if set&c.bit == 0 {
			continue
		}
		if err := c.check(s); err != nil {
			return fmt.Errorf("channel %s: %w", c.name, err)
		}
	}
	return nil
}

// Fields of the stored state that are not channels.
const (
	fieldFormat  = "format"
	fieldChainID = "chain_id"
	fieldSeq     = "seq"
)

// encode returns the stored form of some channels, field by field.
func (s *State) encode(set channelSet) (map[string]json.RawMessage, error) {
	fields := map[string]json.RawMessage{}
	if set&chIdentity != 0 {
		fields[fieldFormat] = strconv.AppendInt(nil, Format, 10)
		fields[fieldChainID] = strconv.AppendUint(nil, s.Identity.ChainID, 10)
	}
	for _, c := range channels {
		if set&c.bit == 0 {
			continue
		}
		text, err := json.Marshal(c.field(s))
		if err != nil {
			return nil, fmt.Errorf("channel %s: %w", c.name, err)
		}
		fields[c.name] = text
	}
	return fields, nil
}

// MarshalJSON writes the whole state, with its format version.
func (s *State) MarshalJSON() ([]byte, error) {
	fields, err := s.encode(allChannels)
	if err != nil {
		return nil, err
	}
	fields[fieldSeq] = strconv.AppendUint(nil, s.Seq, 10)
	return json.Marshal(fields)
}

// UnmarshalJSON reads and checks a whole state.
func (s *State) UnmarshalJSON(text []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return corrupt(err)
	}
	return s.decode(fields)
}

var errCorrupt = fmt.Errorf("%w: it is corrupt", ErrUnusable)

func corrupt(cause error) error {
	return fmt.Errorf("%w (%w) and was left as it is; see zqagent snapshot list, then zqagent snapshot restore", errCorrupt, cause)
}

// decode reads every field of a stored state into s, and checks the result.
func (s *State) decode(fields map[string]json.RawMessage) error {
	format, err := strconv.Atoi(string(fields[fieldFormat]))
	if err != nil || format < 1 {
		return corrupt(errors.New("it has no format version"))
	}
	if format > Format {
		return fmt.Errorf("%w: it has format %d and this release reads up to %d, so it was left as it is; upgrade zqagent", ErrUnusable, format, Format)
	}
	*s = State{}
	if s.Seq, err = strconv.ParseUint(string(fields[fieldSeq]), 10, 64); err != nil {
		return corrupt(errors.New("it has no sequence number"))
	}
	for _, c := range channels {
		text, ok := fields[c.name]
		if !ok {
			return corrupt(fmt.Errorf("channel %s is missing", c.name))
		}
		if err := json.Unmarshal(text, c.field(s)); err != nil {
			return corrupt(fmt.Errorf("channel %s: %w", c.name, err))
		}
	}
	if string(fields[fieldChainID]) != strconv.FormatUint(s.Identity.ChainID, 10) {
		return corrupt(errors.New("its chain_id field disagrees with its identity"))
	}
	if err := s.verify(allChannels); err != nil {
		return corrupt(err)
	}
	return nil
}
