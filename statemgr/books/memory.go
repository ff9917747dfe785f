package books

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/decision/learning"
	"zqagent/internal/lists"
	"zqagent/market"
	"zqagent/trade"
)

// Past ItemsKept episodes or turns of conversation, the oldest ItemsFolded become
// one summary. Past SummariesKept of those, the two oldest become one.
const (
	ItemsKept     = 100
	ItemsFolded   = 10
	SummariesKept = 10
	// SummaryBytesMax bounds a summary's text.
	SummaryBytesMax = 400
)

const (
	operationsKept        = 50
	episodeReasonBytesMax = 160
	episodeLabelBytesMax  = 60
)

// Memory is what the agent recalls of its trades and its vault.
type Memory struct {
	Episodes  []Episode `json:"episodes,omitempty"`
	Summaries []Summary `json:"summaries,omitempty"`
	// Folded are the episodes of the newest summary, until a model has put
	// them into words.
	Folded []Episode   `json:"folded,omitempty"`
	Vault  VaultMemory `json:"vault,omitzero"`
}

// Episode is one closed trade: its setup, its reasoning and its outcome.
type Episode struct {
	ID       trade.ID         `json:"id"` // of the buy
	Symbol   string           `json:"token"`
	Setup    market.Setup     `json:"setup"`
	OpenedAt int64            `json:"opened_at"`
	ClosedAt int64            `json:"closed_at"`
	Reason   trade.ExitReason `json:"reason"`
	Return   float64          `json:"return"` // after all costs, as a fraction
	trade.Thesis
}

// Summary stands for a run of episodes.
type Summary struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	learning.Tally
	Best  Outcome `json:"best"`
	Worst Outcome `json:"worst"`
	// Text is a model's account of them, if one has given it.
	Text string `json:"text,omitempty"`
}

// Outcome is the least that can be said of an episode.
type Outcome struct {
	Symbol string       `json:"token"`
	Setup  market.Setup `json:"setup"`
	Return float64      `json:"return"`
}

// VaultMemory is whose the vault is, and what has lately happened in it.
type VaultMemory struct {
	Owner common.Address `json:"owner,omitzero"`
	// Since is the time of the first operation on the books.
	Since      int64       `json:"since,omitempty"`
	Operations []Operation `json:"operations,omitempty"`
}

// Operation is one confirmed swap, transfer or transaction that made no swap.
type Operation struct {
	Time   int64        `json:"time"`
	Kind   EntryKind    `json:"kind"`
	Action trade.Action `json:"action,omitempty"`
	// Quantity is negative for a withdrawal. Value is a swap's side in the base.
	Quantity trade.Amount `json:"quantity,omitzero"`
	Value    trade.Amount `json:"value,omitzero"`
	TxHash   common.Hash  `json:"tx_hash,omitzero"`
	// ByHand is set on a swap that the operator ordered, or that the vault's owner made.
	ByHand bool `json:"by_hand,omitempty"`
}

// Operation is what is remembered of an entry.
func (e *Entry) Operation() Operation {
	return Operation{e.Time, e.Kind, e.Action, e.Quantity, e.Value, e.TxHash, e.ByHand || e.Reason == trade.OwnerSale}
}

