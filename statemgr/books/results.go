package books

import (
	"cmp"
	"errors"
	"slices"

	"zqagent/internal/lists"
	"zqagent/trade"
)

// ResultDays is how many days keep their own totals.
const ResultDays = 31

// Results splits the confirmed totals by UTC day and by token, so that no report
// has to read the record of trades. Both lists are in ascending order.
type Results struct {
	Days   []Result[int64]  `json:"days"`   // by the day's first second
	Tokens []Result[string] `json:"tokens"` // by symbol
}

// Result is one day's or one token's part of the Performance.
type Result[K cmp.Ordered] struct {
	Key       K            `json:"key"`
	Trades    int          `json:"trades"`
	Wins      int          `json:"wins"`
	Profit    trade.Amount `json:"profit"`
	ProfitUSD trade.Amount `json:"profit_usd"`
}

// count adds an entry to the results, or with sign -1 takes it off again.
func (r *Results) count(e *Entry, sign int, out *Commit) {
	if e.Closed == nil && e.looseGas().IsZero() {
		return
	}
	var change Performance
	change.count(e, sign)
	r.Days = lists.Last(addResult(r.Days, e.Time-e.Time%secondsPerDay, sign, &change), ResultDays)
	if e.Token.Symbol != "" {
		r.Tokens = addResult(r.Tokens, e.Token.Symbol, sign, &change)
	}
	out.changed |= chResults
}

func addResult[K cmp.Ordered](results []Result[K], key K, sign int, change *Performance) []Result[K] {
	i, found := slices.BinarySearchFunc(results, key, func(r Result[K], key K) int { return cmp.Compare(r.Key, key) })
	if !found && sign < 0 {
		return results // the day has been dropped
	}
	if !found {
		results = slices.Insert(results, i, Result[K]{Key: key})
	}
	r := &results[i]
	r.Trades, r.Wins = r.Trades+change.Trades, r.Wins+change.Wins
	r.Profit, r.ProfitUSD = r.Profit.Add(change.Profit), r.ProfitUSD.Add(change.ProfitUSD)
	if r.Trades == 0 && r.Profit.IsZero() {
		return slices.Delete(results, i, i+1)
	}
	return results
}

func checkResults(s *State) error {
	if base := s.Identity.Base.Currency; !inCurrency(s.Results.Days, base) || !inCurrency(s.Results.Tokens, base) {
		return errors.New("a total is in the wrong currency")
	}
	return nil
}

func inCurrency[K cmp.Ordered](results []Result[K], base trade.Currency) bool {
	return !slices.ContainsFunc(results, func(r Result[K]) bool {
		return !sameCurrency(base, r.Profit) || !sameCurrency(trade.USD, r.ProfitUSD)
	})
}
