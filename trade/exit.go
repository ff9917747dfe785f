package trade

import (
	"fmt"
	"slices"
	"time"
)

// ExitReason says why a position was sold. The numbers are stored on chain.
type ExitReason uint8

// Every reason for a sale.
const (
	NoExit ExitReason = iota
	StopLoss
	TakeProfit
	TimeLimit
	ExitSignal // the model or the strategy said to sell
	OwnerSale  // sold by someone other than this agent
	TrailingStop
	ForceExit
	WrittenOff // what was left was worth under a cent
)

var exitNames = [...]string{"", "stop_loss", "take_profit", "time_limit", "exit_signal", "owner_sale", "trailing_stop_loss", "force_exit", "written_off"}

// Known reports whether this release has a name for the reason.
func (r ExitReason) Known() bool { return int(r) < len(exitNames) }

func (r ExitReason) String() string {
	if !r.Known() {
		return fmt.Sprintf("reason_%d", uint8(r))
	}
	return exitNames[r]
}

// MarshalText writes the reason's name.
func (r ExitReason) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a reason's name.
func (r *ExitReason) UnmarshalText(text []byte) error {
	i := slices.Index(exitNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown exit reason %.40q", text)
	}
	*r = ExitReason(i)
	return nil
}

// ExitRules close a position without asking the model. A zero rule is off.
type ExitRules struct {
	StopLossPct     float64       `json:"stop_loss_pct"`
	TakeProfitPct   float64       `json:"take_profit_pct"`
	TrailingStopPct float64       `json:"trailing_stop_pct"`
	MaxHold         time.Duration `json:"max_hold_ns"`
}

// Entry is what the exit rules know of a position, real or shadow.
type Entry struct {
	OpenedAt int64 `json:"opened_at"`
	// Reference is the market's price at the buy, or the mean of several by
	// quantity. Exits measure from it and not from the price paid, so that like is compared with like
	// and a pool's fee does not bring the stop nearer.
	Reference float64 `json:"reference_price"`
	// Peak is the highest price seen before the current look.
	Peak float64 `json:"peak_price"`
	// Levels are the position's own. They hold beside the exit rules.
	Levels
}

// Levels are the prices at which a strategy wants a position sold. 0 is none.
type Levels struct {
	StopPrice   float64 `json:"stop_price,omitempty"`
	TargetPrice float64 `json:"target_price,omitempty"`
	// Trailed is set once the strategy's trail has raised the stop.
	Trailed bool `json:"trailed,omitempty"`
}

// Range is where the price went since the last look. Live trading knows one
// price; a backtest knows a candle.
type Range struct{ Open, High, Low, Close float64 }

// At is the range of a single price.
func At(price float64) Range { return Range{price, price, price, price} }

// Stop returns the price at which the position is stopped out, or 0, and the
// rule that set it. Of several stops the nearest wins.
func (x ExitRules) Stop(e Entry) (float64, ExitReason) {
	stop, reason := e.StopPrice, StopLoss
	if e.Trailed {
		reason = TrailingStop
	}
	if fixed := e.Reference * (1 - x.StopLossPct/100); x.StopLossPct > 0 && fixed > stop {
		stop, reason = fixed, StopLoss
	}
	if trail := e.Peak * (1 - x.TrailingStopPct/100); x.TrailingStopPct > 0 && trail > stop {
		stop, reason = trail, TrailingStop
	}
	return stop, reason
}

// Target returns the price at which profit is taken, or 0.
func (x ExitRules) Target(e Entry) float64 {
	fixed := e.Reference * (1 + x.TakeProfitPct/100)
	if x.TakeProfitPct > 0 && (e.TargetPrice == 0 || fixed < e.TargetPrice) {
		return fixed
	}
	return e.TargetPrice
}

// Expiry returns the time at which the position is sold regardless, or 0.
func (x ExitRules) Expiry(e Entry) int64 {
	if x.MaxHold <= 0 {
		return 0
	}
	return e.OpenedAt + int64(x.MaxHold/time.Second)
}

// Due returns why the position must close, and at what price, or NoExit. A
// range that opens beyond a level fills at its open; one that touches both
// levels is taken to have met the stop first. Without a price (a zero range)
// only the time limit can be judged.
func (x ExitRules) Due(e Entry, r Range, now int64) (ExitReason, float64) {
	if r.Low > 0 {
		if stop, reason := x.Stop(e); r.Low <= stop {
			return reason, min(stop, r.Open)
		}
		if target := x.Target(e); target > 0 && r.High >= target {
			return TakeProfit, max(target, r.Open)
		}
	}
	if expiry := x.Expiry(e); expiry > 0 && now >= expiry {
		return TimeLimit, r.Close
	}
	return NoExit, 0
}
