package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	thesisBytesMax = 400
	// operationsMax is what fits in a tool's output.
	operationsMax = 20
	// tradesSearched is how many of the newest fills a search reads.
	tradesSearched = 500
	matchesShown   = 5
)

func getTime(_ context.Context, env *Env, _ struct{}) (string, error) {
	if env.Mask != nil {
		return env.Now().UTC().Format("Monday 15:04") + " in Greenwich; the date is hidden", nil
	}
	text := env.Now().UTC().Format("Monday 2006-01-02 15:04:05 UTC")
	if env.Time != 0 {
		text += "; the last block seen is of " + plain.Stamp(env.Time)
	}
	return text, nil
}

type quoteArgs struct {
	Token  string `json:"token"`
	Action string `json:"action"`
	Amount number `json:"amount"`
}

func quote(ctx context.Context, env *Env, args quoteArgs) (string, error) {
	token, err := env.token(args.Token)
	if err != nil {
		return "", err
	}
	action, currency := trade.Action(strings.ToUpper(args.Action)), token.Currency
	if action == trade.Buy {
		currency = env.Identity.Base.Currency
	} else if action != trade.Sell {
		return "", errors.New("action must be BUY or SELL")
	}
	in, err := env.readAmount(currency, string(args.Amount))
	if err != nil {
		return "", err
	}
	if in.Sign() <= 0 || in.Units().BitLen() > 128 {
		return "", errors.New("amount must be above 0, and one that a pool could hold")
	}
	out, err := env.Quotes.Quote(ctx, token, action, in)
	return fmt.Sprintf("%s would get %s, after the pool's fee and before gas", env.amount(in), env.amount(out)), err
}

// readAmount is the inverse of amount. Under a mask even its errors name no currency.
func (e *Env) readAmount(currency trade.Currency, text string) (trade.Amount, error) {
	if e.Mask == nil {
		return currency.Parse(text)
	}
	_, scale := e.maskOf(currency)
	shown, err := strconv.ParseFloat(text, 64)
	if err != nil || plain.Defined(shown/scale) == nil {
		return trade.Amount{}, errors.New("amount must be a number, of a token that has a price")
	}
	return currency.Approximate(shown / scale), nil
}

func positions(_ context.Context, env *Env, _ struct{}) (string, error) { return env.Standing(), nil }

// Standing tells the open positions, the last trade and decisions, the balances
// and the profit.
func (e *Env) Standing() string {
	var lines, balances []string
	for _, p := range byName(e, e.Positions, func(p trade.Position) string { return p.Token.Symbol }) {
		line := fmt.Sprintf("Open: %s, bought %s for %s in %s", e.amount(p.Quantity),
			e.Mask.When(p.OpenedAt), e.amount(p.Cost), market.Setup(p.Setup))
		if price := e.Prices[p.Token.Symbol]; price > 0 {
			line += fmt.Sprintf("; %+.6g %s unrealized at a price of %.7g",
				p.Unrealized(price)*e.Mask.MoneyScale(), e.Mask.Base(e.Identity.Base.Symbol),
				price*e.Mask.PriceScale(p.Token.Symbol))
		}
		if p.Sales > 0 {
			line += "; the part already sold realized a profit of " + e.amount(p.Realized())
		}
		lines = append(lines, line+because(p.Thesis))
	}
	if len(lines) == 0 {
		lines = append(lines, "No position is open.")
	}
	for _, t := range lists.Last(e.Performance.Recent, 1) {
		// A trade that a person had a hand in teaches nothing, so it has no episode.
		episode, _ := lists.Find(e.Memory.Episodes, func(episode books.Episode) bool { return episode.ID == t.ID })
		lines = append(lines, fmt.Sprintf("Last closed: %s, bought %s, closed %s (%s), %+.2f%%%s",
			e.Mask.Name(t.Symbol), e.Mask.When(t.OpenedAt), e.Mask.When(t.ClosedAt),
			t.Reason.Told(), 100*t.Return(), because(episode.Thesis)))
	}
	for _, d := range byName(e, e.Decisions, func(d books.Decision) string { return d.Symbol }) {
		lines = append(lines, e.describeDecision(&d))
	}
	for _, symbol := range slices.SortedFunc(maps.Keys(e.Holdings), e.Mask.Compare) {
		balances = append(balances, e.amount(e.Holdings[symbol]))
	}
	p := &e.Performance
	record := fmt.Sprintf("Closed trades: %d, win rate %.1f%%, profit after fees and gas %s", p.Trades,
		p.WinRate(), e.amount(p.Profit))
	if e.Mask == nil {
		record += " (" + p.ProfitUSD.String() + ")"
	}
	return strings.Join(append(lines, "Balances: "+cmp.Or(strings.Join(balances, ", "), "none"), record), "\n")
}

func byName[T any](e *Env, items []T, symbol func(T) string) []T {
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return e.Mask.Compare(symbol(a), symbol(b)) })
}

func (e *Env) describeDecision(d *books.Decision) string {
	thesis, why := d.Thesis, cmp.Or(d.Error, d.Detail)
	if e.Mask != nil { // a strategy's reason and a gate's detail state true names, prices and dates
		thesis, why = trade.Thesis{}, d.Gate
	}
	if d.ByHand() {
		return fmt.Sprintf("Last decision on %s: %s at %s, ordered by hand", e.Mask.Name(d.Symbol),
			d.Action, e.Mask.When(d.Time))
	}
	line := fmt.Sprintf("Last decision on %s: %s at %s%s", e.Mask.Name(d.Symbol), d.Action,
		e.Mask.When(d.Time), because(thesis))
	if why != "" {
		line += "; not acted on: " + plain.Quote(why, thesisBytesMax)
	}
	return line
}

