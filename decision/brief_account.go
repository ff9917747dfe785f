package decision

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"zqagent/decision/mask"
	"zqagent/internal/plain"
	"zqagent/trade"
)

const (
	thesisBytesMax = 160
	// positionsShownMax bounds the positions in other tokens that get a line each.
	positionsShownMax = 20
)

// accountFacts is the wallet, without the owner's own tokens.
type accountFacts struct {
	Equity    float64         `json:"equity"`
	Cash      float64         `json:"cash"`
	Positions []otherPosition `json:"positions,omitempty"`
	// Shadow is a buy of the token that was held back, and that the model's SELL would end.
	Shadow *otherPosition `json:"shadow,omitempty"`
	// Lock names the protection that blocks a buy for another LockLeft seconds.
	Lock     string `json:"lock,omitempty"`
	LockLeft int64  `json:"lock_left,omitempty"`
}

type otherPosition struct {
	Symbol    string   `json:"token"`
	Worth     float64  `json:"worth,omitempty"`
	Age       int64    `json:"age"`
	ReturnPct float64  `json:"return_pct"`
	Realized  *float64 `json:"realized,omitempty"`
}

type heldFacts struct {
	Quantity  string  `json:"quantity,omitempty"`
	Worth     float64 `json:"worth,omitempty"`
	Age       int64   `json:"age"`
	Entry     float64 `json:"entry"`
	ReturnPct float64 `json:"return_pct"`
	// Realized is what sales of part of it have made. ReturnPct is of the rest alone.
	Realized *float64 `json:"realized,omitempty"`
	Stop     float64  `json:"stop"`
	// Trailing is set when the stop is one that has followed the price up.
	Trailing  bool    `json:"trailing,omitempty"`
	Target    float64 `json:"target"`
	Reasoning string  `json:"reasoning"`
}

// seen returns a token's part of the request's chain state, or nothing.
func (r *Request) seen(symbol string) (seen trade.TokenState) {
	if r.Look != nil {
		i := slices.IndexFunc(r.Look.Tokens, func(t trade.TokenState) bool { return t.Token.Symbol == symbol })
		if i >= 0 {
			seen = r.Look.Tokens[i]
		}
	}
	return seen
}

func (r *Request) priceOf(p *trade.Position) float64 {
	if p.Token.Symbol == r.Token.Symbol {
		return r.Price
	}
	if seen := r.seen(p.Token.Symbol); seen.Price > 0 && seen.Doubt == "" {
		return seen.Price
	}
	return r.State.MarketPrice(p)
}

func (r *Request) equity() float64 {
	_, equity := r.State.ProfitAt(r.priceOf)
	return equity
}

// gatherAccount follows gatherStrategy, since a strategy sizes the buy.
func (f *Facts) gatherAccount(req *Request, m *mask.Mask) {
	state, a, money := req.State, &f.Account, m.MoneyScale()
	cash := state.Holding(state.Identity.Base.Currency).Float()
	a.Equity, a.Cash = req.equity()*money, cash*money
	for _, symbol := range slices.SortedFunc(maps.Keys(state.Positions), m.Compare) {
		p := state.Positions[symbol]
		price := req.priceOf(p)
		held := otherPosition{m.Name(symbol), p.Quantity.Float() * price * money, req.Time - p.OpenedAt,
			pct(p.Unrealized(price), p.Cost.Float()), nil}
		if p.Sales > 0 {
			held.Realized = new(p.Realized().Float() * money)
		}
		if symbol == req.Token.Symbol {
			stop, reason := req.Exits.Stop(p.Entry)
			scale := m.PriceScale(symbol)
			f.Holding = &heldFacts{
				Quantity: plain.Number(p.Quantity.Float() * m.QuantityScale(symbol)), Worth: held.Worth,
				Age: held.Age, Entry: p.EntryPrice() * scale, ReturnPct: held.ReturnPct,
				Stop: stop * scale, Trailing: reason == trade.TrailingStop,
				Target: req.Exits.Target(p.Entry) * scale, Reasoning: p.Thesis.Reasoning,
				Realized: held.Realized,
			}
			continue
		}
		f.Others++
		if len(a.Positions) < positionsShownMax {
			a.Positions = append(a.Positions, held)
		}
	}
	if s := state.Shadows[req.Token.Symbol]; s != nil && req.Strategy == nil {
		a.Shadow = &otherPosition{
			Symbol: f.Symbol, Age: req.Time - s.OpenedAt, ReturnPct: pct(req.Price-s.Reference, s.Reference),
		}
	}
	if lock := state.Lock(req.Token.Symbol, req.Time); lock != nil {
		a.Lock, a.LockLeft = lock.Name, lock.Until-req.Time
	}

	stake := req.Stake.Float()
	size := stake
	if f.Strategy != nil {
		size = cmp.Or(min(cmp.Or(f.Strategy.size, stake), cash), stake) // a strategy's order is cut to the cash
	}
	f.Stake, f.FeesPct, f.GasPct = f.money(size*money), 100*req.Fees, pct(req.Gas*stake, size)
	if seen := req.seen(req.Token.Symbol); seen.Slippage > 0 {
		f.SlippagePct = f.FeesPct * seen.Slippage / seen.Fee
	}
}

