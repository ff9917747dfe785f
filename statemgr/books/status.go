package books

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/lists"
	"zqagent/trade"
)

const (
	locksMax  = 64
	faultsMax = 20
)

// Status is what the last cycle saw, for those who ask from outside.
type Status struct {
	CheckedAt int64 `json:"checked_at"` // wall clock, Unix seconds
	// SeenAt is when the prices were last known to be current, by the same clock.
	SeenAt     int64         `json:"seen_at,omitempty"`
	Interval   time.Duration `json:"interval_ns"`
	Timeframe  time.Duration `json:"timeframe_ns,omitempty"`
	Block      uint64        `json:"block"`
	Time       int64         `json:"time"` // the block's timestamp
	BaseUSD    trade.Amount  `json:"base_usd"`
	GasBalance trade.Amount  `json:"gas_money"`
	Session    trade.Session `json:"session,omitzero"`
	Provider   string        `json:"provider"`
	Learning   bool          `json:"learning"`
	// Lent is the part of the base that is with the lender, and LendingPct its yearly rate.
	Lent       trade.Amount `json:"lent,omitzero"`
	LendingPct float64      `json:"lending_pct,omitempty"`
	// VetoOff is set when failed setups are bought all the same.
	VetoOff bool `json:"veto_off,omitempty"`
	// Strategy names the strategy, if there is one, and MaxBuys is how many buys it allows a
	// position.
	Strategy string `json:"strategy,omitempty"`
	MaxBuys  int    `json:"max_buys,omitempty"`
	// Watched names the tokens that the strategy reads, and that are not traded.
	Watched []string `json:"watched,omitempty"`
	// Weighted is set when it trades toward a weight, and FixedWeight when that never changes.
	Weighted    bool `json:"weighted,omitempty"`
	FixedWeight bool `json:"fixed_weight,omitempty"`
	// CooldownCandles is how many decisions may not buy a token after it was sold.
	CooldownCandles int `json:"cooldown_candles,omitempty"`
	// Stake is what a buy spends, unless a strategy or the operator says otherwise.
	Stake trade.Amount `json:"stake,omitzero"`
	// Exits are the rules in force for open positions.
	Exits  trade.ExitRules `json:"exits"`
	Tokens []TokenStatus   `json:"tokens"`
	// Alerts are the troubles that last at present.
	Alerts []Alert `json:"alerts"`
}

// TokenStatus is one token's part of a Status.
type TokenStatus struct {
	Symbol string  `json:"token"`
	Price  float64 `json:"price"` // in the base
	// DoubtedSince is the block time from which Price has not been trusted, or 0.
	// LastTrusted is then the price before that, if there was one.
	DoubtedSince int64   `json:"doubted_since,omitempty"`
	LastTrusted  float64 `json:"last_trusted_price,omitempty"`
	// Setup is the last closed candle's, once Ready.
	Ready bool  `json:"ready"`
	Setup uint8 `json:"setup"`
	// Waiting says what keeps the token from being decided on, if anything.
	Waiting      string `json:"waiting,omitempty"`
	NextDecision int64  `json:"next_decision"` // block time
	// Values lists the strategy's named values at the last closed candle.
	Values string `json:"values,omitempty"`
	// ExitOnly is set on a token that is held, and no longer traded.
	ExitOnly bool `json:"exit_only,omitempty"`
	// Head is the token's in our vault.
	Head common.Hash `json:"head,omitzero"`
}

// TrustedPrice is the price that positions are valued at, or 0.
func (t TokenStatus) TrustedPrice() float64 {
	if t.DoubtedSince != 0 {
		return t.LastTrusted
	}
	return t.Price
}

// Alert is a trouble that needs attention for as long as it lasts.
type Alert struct {
	Key     string `json:"key"`
	Message string `json:"message"`
	Since   int64  `json:"since"` // wall clock, Unix seconds
}

// Token returns a token's status, or a zero one.
func (s *Status) Token(symbol string) TokenStatus {
	for _, t := range s.Tokens {
		if t.Symbol == symbol {
			return t
		}
	}
	return TokenStatus{}
}

func (s *Status) check() error {
	for i := range s.Tokens {
		if !finite(s.Tokens[i].Price, s.Tokens[i].LastTrusted) {
			return errors.New("a price is not a number")
		}
	}
	if !finite(s.LendingPct) {
		return errors.New("the lender's rate is not a number")
	}
	if !nonNegative(trade.USD, s.BaseUSD) {
		return errors.New("the base's price is not in dollars")
	}
	return nil
}

// Observed replaces the status.
type Observed struct{ Status }

func (e *Observed) reduce(s *State, out *Commit) error {
	if err := e.check(); err != nil {
		return err
	}
	tokens, alerts := s.Status.Tokens[:0], s.Status.Alerts[:0]
	s.Status = e.Status
	s.Status.Tokens, s.Status.Alerts = append(tokens, e.Tokens...), append(alerts, e.Alerts...)
	out.changed |= chStatus
	return nil
}

