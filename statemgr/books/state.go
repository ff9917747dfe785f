// Package books holds the agent's state: balances, positions, the ledger and the
// journal. It changes only by typed events, through reducers that do no I/O.
package books

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/decision/learning"
	"zqagent/trade"
)

// ErrUnusable marks stored state that must not be traded on or overwritten:
// corrupt, written by a newer release, or belonging to another chain or base.
var ErrUnusable = errors.New("the stored state cannot be used")

// Identity says whose state this is.
type Identity struct {
	ChainID uint64         `json:"chain_id"`
	Vault   common.Address `json:"vault"`           // zero in a dry run
	Paper   string         `json:"paper,omitempty"` // a dry run's name
	Base    trade.Token    `json:"base"`
}

// Key is the Redis key of the view. Every other key has it as its hash tag.
func (id Identity) Key() string {
	if id.Paper != "" {
		return "paper:agent:" + id.Paper
	}
	return "agent:" + strings.ToLower(id.Vault.Hex())
}

// Check returns why state stored under another identity is not this agent's.
func (id Identity) Check(stored Identity) error {
	remedy := "give this agent its own Redis database in redis_url"
	if id.Paper != "" {
		remedy = "give this dry run another name"
	}
	switch {
	case stored.Key() != id.Key():
		return fmt.Errorf("%w: it belongs to %s, not %s", ErrUnusable, stored.Key(), id.Key())
	case stored.ChainID != id.ChainID:
		return fmt.Errorf("%w: %s is of chain %d but the node serves %d; check rpc_url, or %s",
			ErrUnusable, id.Key(), stored.ChainID, id.ChainID, remedy)
	case stored.Base != id.Base:
		return fmt.Errorf("%w: %s keeps its books in %s (%s), not %s (%s); set trading.base back, or %s",
			ErrUnusable, id.Key(), stored.Base.Symbol, stored.Base.Address, id.Base.Symbol, id.Base.Address, remedy)
	}
	return nil
}

// State is everything the agent knows. Its fields are the channels; maps are
// keyed by token symbol. Read it freely, and change it only through events.
type State struct {
	// Seq counts commits.
	Seq uint64

	Identity    Identity
	Holdings    map[string]trade.Amount
	Positions   map[string]*trade.Position
	Ledger      Ledger
	Journal     []PendingTx
	Trades      []ViewTrade
	Performance Performance
	Patterns    learning.Patterns
	Shadows     map[string]*Shadow
	Cursors     map[string]*DecisionCursor
	Locks       []Lock
	Errors      []Fault
	Status      Status
	Imported    *Imported
	Memory      Memory
	Results     Results
	History     History
	Equity      Equity
	Reconciled  Reconciled
	Followed    []Followed
	Shelved     []learning.Patterns
	Proposals   map[string]*Proposal
	Replies     []Reply

	// original is the state as an older format stored it, until it is migrated.
	original json.RawMessage
}

// NewState returns the state of an agent that has done nothing yet.
func NewState(id Identity) *State {
	return &State{
		Identity:  id,
		Holdings:  map[string]trade.Amount{},
		Positions: map[string]*trade.Position{},
		Ledger:    Ledger{Entries: []Entry{}},
		Journal:   []PendingTx{},
		Trades:    []ViewTrade{},
		Performance: Performance{
			Profit: id.Base.Zero(), ProfitUSD: trade.USD.Zero(), LooseGas: id.Base.Zero(), Gas: trade.Ether.Zero(),
			Recent: []trade.RoundTrip{},
		},
		Patterns:  learning.Patterns{Tokens: map[string]*learning.Scores{}},
		Shadows:   map[string]*Shadow{},
		Cursors:   map[string]*DecisionCursor{},
		Locks:     []Lock{},
		Errors:    []Fault{},
		Followed:  []Followed{},
		Shelved:   []learning.Patterns{},
		Proposals: map[string]*Proposal{},
		Replies:   []Reply{},
		Results:   Results{Days: []Result[int64]{}, Tokens: []Result[string]{}},
	}
}

// Holding returns the vault's balance of a currency as the books have it.
func (s *State) Holding(c trade.Currency) trade.Amount {
	if held := s.Holdings[c.Symbol]; held.Currency() == c {
		return held
	}
	return c.Zero()
}
