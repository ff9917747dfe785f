package books

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"zqagent/trade"
)

// Format is the version of the stored state that this release writes. It rises
// when an earlier release would misread what this one stores.
const Format = 2

// migrations bring the stored fields of each format up to the next one. A format
// that only adds channels or fields needs none: those start from their defaults.
var migrations = map[int]func(fields map[string]json.RawMessage) error{1: addPositionHeads}

// addPositionHeads gives each position the head of its last swap, where the ledger
// still has that.
func addPositionHeads(fields map[string]json.RawMessage) error {
	var positions map[string]*trade.Position
	var ledger Ledger
	err := errors.Join(json.Unmarshal(fields["positions"], &positions), json.Unmarshal(fields["ledger"], &ledger))
	if err != nil {
		return err
	}
	for _, e := range ledger.Entries {
		if p := positions[e.Token.Symbol]; p != nil && e.Kind == KindFill && e.Link != nil {
			p.Head = e.Link.Head
		}
	}
	fields["positions"], err = json.Marshal(positions)
	return err
}

// Fields of the stored state that are not channels.
const (
	fieldFormat  = "format"
	fieldChainID = "chain_id"
	fieldSeq     = "seq"
)

// channels returns the channels that a commit must write.
func (c *Commit) channels() channelSet {
	if c.Whole || c.State.original != nil {
		return allChannels
	}
	return c.changed
}

// ChangedFields checks the channels that a commit must write, and returns their
// stored form.
func (c *Commit) ChangedFields() (map[string]json.RawMessage, error) {
	if err := c.State.verify(c.channels()); err != nil {
		return nil, err
	}
	return c.State.encode(c.channels())
}

// Original returns the state as an earlier format stored it, which the release
// that wrote it can open. It is nil for a state in today's format.
func (s *State) Original() json.RawMessage { return s.original }

// MarkMigrated notes that a commit has stored the state in today's format.
func (s *State) MarkMigrated() { s.original = nil }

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
		return Corrupt(err)
	}
	return s.Decode(fields)
}

// ErrCorrupt marks a stored state that fails its checks.
var ErrCorrupt = fmt.Errorf("%w: it is corrupt", ErrUnusable)

// Corrupt says why a stored state is corrupt, and what to do about it.
func Corrupt(cause error) error {
	return fmt.Errorf("%w (%w) and was left as it is; see zqagent snapshot list, then zqagent snapshot restore",
		ErrCorrupt, cause)
}

// Decode reads the fields of a state of any format so far into s, and checks the result.
func (s *State) Decode(fields map[string]json.RawMessage) error { return s.decode(fields, Format) }

func (s *State) decode(fields map[string]json.RawMessage, today int) error {
	format, err := strconv.Atoi(string(fields[fieldFormat]))
	if err != nil || format < 1 {
		return Corrupt(errors.New("it has no format version"))
	}
	if format > today {
		return fmt.Errorf("%w: it has format %d and this release reads up to %d, so it was left as it is; "+
			"upgrade zqagent", ErrUnusable, format, today)
	}
	*s = State{}
	if format < today {
		if s.original, err = json.Marshal(fields); err != nil {
			return Corrupt(err)
		}
	}
	for from := format; from < today; from++ {
		if migrate := migrations[from]; migrate != nil {
			if err := migrate(fields); err != nil {
				return Corrupt(fmt.Errorf("migrating from format %d: %w", from, err))
			}
		}
	}
	if err := s.decodeChannels(fields, format); err != nil {
		return Corrupt(err)
	}
	return nil
}

func (s *State) decodeChannels(fields map[string]json.RawMessage, format int) (err error) {
	if s.Seq, err = strconv.ParseUint(string(fields[fieldSeq]), 10, 64); err != nil {
		return errors.New("it has no sequence number")
	}
	for _, c := range channels {
		text, stored := fields[c.name]
		if !stored && c.since <= format {
			return fmt.Errorf("channel %s is missing", c.name)
		}
		if !stored {
			text, _ = json.Marshal(c.field(NewState(s.Identity))) // a default always encodes
		}
		if err := json.Unmarshal(text, c.field(s)); err != nil {
			return fmt.Errorf("channel %s: %w", c.name, err)
		}
	}
	if string(fields[fieldChainID]) != strconv.FormatUint(s.Identity.ChainID, 10) {
		return errors.New("its chain_id field disagrees with its identity")
	}
	return s.verify(allChannels)
}
