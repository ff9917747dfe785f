// Package paper trades on paper: real or replayed prices, and a wallet that
// exists only in the books.
package paper

import (
	"context"
	"errors"

	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Market supplies prices and quotes.
type Market interface {
	// Observe returns a chain state whose balances, session and account do not matter.
	Observe(ctx context.Context) (*trade.ChainState, error)
	Quote(ctx context.Context, order *trade.Order) (trade.Amount, error)
}

// Venue fills every order at once, at its quote, and charges the going price of
// gas. Its idle base earns the market's LendingPct. It implements agent.Venue.
type Venue struct {
	Market
	// BufferPct of equity is not lent. Interest is booked every InterestPeriod seconds, and before each fill.
	BufferPct      float64
	InterestPeriod int64

	books  *statemgr.Manager
	wallet trade.Amount
}

// New returns a venue whose wallet starts with an amount of the base.
func New(market Market, manager *statemgr.Manager, wallet trade.Amount) *Venue {
	return &Venue{Market: market, InterestPeriod: 60 * 60, books: manager, wallet: wallet}
}

// Observe implements agent.Venue.
func (v *Venue) Observe(ctx context.Context, _ trade.Urgency) (*trade.ChainState, error) {
	look, err := v.Market.Observe(ctx)
	if err == nil {
		look.Session, look.History = nil, nil
	}
	return look, err
}

// Reconcile shows the paper wallet as the vault. The first call funds it.
func (v *Venue) Reconcile(_ context.Context, look *trade.ChainState) error {
	state := v.books.State()
	if len(state.Holdings) == 0 {
		err := v.settle(&books.Counted{
			Place: look.Place, Token: state.Identity.Base, Balance: v.wallet, Rate: state.Rate(look),
		})
		if err != nil {
			return err
		}
	}
	if err := v.lend(look); err != nil {
		return err
	}
	look.Base = state.Holding(state.Identity.Base.Currency)
	for i := range look.Tokens {
		look.Tokens[i].Balance = state.Holding(look.Tokens[i].Token.Currency)
	}
	return nil
}

// settle books an entry and confirms it: nothing on paper can be reorganised.
func (v *Venue) settle(event books.Event) error {
	if err := v.books.Apply(event); err != nil {
		return err
	}
	return v.books.Apply(&books.Confirmed{Entries: 1})
}

// Prepare returns the step that books the order as filled at its quote.
func (v *Venue) Prepare(
	_ context.Context, look *trade.ChainState, order *trade.Order,
) (func(context.Context) error, error) {
	if order.AmountIn.Sign() <= 0 {
		return nil, errors.New("there is nothing to swap")
	}
	fill := trade.Fill{
		Place: look.Place, ID: order.ID, Action: order.Action, Token: order.Token,
		Quantity: order.Quote, Value: order.AmountIn, Gas: look.SwapGas, Setup: order.Setup, Reason: order.Reason,
	}
	for i := range look.Tokens {
		if seen := &look.Tokens[i]; !seen.ExtraGas.IsZero() && seen.Token == order.Token {
			fill.Gas = fill.Gas.Add(seen.ExtraGas)
		}
	}
	if order.Action == trade.Sell {
		fill.Quantity, fill.Value = order.AmountIn, order.Quote
	}
	return func(context.Context) error {
		return errors.Join(v.Accrue(look), v.settle(v.books.State().Price(&fill, order, look)))
	}, nil
}

// Busy is always false: nothing is ever pending.
func (*Venue) Busy(*trade.ChainState, string) bool { return false }

// Tend has nothing to do.
func (*Venue) Tend(context.Context, *trade.ChainState) error { return nil }
