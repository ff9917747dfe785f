package owner

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"zqagent/chain/oracle"
	"zqagent/chain/rpc"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/trade"
)

// Overview is what a vault holds, and what its agent's key may do with it.
type Overview struct {
	Network string         `json:"network"`
	Vault   common.Address `json:"vault"`
	Owner   common.Address `json:"owner"`
	// Plain marks a vault that offers only ZeroQuant's published interface.
	Plain    bool      `json:"plain"`
	Base     string    `json:"base"`
	Time     int64     `json:"time"` // of the block
	Balances []Balance `json:"balances"`
	TotalUSD string    `json:"total_usd"` // of the balances that have a price

	// Guard is nil unless its address is known.
	Guard *Guard `json:"guard,omitempty"`

	// The rest is nil while the agent's address is not known.
	Agent    *common.Address `json:"agent"`
	GasEther *string         `json:"agent_gas_eth"`
	Session  *Session        `json:"session"`
	Theft    *Theft          `json:"stolen_key"`
}

// Balance is the vault's amount of one token, in whole tokens.
type Balance struct {
	Token  string  `json:"token"`
	Amount string  `json:"amount"`
	USD    *string `json:"usd"` // nil without a price
	Note   string  `json:"note,omitempty"`
}

// Theft is the most that a stolen agent key could lose by swapping.
type Theft struct {
	// LossUSD is k(H + 2B(1 + t)) until the session ends, and FirstDayUSD the same
	// within a day. They are nil where no bound can be given.
	LossUSD     *string `json:"max_loss_usd"`
	FirstDayUSD *string `json:"first_day_usd"`
	KBps        int     `json:"k_bps,omitempty"`
	HeldUSD     string  `json:"held_usd,omitempty"`
	Sentence    string  `json:"sentence"`
}

// appraisal is a vault's balances at the feeds' last prices.
type appraisal struct {
	balances  []Balance
	basePrice price
	// listed is the H of the bound. base includes ether where that counts as base.
	total, base, listed trade.Amount
	byToken             map[common.Address]trade.Amount
	complete            bool // every listed token that is held has a price
	stale               bool
}

func cents(usd trade.Amount) string {
	return decimal.NewFromBigInt(usd.Units(), -int32(trade.USD.Decimals)).RoundUp(2).StringFixed(2)
}

// feedFor is the feed by which the vault, or failing that the network, prices a token.
func (v *vault) feedFor(token trade.Token) oracle.Feed {
	address := token.Address
	if token == ether {
		address = v.weth
	}
	if l, ok := v.listed(address); ok {
		return l.feed
	}
	if address == v.base.Address {
		return v.baseFeed
	}
	known, _ := v.configured(address)
	return feedOf(known)
}

func (v *vault) appraise(ctx context.Context) (appraisal, error) {
	held, unreadable, err := v.holdings(ctx)
	if err != nil {
		return appraisal{}, err
	}
	feeds := lists.Map(held, func(h holding) oracle.Feed { return v.feedFor(h.token) })
	prices, err := v.prices(ctx, append(feeds, v.baseFeed)...)
	if err != nil {
		return appraisal{}, err
	}
	a := appraisal{
		basePrice: prices[len(held)], byToken: map[common.Address]trade.Amount{}, complete: len(unreadable) == 0,
	}
	for i, h := range held {
		_, listed := v.listed(h.token.Address)
		isBase := h.token == v.base || h.token == ether && v.base.Address == v.weth
		if h.amount.IsZero() && !listed && h.token != v.base {
			continue
		}
		p := prices[i]
		usd := h.amount.ValueUp(p.usd)
		a.total, a.byToken[h.token.Address] = a.total.Add(usd), usd
		if isBase {
			a.base = a.base.Add(usd)
		}
		if listed && !h.amount.IsZero() {
			a.listed, a.complete, a.stale = a.listed.Add(usd), a.complete && !p.usd.IsZero(), a.stale || p.trouble != ""
		}
		a.balances = append(a.balances, newBalance(h, p, listed || isBase))
	}
	for _, symbol := range unreadable {
		a.balances = append(a.balances, Balance{Token: symbol, Note: "it does not tell its balance"})
	}
	return a, nil
}

func newBalance(h holding, p price, traded bool) Balance {
	b := Balance{Token: h.token.Symbol, Amount: h.amount.Decimal()}
	if !p.usd.IsZero() {
		b.USD = new(cents(h.amount.ValueUp(p.usd)))
	}
	var notes []string
	if !traded {
		notes = append(notes, "out of the agent's reach")
	}
	if p.trouble != "" {
		notes = append(notes, "its feed "+p.trouble)
	}
	b.Note = strings.Join(notes, "; ")
	return b
}

// lossBps is the k of the bound: the most that one swap can lose.
func (v *vault) lossBps(s *Session) int {
	k := int(s.ToleranceBps)
	for _, l := range v.listings {
		k = max(k, int(s.ToleranceBps)+v.feedErrorBps(l))
	}
	return k
}

