package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/decision/memory"
	"zqagent/internal/books"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/internal/timeframe"
	"zqagent/market"
	"zqagent/trade"
)

const (
	thesisBytesMax = 400
	// The limits are what fits in a tool's output.
	candlesMax    = 48
	operationsMax = 20
	// tradesSearched is how many of the newest fills a search reads.
	tradesSearched = 500
	matchesShown   = 5
)

func getTime(_ context.Context, env *Env, _ struct{}) (string, error) {
	text := env.Now().UTC().Format("Monday 2006-01-02 15:04:05 UTC")
	if env.Time != 0 {
		text += "; the last block seen is of " + date(env.Time)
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
	in, err := currency.Parse(string(args.Amount))
	if err != nil {
		return "", err
	}
	if in.Sign() <= 0 || in.Units().BitLen() > 128 {
		return "", errors.New("amount must be above 0, and one that a pool could hold")
	}
	out, err := env.Quotes.Quote(ctx, token, action, in)
	return fmt.Sprintf("%s would get %s, after the pool's fee and before gas", in, out), err
}

type candlesArgs struct {
	Token string `json:"token"`
	Limit int    `json:"limit,omitempty"`
}

func candles(ctx context.Context, env *Env, args candlesArgs) (string, error) {
	token, unknown := env.token(args.Token)
	n, err := limit(args.Limit, 12, candlesMax)
	if err := cmp.Or(unknown, err); err != nil {
		return "", err
	}
	until, after := cmp.Or(env.Time, env.Now().Unix()), int64(0)
	if period := int64(env.Timeframe / time.Second); period > 0 {
		after = max(0, timeframe.Open(until, period)-int64(n+1)*period)
	}
	found, err := env.Candles.Candles(ctx, token, after, until)
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("%s in %s: opened, open, high, low, close", token.Symbol, env.Identity.Base.Symbol)}
	for _, c := range lists.Last(found, n) {
		lines = append(lines, fmt.Sprintf("%s %.7g %.7g %.7g %.7g", date(c.Time), c.Open, c.High, c.Low, c.Close))
	}
	return strings.Join(lines, "\n"), nil
}

func positions(_ context.Context, env *Env, _ struct{}) (string, error) { return env.Standing(), nil }

// Standing tells the open positions, the last trade and decisions, the balances
// and the profit.
func (e *Env) Standing() string {
	var lines, balances []string
	for _, p := range e.Positions {
		line := fmt.Sprintf("Open: %s, bought %s for %s in %s", p.Quantity, date(p.OpenedAt), p.Cost, market.Setup(p.Setup))
		if price := e.Prices[p.Token.Symbol]; price > 0 {
			line += fmt.Sprintf("; %+.6g %s at a price of %.7g", p.Unrealized(price), e.Identity.Base.Symbol, price)
		}
		lines = append(lines, line+because(p.Thesis))
	}
	if len(lines) == 0 {
		lines = append(lines, "No position is open.")
	}
	if n := len(e.Memory.Episodes); n > 0 {
		t := &e.Memory.Episodes[n-1]
		lines = append(lines, fmt.Sprintf("Last closed: %s, bought %s, sold %s by %s, %+.2f%%%s",
			t.Symbol, date(t.OpenedAt), date(t.ClosedAt), t.Reason, 100*t.Return, because(t.Thesis)))
	}
	for _, d := range e.Decisions {
		line := fmt.Sprintf("Last decision on %s: %s at %s%s", d.Symbol, d.Action, date(d.Time), because(d.Thesis))
		if why := cmp.Or(d.Error, d.Detail); why != "" {
			line += "; not acted on: " + plain.Quote(why, thesisBytesMax)
		}
		lines = append(lines, line)
	}
	for _, symbol := range slices.Sorted(maps.Keys(e.Holdings)) {
		balances = append(balances, e.Holdings[symbol].String())
	}
	p := &e.Performance
	return strings.Join(append(lines, "Balances: "+cmp.Or(strings.Join(balances, ", "), "none"),
		fmt.Sprintf("Closed trades: %d, win rate %.1f%%, profit after fees and gas %s (%s)", p.Trades, p.WinRate(), p.Profit, p.ProfitUSD)), "\n")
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
		line := describeOperation(all[i])
		if hash := all[i].TxHash; hash != (common.Hash{}) {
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
	v, text := &e.Memory.Vault, "A dry run, with a paper wallet"
	if e.Identity.Paper == "" {
		text = "Vault " + e.Identity.Vault.Hex()
	}
	if v.Owner != (common.Address{}) {
		text += ", owned by " + v.Owner.Hex()
	}
	if e.Created != nil {
		if at := e.Created(ctx); at != 0 {
			text += ", created " + date(at)
		}
	}
	if v.Since != 0 {
		text += ", on the agent's books since " + date(v.Since)
	}
	return text
}

func describeOperation(o books.Operation) string {
	switch {
	case o.Kind == books.KindFill:
		return fmt.Sprintf("%s %s %s for %s", date(o.Time), o.Action, o.Quantity, o.Value)
	case o.Kind == books.KindBurn:
		return date(o.Time) + " a transaction that made no swap"
	case o.Quantity.Sign() < 0:
		return fmt.Sprintf("%s withdrawal of %s", date(o.Time), o.Quantity.Neg())
	}
	return fmt.Sprintf("%s deposit of %s", date(o.Time), o.Quantity)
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
	var lines []string
	section := func(title string, found []memory.Item) {
		if len(found) > 0 {
			lines = append(lines, title)
		}
		for _, item := range found {
			lines = append(lines, "- "+item.Line())
		}
	}
	section("Notes:", memory.Match(notes, args.Query, matchesShown))
	section("Memories:", env.Recall.Search(ctx, env.Memory.Items(memory.Voice{Now: env.Time}), args.Query, matchesShown))
	section("Trades:", memory.Match(fills, args.Query, matchesShown))
	section("Conversation:", memory.Match(env.Conversation, args.Query, matchesShown))
	return cmp.Or(strings.Join(lines, "\n"), "Nothing matches."), nil
}

func (e *Env) fills(ctx context.Context) ([]memory.Item, error) {
	if e.Trades == nil {
		return nil, nil
	}
	entries, err := e.Trades.Trades(ctx, tradesSearched)
	items := make([]memory.Item, len(entries))
	for i := range entries {
		entry, words := &entries[i], " trade bought "
		line := fmt.Sprintf("%s in %s", describeOperation(operation(entry)), market.Setup(entry.Setup))
		if entry.Action == trade.Sell {
			line, words = describeOperation(operation(entry))+" by "+entry.Reason.String(), " trade sold "
		}
		if entry.Closed != nil {
			line += ", profit " + entry.Closed.Profit.String()
		}
		items[i] = memory.Item{Text: line + words + entry.ID.Hex() + " " + entry.TxHash.Hex(), Line: func() string { return line }}
	}
	return items, err
}