func because(t trade.Thesis) string {
	if t.Reasoning == "" {
		return ""
	}
	return fmt.Sprintf("; confidence %d, because %s", t.Confidence, plain.Quote(t.Reasoning, thesisBytesMax))
}

type operationsArgs struct {
	Limit int `json:"limit,omitempty"`
}

func vaultOperations(ctx context.Context, env *Env, args operationsArgs) (string, error) {
	n, err := limit(args.Limit, 10, operationsMax)
	if err != nil {
		return "", err
	}
	lines := []string{env.origin(ctx)}
	all := slices.Concat(env.Memory.Vault.Operations, env.Unconfirmed)
	for i := len(all) - 1; i >= max(0, len(all)-n); i-- {
		line := env.describeOperation(all[i])
		if hash := all[i].TxHash; hash != (common.Hash{}) && env.Mask == nil {
			line += ", transaction " + hash.Hex()
		}
		if i >= len(env.Memory.Vault.Operations) {
			line += " (not yet confirmed)"
		}
		lines = append(lines, line)
	}
	if len(all) == 0 {
		lines = append(lines, "No operations yet.")
	}
	return strings.Join(lines, "\n"), nil
}

func (e *Env) origin(ctx context.Context) string {
	if e.Mask != nil {
		return "A paper wallet"
	}
	v, text := &e.Memory.Vault, "A dry run, with a paper wallet"
	if e.Identity.Paper == "" {
		text = "Vault " + e.Identity.Vault.Hex()
	}
	if v.Owner != (common.Address{}) {
		text += ", owned by " + v.Owner.Hex()
	}
	if e.Created != nil {
		if at := e.Created(ctx); at != 0 {
			text += ", created " + plain.Stamp(at)
		}
	}
	if v.Since != 0 {
		text += ", on the agent's books since " + plain.Stamp(v.Since)
	}
	return text
}

func (e *Env) describeOperation(o books.Operation) string {
	switch when := e.Mask.When(o.Time); {
	case o.Kind == books.KindFill && o.ByHand:
		return fmt.Sprintf("%s %s %s for %s, by hand", when, o.Action, e.amount(o.Quantity), e.amount(o.Value))
	case o.Kind == books.KindFill:
		return fmt.Sprintf("%s %s %s for %s", when, o.Action, e.amount(o.Quantity), e.amount(o.Value))
	case o.Action.MovesSavings():
		return when + " a transaction with the lender"
	case o.Kind == books.KindBurn:
		return when + " a transaction that made no swap"
	case o.Quantity.Sign() < 0:
		return fmt.Sprintf("%s withdrawal of %s", when, e.amount(o.Quantity.Neg()))
	default:
		return fmt.Sprintf("%s deposit of %s", when, e.amount(o.Quantity))
	}
}

type searchArgs struct {
	Query string `json:"query"`
}

func search(ctx context.Context, env *Env, args searchArgs) (string, error) {
	if strings.TrimSpace(args.Query) == "" {
		return "", errors.New("query is empty")
	}
	fills, err := env.fills(ctx)
	if err != nil {
		return "", err
	}
	notes, err := env.notes(ctx)
	if err != nil {
		return "", err
	}
	voice := Voice{Now: env.Time}
	if env.Mask != nil {
		voice.Alias, notes = env.Mask.Name, nil
	}
	var lines []string
	section := func(title string, found []MemoryItem) {
		if len(found) > 0 {
			lines = append(lines, title)
		}
		for _, item := range found {
			lines = append(lines, "- "+item.Line())
		}
	}
	section("Notes:", MemoryMatch(notes, args.Query, matchesShown))
	section("Memories:", env.Recall.Search(ctx, env.Memory.Items(voice), args.Query, matchesShown))
	section("Trades:", MemoryMatch(fills, args.Query, matchesShown))
	section("Conversation:", MemoryMatch(env.Conversation, args.Query, matchesShown))
	return cmp.Or(strings.Join(lines, "\n"), "Nothing matches."), nil
}

func (e *Env) fills(ctx context.Context) ([]MemoryItem, error) {
	if e.Trades == nil {
		return nil, nil
	}
	entries, err := e.Trades.Trades(ctx, tradesSearched)
	items := make([]MemoryItem, len(entries))
	for i := range entries {
		entry, words := &entries[i], " trade bought "
		line := fmt.Sprintf("%s in %s", e.describeOperation(entry.Operation()), market.Setup(entry.Setup))
		if entry.Action == trade.Sell {
			line, words = e.describeOperation(entry.Operation()), " trade sold "
			if !entry.Operation().ByHand { // which the line says itself
				line += " by " + entry.Reason.String()
			}
		}
		if entry.Closed != nil {
			line += ", profit " + e.amount(entry.Closed.Profit)
		}
		items[i] = MemoryItem{
			Text: line + words + entry.ID.Hex() + " " + entry.TxHash.Hex(), Line: func() string { return line },
		}
	}
	return items, err
}
