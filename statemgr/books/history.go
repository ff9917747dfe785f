package books

import (
	"errors"
	"maps"
	"slices"
)

const (
	// samplesRecent is how many of the newest samples keep their full detail: a
	// week of hourly candles. Older ones are thinned to at most samplesOlder.
	samplesRecent = 168
	samplesOlder  = 192
)

// History is the course of profit and prices since the first sample. It is for
// charts, so its numbers are estimates.
type History struct {
	Samples []Sample `json:"samples"`
	// Step is the spacing, in seconds, that older samples are thinned to.
	Step int64 `json:"step"`
	// Bought is each token's price when buy-and-hold took its stake of it.
	Bought map[string]float64 `json:"bought"`
}

// Sample is one moment of a History. Amounts are in the base.
type Sample struct {
	Time int64 `json:"time"` // block time
	// Profit includes open positions at market. Hold is what it would be, had one
	// stake of each token been bought at the first sample and kept, at no cost.
	Profit float64            `json:"profit"`
	Hold   float64            `json:"hold"`
	Prices map[string]float64 `json:"prices"`
	// Equity is the base, and open positions at market. Growth is what one unit of the
	// first equity has become, whatever was deposited or withdrawn; 0 until there is any.
	Equity float64 `json:"equity,omitempty"`
	Growth float64 `json:"growth,omitempty"`
	// Exposed sums the seconds since then, each times the share of equity that was in
	// tokens. Like Growth it is a running total, so thinning loses none of it.
	Exposed float64 `json:"exposed,omitempty"`
}

// follow carries the running totals on from the sample before. cash is the base in the wallet.
func (now *Sample) follow(last *Sample, cash float64) {
	now.Growth, now.Exposed = last.Growth, last.Exposed
	if last.Growth == 0 {
		if now.Equity > 0 {
			now.Growth = 1
		}
		return
	}
	// A deposit counts as made before the gain, and a withdrawal as made after it.
	// The conversions forbid fused multiply-adds, so that events replay to the same bits.
	gain := now.Profit - last.Profit
	if before := max(last.Equity, now.Equity-gain); before > 0 {
		now.Growth = max(1+growthMin, float64(last.Growth*(1+gain/before)))
	}
	if now.Equity > 0 {
		now.Exposed += float64((1 - cash/now.Equity) * float64(now.Time-last.Time))
	}
}

// Sample returns the present as the next sample would have it.
func (s *State) Sample(stake float64) Sample {
	now := Sample{Time: s.Status.Time, Prices: map[string]float64{}}
	now.Profit, now.Equity = s.ProfitAt(s.MarketPrice)
	last := Sample{Hold: now.Profit}
	if n := len(s.History.Samples); n > 0 {
		last = s.History.Samples[n-1]
	}
	now.Hold = last.Hold
	now.follow(&last, s.Holding(s.Identity.Base.Currency).Float())
	for _, token := range s.Status.Tokens {
		before, price := last.Prices[token.Symbol], token.TrustedPrice()
		if price <= 0 {
			price = before // a price that could not be read has not fallen to nothing
		}
		if price > 0 {
			now.Prices[token.Symbol] = price
		}
		if bought := s.History.Bought[token.Symbol]; before > 0 && bought > 0 {
			now.Hold += stake * (price - before) / bought
		}
	}
	return now
}

// Sampled adds the present to the history.
type Sampled struct {
	Stake float64 `json:"stake"`
}

func (e *Sampled) reduce(s *State, out *Commit) error {
	h, now := &s.History, s.Sample(e.Stake)
	tooEarly := len(h.Samples) > 0 && now.Time <= h.Samples[len(h.Samples)-1].Time
	if !finite(now.Profit, now.Hold, now.Equity, now.Growth, now.Exposed) || tooEarly {
		return errors.New("a sample must be finite, and later than the last")
	}
	bought := maps.Clone(now.Prices)
	for symbol := range bought {
		if price := h.Bought[symbol]; price > 0 {
			bought[symbol] = price
		}
	}
	h.Samples, h.Bought = append(h.Samples, now), bought
	h.thin()
	for len(h.Samples) > samplesRecent+samplesOlder {
		h.Step = max(2*h.Step, 1)
		h.thin()
	}
	out.changed |= chHistory
	return nil
}

// thin keeps the first of the older samples in each step.
func (h *History) thin() {
	older, kept := len(h.Samples)-samplesRecent, 1
	if h.Step == 0 || older < 2 {
		return
	}
	for _, sample := range h.Samples[1:older] {
		if sample.Time/h.Step != h.Samples[kept-1].Time/h.Step {
			h.Samples[kept] = sample
			kept++
		}
	}
	h.Samples = slices.Delete(h.Samples, kept, older)
}
