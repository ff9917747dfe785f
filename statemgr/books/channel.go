package books

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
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
	chCursors
	chLocks
	chErrors
	chStatus
	chImported
	chMemory
	chResults
	chHistory
	chEquity
	chReconciled
	chFollowed
	chShelved
	chProposals
	chReplies

	allChannels = ^channelSet(0)
)

// channel is one field of State: stored, checked and described on its own.
type channel struct {
	bit  channelSet
	name string
	// since is the first format that stores it. An older state gets NewState's value.
	since       int
	field       func(*State) any // a pointer to it
	check       func(*State) error
	description string
}

var channels = []channel{
	{chIdentity, "identity", 1, func(s *State) any { return &s.Identity }, checkBase,
		"The chain, the vault or the dry run's name, and the base token."},
	{chHoldings, "holdings", 1, func(s *State) any { return &s.Holdings }, checkHoldings,
		"The vault's balance of each token, the owner's own included. In a dry run, the paper wallet."},
	{chPositions, "positions", 1, func(s *State) any { return &s.Positions }, checkPositions,
		"What the agent holds of each token, provisional fills included, and what it cost."},
	{chLedger, "ledger", 1, func(s *State) any { return &s.Ledger }, checkLedger,
		"Provisional fills, transfers and burnt gas, and the last 16 confirmed, " +
			"each with what a reorg needs to take it back."},
	{chJournal, "journal", 1, func(s *State) any { return &s.Journal }, checkJournal,
		"Every transaction signed for a nonce, from before it is sent until its outcome is confirmed."},
	{chTrades, "trades", 1, func(s *State) any { return &s.Trades },
		bounded(viewTradesMax, func(s *State) int { return len(s.Trades) }),
		"The last 100 confirmed fills, as the view shows them."},
	{chPerformance, "performance", 1, func(s *State) any { return &s.Performance }, checkPerformance,
		"Confirmed totals (round trips, wins, profit, gas, interest) and the last 32 round trips."},
	{chPatterns, "patterns", 1, func(s *State) any { return &s.Patterns }, checkPatterns,
		"The score and record of each token's 27 setups, its paper account, the funding gate's score, " +
			"and how confidence has matched outcomes."},
	{chShadows, "shadows", 1, func(s *State) any { return &s.Shadows }, checkShadows,
		"Buys of a model without a strategy that are followed on paper, at most one a token."},
	{chCursors, "marks", 1, func(s *State) any { return &s.Cursors }, checkCursors,
		"Each token's last decided candle and last decision."},
	{chLocks, "locks", 1, func(s *State) any { return &s.Locks },
		bounded(locksMax, func(s *State) int { return len(s.Locks) }),
		"What stops buys, why, and until when."},
	{chErrors, "errors", 1, func(s *State) any { return &s.Errors },
		bounded(faultsMax, func(s *State) int { return len(s.Errors) }),
		"The last 20 distinct faults, repeats folded."},
	{chStatus, "status", 1, func(s *State) any { return &s.Status }, checkStatus,
		"What the last cycle saw: block, prices, session, alerts, and why each token is not being bought."},
	{chImported, "imported", 1, func(s *State) any { return &s.Imported }, checkImported,
		"What was taken over from ZeroQuant's reference agent."},
	{chMemory, "memory", 1, func(s *State) any { return &s.Memory }, checkMemory,
		"The last 100 closed trades with their reasoning, summaries of older ones, " +
			"and the vault's owner and last 50 operations."},
	{chResults, "results", 1, func(s *State) any { return &s.Results }, checkResults,
		"Confirmed trades, wins and profit of each token, and of the last 31 UTC days that had any."},
	{chHistory, "history", 1, func(s *State) any { return &s.History },
		bounded(samplesRecent+samplesOlder, func(s *State) int { return len(s.History.Samples) }),
		"Profit, buy-and-hold and prices for the dashboard: each of the last 168 candles, " +
			"and at most 192 samples of the time before."},
	{chEquity, "equity", 2, func(s *State) any { return &s.Equity }, checkEquity,
		"The curve of equity with open positions at market, while the protections go by it."},
	{chReconciled, "reconciled", 2, func(s *State) any { return &s.Reconciled }, func(*State) error { return nil },
		"The last block at which the books were level with the chain, and the key's nonce there."},
	{chFollowed, "followed", 2, func(s *State) any { return &s.Followed },
		bounded(followedKept, func(s *State) int { return len(s.Followed) }),
		"What the last 100 buys that were held back would have made."},
	{chShelved, "shelved", 2, func(s *State) any { return &s.Shelved }, checkShelved,
		"What was learned under the last 4 other strategies or timeframes, in case one of them returns."},
	{chProposals, "proposals", 2, func(s *State) any { return &s.Proposals }, checkProposals,
		"The buys that wait for approval, at most one a token."},
	{chReplies, "replies", 2, func(s *State) any { return &s.Replies },
		bounded(repliesKept, func(s *State) int { return len(s.Replies) }),
		"What came of the last 100 approvals, trades by hand and reloads."},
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

// unqualified names a type as the manual does.
var unqualified = strings.NewReplacer("books.", "", "learning.", "")

// Channels describes every channel, in the order of State's fields.
func Channels() []ChannelInfo {
	empty := NewState(Identity{})
	infos := make([]ChannelInfo, len(channels))
	for i, c := range channels {
		initial := "zero"
		if text, _ := json.Marshal(c.field(empty)); len(text) <= len("null") {
			initial = string(text)
		}
		kind := reflect.TypeOf(c.field(empty)).Elem().String()
		infos[i] = ChannelInfo{c.name, unqualified.Replace(kind), initial, c.description}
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
