package trade

import "github.com/ethereum/go-ethereum/common"

// Position is what the agent holds of one token. Tokens that the owner put in
// the vault are no part of it.
type Position struct {
	Entry
	ID       ID     `json:"id"` // of the first buy
	Token    Token  `json:"token"`
	Setup    uint8  `json:"setup"`
	Quantity Amount `json:"quantity"` // still held
	Cost     Amount `json:"cost"`     // base paid for what is still held, without gas
	// The rest accumulates over the round trip.
	Sales    int    `json:"sales"`    // partial sales so far
	Spent    Amount `json:"spent"`    // the cost of what was sold
	Proceeds Amount `json:"proceeds"` // base received for what was sold
	GasCost  Amount `json:"gas_cost"` // gas of every swap, in the base
	// SoldGas is the part of GasCost that falls on what was sold: the sales' own, and their share of the buys'.
	SoldGas Amount `json:"sold_gas,omitzero"`
	// With a dollar base, these are the dollars by which Cost, and the profit realized so far, were
	// worth more than their face value at each fill. Without them a fill counts at $1.
	CostPremium     Amount `json:"cost_premium_usd,omitzero"`
	RealizedPremium Amount `json:"realized_premium_usd,omitzero"`
	// Shrunk is set once a withdrawal has taken part of the position. Its
	// return then says more about gas than about the market.
	Shrunk bool   `json:"shrunk,omitempty"`
	Thesis Thesis `json:"thesis,omitzero"`

	// AddedBuys counts the buys after the first, and AddedAt is the time of the last.
	AddedBuys int   `json:"added_buys,omitempty"`
	AddedAt   int64 `json:"added_at,omitempty"`
	// Head is the token's head in our vault after the position's last swap.
	Head common.Hash `json:"head,omitzero"`
	// ExitSignal is why the strategy wants it sold, from then until it is.
	ExitSignal string `json:"exit_signal,omitempty"`
	// LaterBuySlices and LaterSaleSlices count those of the buys and sales that only
	// continued an order. A strategy counts orders, not swaps.
	LaterBuySlices  int `json:"later_buy_slices,omitempty"`
	LaterSaleSlices int `json:"later_sale_slices,omitempty"`
	// Exit is set once a slice of its exit is sold. The rest is then due at any price.
	Exit BegunExit `json:"exit,omitzero"`
	// Unwatched is a time in which no price was seen, and whose peak is still to be found.
	Unwatched Span `json:"unwatched,omitzero"`
	// Unscored is set when its outcome must teach nothing.
	Unscored bool `json:"unscored,omitempty"`
}

// BegunExit is an exit that has sold a slice.
type BegunExit struct {
	Reason ExitReason `json:"reason"`
	// Order is its first slice's id, and Price the market's at that slice.
	Order       ID      `json:"order"`
	Price       float64 `json:"price"`
	SalesBefore int     `json:"sales_before"`
}

// BeingSold reports whether the position, which may be nil, is due to be sold at any price.
func (p *Position) BeingSold() bool {
	return p != nil && (p.ExitSignal != "" || p.Exit.Reason != NoExit)
}

// Swaps counts the position's buys and sales. No position has none.
func (p *Position) Swaps() int {
	if p == nil {
		return 0
	}
	return 1 + p.AddedBuys + p.Sales
}

// BuyOrders counts the position's buys, with the slices of one order as one.
func (p *Position) BuyOrders() int { return 1 + p.AddedBuys - p.LaterBuySlices }

// SaleOrders is the same for its sales of part.
func (p *Position) SaleOrders() int { return p.Sales - p.LaterSaleSlices }

// Span is a stretch of block time, in Unix seconds.
type Span struct {
	From  int64 `json:"from"`
	Until int64 `json:"until"`
}

// Thesis is why a position was opened, in the provider's words. It is empty
// for a position that was rebuilt from the chain.
type Thesis struct {
	Confidence int    `json:"confidence"`
	Reasoning  string `json:"reasoning"`
	Pattern    string `json:"pattern"`
}

// EntryPrice is the base paid for one whole token.
func (p *Position) EntryPrice() float64 { return p.Cost.Float() / p.Quantity.Float() }

// Profit estimates the whole round trip's profit, in the base, if the rest were sold
// at this price for no further cost. It is Realized and Unrealized together.
func (p *Position) Profit(price float64) float64 {
	return p.Quantity.Float()*price + p.Proceeds.Float() - p.Cost.Float() - p.Spent.Float() - p.GasCost.Float()
}

// Realized is what the sales so far have made, after their gas.
func (p *Position) Realized() Amount { return p.Proceeds.Sub(p.Spent).Sub(p.SoldGas) }

// Unrealized estimates the profit on what is still held, after the gas of buying it.
func (p *Position) Unrealized(price float64) float64 {
	return p.Quantity.Float()*price - p.Cost.Float() - p.GasCost.Sub(p.SoldGas).Float()
}

// AfterSale returns the position once some of it has been sold for proceeds, at a cost in gas.
func (p Position) AfterSale(quantity, proceeds, gas Amount) Position {
	if share := p.GasCost.Sub(p.SoldGas).ShareDown(quantity, p.Quantity).Add(gas); !share.IsZero() {
		p.SoldGas = p.SoldGas.Add(share)
	}
	premium := p.CostPremium
	p, cost := p.Without(quantity)
	p.RealizedPremium = p.RealizedPremium.Add(p.CostPremium).Sub(premium)
	p.Sales, p.Spent, p.Proceeds, p.GasCost = p.Sales+1, p.Spent.Add(cost), p.Proceeds.Add(proceeds), p.GasCost.Add(gas)
	return p
}

// Without returns the position less some tokens and their share of its cost,
// and that share.
func (p Position) Without(quantity Amount) (Position, Amount) {
	share := p.Cost.ShareDown(quantity, p.Quantity)
	if !p.CostPremium.IsZero() {
		p.CostPremium = p.CostPremium.Sub(p.CostPremium.ShareDown(quantity, p.Quantity))
	}
	p.Quantity, p.Cost = p.Quantity.Sub(quantity), p.Cost.Sub(share)
	return p, share
}

// RoundTrip is a position from its first buy to its last sale.
type RoundTrip struct {
	ID        ID         `json:"id"` // of the buy
	Symbol    string     `json:"symbol"`
	Setup     uint8      `json:"setup"`
	Reason    ExitReason `json:"reason"`
	OpenedAt  int64      `json:"opened_at"`
	ClosedAt  int64      `json:"closed_at"`
	Spent     Amount     `json:"spent"`
	Proceeds  Amount     `json:"proceeds"`
	GasCost   Amount     `json:"gas_cost"`
	Profit    Amount     `json:"profit"` // Proceeds - Spent - GasCost
	ProfitUSD Amount     `json:"profit_usd"`
}

// Return is the profit as a fraction of what was spent.
func (r *RoundTrip) Return() float64 {
	if r.Spent.IsZero() {
		return 0
	}
	return r.Profit.Float() / r.Spent.Float()
}