func (f *Facts) writeAccount(p *promptBuilder) {
	a := &f.Account
	p.line("\nAccount: equity %s, of which cash %s", f.money(a.Equity), f.money(a.Cash))
	for _, held := range a.Positions {
		p.line("- %s worth %s, bought %s ago, now %s%%%s",
			held.Symbol, f.money(held.Worth), plain.Span(held.Age), signed(held.ReturnPct), f.realized(held.Realized))
	}
	if more := f.Others - len(a.Positions); more > 0 {
		p.line("- and %d more positions", more)
	}
	if h := f.Holding; h == nil {
		p.line("Position: none")
	} else {
		p.line("Position: %s %s worth %s, opened %s ago at a mean cost of %s each, "+
			"now %s%% before the cost of selling%s",
			h.Quantity, f.Symbol, f.money(h.Worth), plain.Span(h.Age),
			f.money(h.Entry), signed(h.ReturnPct), f.realized(h.Realized))
		if h.Reasoning != "" {
			p.line("Bought because: %s", plain.Quote(h.Reasoning, thesisBytesMax))
		}
	}
	if s := a.Shadow; s != nil {
		p.line("On paper: a buy that code held back %s ago, since when the price has moved %s%%. "+
			"Answer SELL if you would sell it now", plain.Span(s.Age), signed(s.ReturnPct))
	}
	p.line("Automatic exits: %s", cmp.Or(strings.Join(f.automaticExits(), "; "), "none"))
	f.writeCosts(p)
	p.line("Answer %s. Confidence below %d, of 100, is not acted on", f.choices(), f.MinConfidence)
}

// realized is what follows a position of which a part has been sold.
func (f *Facts) realized(profit *float64) string {
	if profit == nil {
		return ""
	}
	return "; apart from that, the part already sold realized a profit of " + f.money(*profit)
}

// automaticExits lists those of the position or, without one, those that a buy would get.
func (f *Facts) automaticExits() (exits []string) {
	add := func(on bool, format string, args ...any) {
		if on {
			exits = append(exits, fmt.Sprintf(format, args...))
		}
	}
	x, hold, s := f.Exits, seconds(f.Exits.MaxHold), cmp.Or(f.Strategy, &strategyFacts{})
	if h := f.Holding; h == nil {
		add(s.Stop > 0, "stop-loss at %s", f.money(s.Stop))
		add(s.Target > 0, "take-profit at %s", f.money(s.Target))
		add(x.StopLossPct > 0, "stop-loss %g%% below the entry", x.StopLossPct)
		add(x.TakeProfitPct > 0, "take-profit %g%% above the entry", x.TakeProfitPct)
		add(hold > 0, "time limit %s", plain.Span(hold))
	} else {
		add(h.Stop > 0 && !h.Trailing, "stop-loss at %s", f.money(h.Stop))
		add(h.Stop > 0 && h.Trailing, "trailing stop now at %s", f.money(h.Stop))
		add(h.Target > 0, "take-profit at %s", f.money(h.Target))
		add(hold > 0, "time limit in %s", plain.Span(hold-h.Age))
	}
	add(x.TrailingStopPct > 0, "a stop trails %g%% below the highest price since the entry", x.TrailingStopPct)
	add(s.Trails, "the strategy's trail raises the stop")
	add(s.Sells, "the strategy's own rule for selling")
	return exits
}

func (f *Facts) writeCosts(p *promptBuilder) {
	slippage := ""
	if f.SlippagePct > 0 {
		slippage = fmt.Sprintf(", assumed slippage %.2f%%", f.SlippagePct)
	}
	p.line("Round trip cost: %.2f%% (pool fees %.2f%%%s, gas %.2f%%) of an order of %s, before its price impact",
		f.FeesPct+f.GasPct, f.FeesPct-f.SlippagePct, slippage, f.GasPct, f.Stake)
	switch {
	case !f.mayBuy():
	case f.Account.Lock != "":
		p.line("A buy would be refused: %s locks it for another %s", f.Account.Lock, plain.Span(f.Account.LockLeft))
	case f.Strategy != nil && f.Strategy.Refuses:
		p.line("A buy would be refused: the strategy has no size, stop or target for one now")
	case f.Strategy != nil:
		p.line("The strategy sizes that order, here at confidence 100")
	}
}

func (f *Facts) mayBuy() bool { return f.Holding == nil || f.Strategy != nil && f.Strategy.Adds }

func (f *Facts) choices() string {
	switch {
	case f.confirming():
		return "BUY to confirm, or HOLD to decline"
	case f.Holding == nil && f.Account.Shadow == nil:
		return "BUY or HOLD"
	case f.mayBuy():
		return "BUY, SELL or HOLD"
	}
	return "SELL or HOLD"
}
