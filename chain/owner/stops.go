package owner

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"zqagent/internal/plain"
	"zqagent/trade"
)

// Stops lists the open positions whose stop-losses a plan ends.
type Stops struct {
	// Source is "redis". When the agent's books could not be read it is "positions", which a second
	// vault counts, or else "balances".
	Source string `json:"source"`
	// Why says why they could not.
	Why       string `json:"why,omitempty"`
	Positions []Stop `json:"positions"`
}

// Stop is one such position. Amounts are in whole tokens.
type Stop struct {
	Token  string `json:"token"`
	Amount string `json:"amount"`
	// Unprotected is the part that no stop-loss covers afterwards.
	Unprotected string `json:"unprotected"`
	// These two are known from the books only.
	Cost     string `json:"cost,omitempty"`
	OpenedAt int64  `json:"opened_at,omitempty"`
}

// stops finds the positions that a plan touches. effect says whether a token's
// exits end altogether, and otherwise what the vault keeps of it.
func (v *vault) stops(ctx context.Context, effect func(holding) (ends bool, left holding)) (*Stops, error) {
	held, _, err := v.holdings(ctx)
	if err != nil {
		return nil, err
	}
	stops := &Stops{Source: "redis", Positions: []Stop{}}
	positions, err := v.Books(ctx)
	if err != nil {
		stops.Source, stops.Why = "balances", err.Error()
		if v.second {
			stops.Source = "positions"
		}
	}
	for _, h := range held {
		stop, open := Stop{Token: h.token.Symbol}, h.amount
		i := slices.IndexFunc(positions, func(p trade.Position) bool { return p.Token.Address == h.token.Address })
		if i >= 0 {
			// The books lag the chain while the agent is stopped.
			open = open.Min(h.token.Units(positions[i].Quantity.Units()))
			stop.Cost, stop.OpenedAt = positions[i].Cost.String(), positions[i].OpenedAt
		} else if _, listed := v.listed(h.token.Address); !listed || stops.Source == "redis" && !v.second {
			continue
		}
		if v.second {
			open = v.position(h)
		}
		lost := open
		if ends, left := effect(h); !ends {
			lost = open.Sub(left.amount) // the owner's own tokens leave first
		}
		if lost.Sign() > 0 {
			stop.Amount, stop.Unprotected = open.Decimal(), lost.Decimal()
			stops.Positions = append(stops.Positions, stop)
		}
	}
	return stops, nil
}

// sentence is what write says, in one line.
func (s *Stops) sentence() string {
	var text strings.Builder
	s.write(&text)
	return strings.Join(strings.Fields(text.String()), " ")
}

func (s *Stops) write(w io.Writer) {
	source := "by the agent's books in Redis"
	if s.Source != "redis" {
		source = "by the vault's token balances, some of which may be your own"
		if s.Source == "positions" {
			source = "by the vault's own count"
		}
		fmt.Fprintf(w, "The agent's books could not be read: %s.\n", plain.Flat(s.Why))
	}
	if len(s.Positions) == 0 {
		fmt.Fprintf(w, "This ends no open position's stop-loss, %s.\n", source)
		return
	}
	fmt.Fprintf(w, "This ends the stop-loss of these open positions, %s:\n", source)
	for _, p := range s.Positions {
		line := p.Amount + " " + p.Token
		if p.Unprotected != p.Amount {
			line = p.Unprotected + " of " + line
		}
		if p.Cost != "" {
			line += fmt.Sprintf(", bought for %s at %s", p.Cost, plain.Stamp(p.OpenedAt))
		}
		fmt.Fprintln(w, "  -", plain.Flat(line))
	}
}