// prefix returns the first n bytes at most, whole characters only.
func prefix(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// remember takes a confirmed entry. It formats nothing, for backtests' sake.
func (m *Memory) remember(e *Entry, out *Commit) {
	out.changed |= chMemory
	v := &m.Vault
	if v.Since == 0 {
		v.Since = e.Time
	}
	v.Operations = lists.Last(append(v.Operations, e.Operation()), operationsKept)
	trip := e.Closed
	if !e.teaches() {
		return
	}
	thesis := e.Before.Thesis
	thesis.Reasoning = prefix(thesis.Reasoning, episodeReasonBytesMax)
	thesis.Pattern = prefix(thesis.Pattern, episodeLabelBytesMax)
	m.Episodes = append(m.Episodes, Episode{trip.ID, trip.Symbol, market.Setup(trip.Setup),
		trip.OpenedAt, trip.ClosedAt, trip.Reason, trip.Return(), thesis})
	if len(m.Episodes) > ItemsKept {
		m.fold()
	}
}

// forget takes back the newest confirmed entry, after a reorg.
func (m *Memory) forget(e *Entry) {
	m.Vault.Operations = m.Vault.Operations[:max(0, len(m.Vault.Operations)-1)]
	if last := len(m.Episodes) - 1; e.Closed != nil && last >= 0 && m.Episodes[last].ID == e.Closed.ID {
		m.Episodes = m.Episodes[:last]
	}
}

func (m *Memory) fold() {
	m.Folded = append(m.Folded[:0], m.Episodes[:ItemsFolded]...)
	m.Episodes = slices.Delete(m.Episodes, 0, ItemsFolded)
	var summary Summary
	for i := range m.Folded {
		e := &m.Folded[i]
		outcome := Outcome{e.Symbol, e.Setup, e.Return}
		one := Summary{From: e.OpenedAt, To: e.ClosedAt, Best: outcome, Worst: outcome}
		one.Count(e.Return)
		summary.merge(&one)
	}
	m.Summaries = append(m.Summaries, summary)
	if len(m.Summaries) > SummariesKept {
		m.Summaries[0].merge(&m.Summaries[1])
		m.Summaries = slices.Delete(m.Summaries, 1, 2)
	}
}

// merge adds a later summary. The numbers add up; the words, which were about
// a part only, go.
func (s *Summary) merge(later *Summary) {
	if s.Outcomes == 0 {
		*s = *later
		return
	}
	s.From, s.To, s.Text = min(s.From, later.From), max(s.To, later.To), ""
	s.Tally = learning.Tally{
		Outcomes: s.Outcomes + later.Outcomes, Wins: s.Wins + later.Wins, Returns: s.Returns + later.Returns,
	}
	if later.Best.Return > s.Best.Return {
		s.Best = later.Best
	}
	if later.Worst.Return < s.Worst.Return {
		s.Worst = later.Worst
	}
}

// Summarised gives the newest summary a model's words. It does nothing if a
// newer one has been made since the model was asked.
type Summarised struct {
	// First is the id of the first episode that was summarised.
	First trade.ID `json:"first"`
	Text  string   `json:"text"`
}

func (e *Summarised) reduce(s *State, out *Commit) error {
	if len(e.Text) > SummaryBytesMax || !utf8.ValidString(e.Text) {
		return fmt.Errorf("a summary must be text of at most %d bytes", SummaryBytesMax)
	}
	if m := &s.Memory; len(m.Folded) > 0 && m.Folded[0].ID == e.First {
		m.Summaries[len(m.Summaries)-1].Text, m.Folded = e.Text, nil
		out.changed |= chMemory
	}
	return nil
}

// VaultSeen records the vault's owner.
type VaultSeen struct {
	Owner common.Address `json:"owner"`
}

func (e *VaultSeen) reduce(s *State, out *Commit) error {
	s.Memory.Vault.Owner = e.Owner
	out.changed |= chMemory
	return nil
}

func checkMemory(s *State) error {
	m := &s.Memory
	tooManyEpisodes := len(m.Episodes) > ItemsKept || len(m.Folded) > ItemsFolded
	if tooManyEpisodes || len(m.Summaries) > SummariesKept || len(m.Vault.Operations) > operationsKept {
		return errors.New("it is above its bounds")
	}
	if len(m.Folded) > 0 && len(m.Summaries) == 0 {
		return errors.New("folded episodes have no summary")
	}
	for _, episodes := range [][]Episode{m.Episodes, m.Folded} {
		for i := range episodes {
			if e := &episodes[i]; e.Setup >= market.Setups || !finite(e.Return) {
				return errors.New("an episode is impossible")
			}
		}
	}
	return nil
}