// Lock stops buys for a time. It never stops an exit.
type Lock struct {
	Name   string `json:"name"`
	Symbol string `json:"token,omitempty"` // empty for all
	Reason string `json:"reason"`
	Since  int64  `json:"since"` // block time
	Until  int64  `json:"until"`
}

// These locks start their own count afresh, or they would never end.
const (
	RevertLock    = "RepeatedReverts"
	DrawdownLock  = "MaxDrawdown"
	DailyLossLock = "DailyLoss"
)

// Lock returns the lock that stops buys of a token at a block time, or nil.
func (s *State) Lock(symbol string, now int64) *Lock {
	var longest *Lock
	for i := range s.Locks {
		l := &s.Locks[i]
		if l.Until > now && (l.Symbol == "" || l.Symbol == symbol) && (longest == nil || l.Until > longest.Until) {
			longest = l
		}
	}
	return longest
}

// Locked sets a lock, in place of one with the same name and token.
type Locked struct{ Lock }

func (e *Locked) reduce(s *State, out *Commit) error {
	if e.Name == "" || e.Until <= e.Since {
		return errors.New("a lock needs a name and an end after its start")
	}
	others := slices.DeleteFunc(s.Locks, func(l Lock) bool {
		return l.Until <= e.Since || l.Name == e.Name && l.Symbol == e.Symbol
	})
	s.Locks = lists.Last(append(others, e.Lock), locksMax)
	switch e.Name {
	case RevertLock:
		s.Performance.RevertStreak = 0
	case DrawdownLock:
		s.Performance.Curve.Peak, s.Equity.Curve.Peak = s.Performance.Curve.Growth, s.Equity.Curve.Growth
	case DailyLossLock:
		s.Equity.LockedDay = s.Equity.Curve.Day
	}
	out.Locks = append(out.Locks, e.Lock)
	out.changed |= chLocks | chPerformance | chEquity
	return nil
}

// Unlocked lifts a token's locks, or with no symbol every lock.
type Unlocked struct {
	Symbol string `json:"symbol"`
}

func (e *Unlocked) reduce(s *State, out *Commit) error {
	s.Locks = slices.DeleteFunc(s.Locks, func(l Lock) bool { return e.Symbol == "" || l.Symbol == e.Symbol })
	for symbol, cursor := range s.Cursors {
		if e.Symbol == "" || symbol == e.Symbol {
			cursor.StoppedAt = 0
		}
	}
	out.changed |= chLocks | chCursors
	return nil
}

// Fault is something that went wrong, with its repeats counted.
type Fault struct {
	Message string `json:"message"`
	First   int64  `json:"first"` // wall clock, Unix seconds
	Last    int64  `json:"last"`
	Count   int    `json:"count"`
	// Alert, if set, is the key under which it stands as an alert for a day.
	Alert string `json:"alert,omitempty"`
}

// Failed records a fault. Its message must hold no secret.
type Failed struct {
	Message string `json:"message"`
	Time    int64  `json:"time"`
	// Alert is set on a fault that is over at once, and that the operator must hear of all the
	// same.
	Alert string `json:"alert,omitempty"`
}

func (e *Failed) reduce(s *State, out *Commit) error {
	fault := Fault{Message: e.Message, First: e.Time, Alert: e.Alert}
	if i := slices.IndexFunc(s.Errors, func(f Fault) bool { return f.Message == e.Message }); i >= 0 {
		fault = s.Errors[i]
		s.Errors = slices.Delete(s.Errors, i, i+1)
	}
	fault.Last, fault.Count = e.Time, fault.Count+1
	s.Errors = append(s.Errors, fault)
	if len(s.Errors) > faultsMax {
		// A burst of passing faults must not push out one that stands as an alert.
		oldest := max(0, slices.IndexFunc(s.Errors[:faultsMax/2], func(f Fault) bool { return f.Alert == "" }))
		s.Errors = slices.Delete(s.Errors, oldest, oldest+1)
	}
	out.changed |= chErrors
	return nil
}

// SalesGasAlert is the key of the alert that a guard's key may be unable to pay for its sales.
const SalesGasAlert = "gas for sales"

// exitAlertPrefix starts the key of an alert about an exit that is due and not mined.
const exitAlertPrefix = "exit "

// ExitAlertKey is the key of that alert for a token.
func ExitAlertKey(symbol string) string { return exitAlertPrefix + symbol }

// BlockedExit returns the first alert that says a position is without its exit.
func BlockedExit(alerts []Alert) (Alert, bool) {
	return lists.Find(alerts, func(a Alert) bool { return strings.HasPrefix(a.Key, exitAlertPrefix) })
}