// lossBound is k(H + S(1 + t)), rounded up: the key sells what is held, and then
// swaps S dollars a day, losing k each time. An agent's S is twice its daily limit,
// since it buys and sells all that this lets through.
func lossBound(kBps int, held trade.Amount, swappedUSD, seconds int64) trade.Amount {
	span := decimal.NewFromInt(daySeconds + seconds)
	turnover := decimal.NewFromInt(swappedUSD).Mul(span).Shift(int32(trade.USD.Decimals))
	units, rest := turnover.QuoRem(decimal.NewFromInt(daySeconds), 0)
	return held.Add(trade.USD.Units(units.BigInt())).Add(trade.USD.Int(int64(rest.Sign()))).MulBpsUp(kBps)
}

func (v *vault) stolenKeyLoss(s *Session, worth appraisal) *Theft {
	switch {
	case v.plain:
		return &Theft{
			Sentence: "This vault's own checks are not published, so no bound can be given: " +
				"assume that a stolen key with a session could lose all that it holds.",
		}
	case !s.Active:
		return &Theft{
			LossUSD: new("0.00"), FirstDayUSD: new("0.00"),
			Sentence: "Without a session this key, if stolen, could lose nothing of the vault's.",
		}
	case !worth.complete:
		return &Theft{
			Sentence: "A token in the vault has no price now, " +
				"so the most that a stolen key could lose cannot be put in dollars.",
		}
	}
	t := &Theft{KBps: v.lossBps(s), HeldUSD: cents(worth.listed)}
	left := s.ExpiresAt - v.now()
	bound := lossBound(t.KBps, worth.listed, 2*s.DailyUSD, left)
	t.LossUSD = new(cents(bound))
	t.FirstDayUSD = new(cents(lossBound(t.KBps, worth.listed, 2*s.DailyUSD, min(left, daySeconds))))
	t.Sentence = fmt.Sprintf("A stolen agent key could lose at most $%s by bad swaps before the session "+
		"ends, and $%s in its first day.", *t.LossUSD, *t.FirstDayUSD)
	if bound.Cmp(worth.total) > 0 {
		t.Sentence += fmt.Sprintf(" It cannot lose more than the vault holds, which is $%s now.", cents(worth.total))
	}
	t.Sentence += " Price moves, its gas money and a faulty feed are not counted."
	if worth.stale {
		t.Sentence += " This rests on a price that is not fresh."
	}
	return t
}

// Overview describes the vault. Either address may be zero.
func (d *Desk) Overview(ctx context.Context, agent, guard common.Address) (*Overview, error) {
	v, err := d.open(ctx, agent, guard)
	if err != nil {
		return nil, err
	}
	worth, err := v.appraise(ctx)
	if err != nil {
		return nil, err
	}
	o := &Overview{
		Network: d.Network.Name, Vault: v.address, Owner: d.Owner, Plain: v.plain, Base: v.base.Symbol, Time: d.now(),
		Balances: worth.balances, TotalUSD: cents(worth.total),
	}
	session, err := v.session(ctx, agent)
	if err == nil && guard != noAddress {
		o.Guard, err = v.guard(ctx, guard, session, worth)
	}
	if err != nil {
		return nil, err
	}
	if agent == noAddress {
		return o, nil
	}
	gas, err := d.balance(ctx, ether, agent)
	if err != nil {
		return nil, err
	}
	o.Agent, o.GasEther = &agent, new(gas.Decimal())
	if *session != (Session{}) {
		o.Session = session
	}
	o.Theft = v.stolenKeyLoss(session, worth)
	if agent == d.Owner {
		o.Theft = &Theft{
			LossUSD: &o.TotalUSD, FirstDayUSD: &o.TotalUSD,
			Sentence: "This is the owner's key, which the vault does not limit: stolen, it could take everything.",
		}
	}
	return o, nil
}

// Write writes the overview for a person.
func (o *Overview) Write(w io.Writer) {
	fmt.Fprintf(w, "Vault %s on %s, with the base %s\nOwner %s\n\n", o.Vault, o.Network, o.Base, o.Owner)
	var rows [][]string
	for _, b := range o.Balances {
		worth := ""
		if b.USD != nil {
			worth = "$" + *b.USD
		}
		rows = append(rows, []string{b.Token, b.Amount, worth, b.Note})
	}
	plain.WriteTable(w, []string{"Token", " Balance", " Worth", ""},
		append(rows, []string{"Total", "", "$" + o.TotalUSD, ""}))
	o.writeAgent(w)
	if o.Guard != nil {
		o.Guard.write(w)
	}
}

func (o *Overview) writeAgent(w io.Writer) {
	if o.Agent == nil {
		fmt.Fprintln(w, "\nGive the agent's address with --agent to see its session, and what its key could lose.")
		return
	}
	fmt.Fprintf(w, "\nAgent %s, with %s ETH for gas\n", o.Agent, *o.GasEther)
	switch s := o.Session; {
	case s == nil:
		fmt.Fprintln(w, "It has no session; grant one with zqagent vault grant.")
	case !s.Active:
		fmt.Fprintf(w, "Its session, granted until %s, has ended; renew it with zqagent vault grant.\n",
			plain.Stamp(s.ExpiresAt))
	default:
		fmt.Fprintf(w, "Its session ends at %s, in %s.\nIt allows %s.\n$%d of the $%d a day is used.\n",
			plain.Stamp(s.ExpiresAt), plain.Duration(rpc.Seconds(s.ExpiresAt-o.Time)), s.limits(),
			s.UsedUSD, s.DailyUSD)
	}
	fmt.Fprintln(w, o.Theft.Sentence)
}
