package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"zqagent/decision/mask"
	"zqagent/internal/plain"
	"zqagent/internal/redact"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Quoter says what a pool would give for an amount.
type Quoter interface {
	Quote(ctx context.Context, token trade.Token, action trade.Action, amountIn trade.Amount) (trade.Amount, error)
}

// Markets gives the candles of any token that the network knows, of any length.
type Markets interface {
	Symbols() []string
	Candles(ctx context.Context, symbol string, length time.Duration, after, until int64) ([]market.Candle, error)
}

// TradeRecord gives the newest confirmed fills, oldest first.
type TradeRecord interface {
	Trades(ctx context.Context, limit int) ([]books.Entry, error)
}

// Sources is what tools may read beyond the state. Each is optional, and must be
// safe for concurrent use; a tool that lacks its source is not offered.
type Sources struct {
	Tokens    []trade.Token
	Quotes    Quoter
	Candles   market.CandleSource
	Timeframe time.Duration
	Markets   Markets
	Trades    TradeRecord
	// Created returns when the vault was made, or 0 if that is not known.
	Created func(context.Context) int64
	// NotesDir is the one folder that may be read.
	NotesDir string
	Secrets  *redact.Redactor
	// Now is the wall clock.
	Now func() time.Time
}

// Env is what one task's tools see: the sources, and a copy of the state.
type Env struct {
	Sources
	// Time is the block time at which the task began.
	Time        int64
	Identity    books.Identity
	Positions   []trade.Position // by symbol
	Holdings    map[string]trade.Amount
	Prices      map[string]float64
	Performance books.Performance
	// Decisions are the last of each token.
	Decisions []books.Decision
	// Unconfirmed are the newest operations, which memory does not have yet.
	Unconfirmed []books.Operation
	Memory      Memories
	Recall      *Recall
	// Conversation is what ask remembers. A decision has none, so that nothing
	// said there can steer a trade.
	Conversation []MemoryItem
	// Charts are the candles that the agent remembers, and Mask is set in a blind decision.
	Charts []Chart
	Mask   *mask.Mask
}

// NewEnv copies what tools need of a state.
func NewEnv(sources Sources, s *books.State, blockTime int64) *Env {
	env := &Env{
		Sources: sources, Time: blockTime, Identity: s.Identity, Holdings: maps.Clone(s.Holdings),
		Prices: map[string]float64{}, Performance: s.Performance, Memory: CopyMemories(s),
	}
	env.Performance.Recent = slices.Clone(s.Performance.Recent)
	for _, symbol := range slices.Sorted(maps.Keys(s.Positions)) {
		env.Positions = append(env.Positions, *s.Positions[symbol])
	}
	for _, symbol := range slices.Sorted(maps.Keys(s.Cursors)) {
		if last := s.Cursors[symbol].Last; last.Symbol != "" {
			env.Decisions = append(env.Decisions, last)
		}
	}
	for _, token := range s.Status.Tokens {
		env.Prices[token.Symbol] = token.Price
	}
	for _, e := range s.Ledger.Provisional() {
		env.Unconfirmed = append(env.Unconfirmed, e.Operation())
	}
	if env.Now == nil {
		env.Now = time.Now
	}
	return env
}

// calls reports whether a name from the model is a token's. Under a mask only the alias counts.
func (e *Env) calls(symbol, name string) bool {
	return strings.EqualFold(e.Mask.Name(symbol), strings.TrimSpace(name))
}

func (e *Env) token(name string) (trade.Token, error) {
	var names []string
	for _, token := range e.Tokens {
		if e.calls(token.Symbol, name) {
			return token, nil
		}
		names = append(names, e.Mask.Name(token.Symbol))
	}
	return trade.Token{}, fmt.Errorf("%s is not traded; the tokens are %s", plain.Quote(name, 40),
		strings.Join(names, ", "))
}

// amount writes an amount of the base or of a token: exactly, or as the mask has it.
func (e *Env) amount(a trade.Amount) string {
	if e.Mask == nil {
		return a.String()
	}
	name, scale := e.maskOf(a.Currency())
	return plain.Number(a.Float()*scale) + " " + name
}

// maskOf returns what the base or a token is called, and what its amounts are multiplied by.
func (e *Env) maskOf(c trade.Currency) (name string, scale float64) {
	if base := e.Identity.Base.Symbol; c.Symbol == base || c.Symbol == "" {
		return e.Mask.Base(base), e.Mask.MoneyScale()
	}
	return e.Mask.Name(c.Symbol), e.Mask.QuantityScale(c.Symbol)
}
