package llm

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"zqagent/trade"
)

// templateTokens allows for what a server's chat template adds to a request.
const templateTokens = 512

// settleTimeout bounds the correction of a reservation, which outlives a
// cancelled call.
const settleTimeout = 3 * time.Second

// Price is what a million tokens cost, in trade.USD.
type Price struct{ Input, Output trade.Amount }

var millionths = trade.Currency{Symbol: "tokens", Decimals: 6}

// Cost returns what a call costs, rounded up.
func (p *Price) Cost(inputTokens, outputTokens int) trade.Amount {
	if p == nil {
		return trade.USD.Zero()
	}
	input, output := millionths.Int(int64(inputTokens)), millionths.Int(int64(outputTokens))
	return trade.USD.Zero().Add(input.ValueUp(p.Input)).Add(output.ValueUp(p.Output))
}

// BudgetStore counts calls and their cost.
type BudgetStore interface {
	// Reserve counts a call, or returns trade.ErrCallsSpent or trade.ErrDollarsSpent.
	Reserve(ctx context.Context, r trade.BudgetReservation, limits trade.BudgetLimits) error
	// Settle replaces a reservation by what the call cost.
	Settle(ctx context.Context, r trade.BudgetReservation, cost trade.Amount) error
}

// Budget bounds each UTC day's calls and dollars, across every process that
// shares the store.
type Budget struct {
	Store  BudgetStore
	Limits trade.BudgetLimits
	// Now is the wall clock; by default the real one.
	Now func() time.Time
}

// reserve sets aside the most that the call can cost: no token is shorter than
// a byte.
func (x *exchange) reserve(ctx context.Context, requestBytes int) error {
	x.hold = trade.BudgetReservation{
		ID: rand.Text(), Time: time.Now(),
		Cost: x.server.Price.Cost(requestBytes+templateTokens, x.outputMax), Unpriced: x.server.Price == nil,
	}
	b := x.client.opts.Budget
	if b == nil {
		return nil
	}
	if b.Now != nil {
		x.hold.Time = b.Now()
	}
	err := b.Store.Reserve(ctx, x.hold, b.Limits)
	switch {
	case errors.Is(err, trade.ErrCallsSpent):
		return fmt.Errorf("%w (%d); it renews at 00:00 UTC, or raise llm.daily_calls", err, b.Limits.Calls)
	case errors.Is(err, trade.ErrDollarsSpent):
		return fmt.Errorf("%w ($%s); it renews at 00:00 UTC, or raise llm.daily_budget_usd", err,
			b.Limits.Dollars.Decimal())
	case err != nil:
		return fmt.Errorf("the model was not called, because its budget cannot be checked: %w", err)
	}
	return nil
}

// settle corrects the reservation to what the call cost. Where that is not
// known, as after a time-out, the whole reservation stands.
func (x *exchange) settle(ctx context.Context) {
	var response struct {
		Usage struct {
			Input  int32 `json:"prompt_tokens"`
			Output int32 `json:"completion_tokens"`
			// The Responses API has these names for them.
			Read    int32 `json:"input_tokens"`
			Written int32 `json:"output_tokens"`
			Total   int32 `json:"total_tokens"`
			// Cost is OpenRouter's own figure, in dollars.
			Cost float64 `json:"cost"`
		} `json:"usage"`
	}
	a, usage := &x.attempt, &response.Usage
	a.Cost = x.hold.Cost
	if x.free {
		a.Cost = trade.USD.Zero()
	} else if json.Unmarshal(x.body, &response) == nil && max(usage.Input, usage.Read) > 0 {
		usage.Input, usage.Output = max(usage.Input, usage.Read), max(usage.Output, usage.Written)
		// Some servers count thinking in the total alone.
		a.InputTokens, a.OutputTokens = int(usage.Input), max(0, int(usage.Output), int(usage.Total)-int(usage.Input))
		a.Cost = x.server.Price.Cost(a.InputTokens, a.OutputTokens)
		if x.server.Price == nil && usage.Cost > 0 {
			a.Cost = trade.USD.Approximate(usage.Cost)
		}
	}
	if b := x.client.opts.Budget; b != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
		defer cancel()
		_ = b.Store.Settle(ctx, x.hold, a.Cost) // failing that, the reservation stands
	}
}
