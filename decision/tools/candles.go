package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/trade"
)

const (
	candlesUsual = 24
	candlesMax   = 60
)

type candlesArgs struct {
	Token     string `json:"token"`
	Timeframe string `json:"timeframe,omitempty"`
	Limit     int    `json:"limit,omitempty"`
}

func hasCandles(e *Env) bool { return e.Candles != nil || e.Markets != nil || len(e.Charts) > 0 }

func candles(ctx context.Context, env *Env, args candlesArgs) (string, error) {
	symbol, unknown := env.knownSymbol(args.Token)
	n, err := limit(args.Limit, candlesUsual, candlesMax)
	if err := cmp.Or(unknown, err); err != nil {
		return "", err
	}
	length := cmp.Or(env.Timeframe, time.Hour)
	if args.Timeframe != "" {
		if length, err = market.ParseTimeframe(args.Timeframe); err != nil {
			return "", fmt.Errorf("%s %w", plain.Quote(args.Timeframe, 20), err)
		}
	}
	found, err := env.findCandles(ctx, symbol, length, n)
	name, period := env.Mask.Name(symbol), market.FormatTimeframe(length)
	if len(found) == 0 {
		return "", cmp.Or(err, fmt.Errorf("no finished %s candles of %s are known; try %s, or a multiple of it",
			period, name, market.FormatTimeframe(env.Timeframe)))
	}
	heading := fmt.Sprintf("%s in %s, %s candles, oldest first; the newest closed %s", name,
		env.Mask.Base(env.Identity.Base.Symbol), period,
		env.Mask.When(found[len(found)-1].Time+int64(length/time.Second)))
	if len(found) < n {
		heading += fmt.Sprintf("; only %d are known", len(found))
	}
	return heading + "\n" + ChartTable(ChartRows(found, length, env.Mask.PriceScale(symbol))), nil
}

// knownSymbol finds the token that a model names, traded or not.
func (e *Env) knownSymbol(name string) (string, error) {
	symbols := slices.Concat(lists.Map(e.Tokens, func(t trade.Token) string { return t.Symbol }),
		lists.Map(e.Charts, func(c Chart) string { return c.Symbol }))
	if e.Markets != nil {
		symbols = append(symbols, e.Markets.Symbols()...)
	}
	if symbol, known := lists.Find(symbols, func(symbol string) bool { return e.calls(symbol, name) }); known {
		return symbol, nil
	}
	names := slices.Compact(slices.Sorted(slices.Values(lists.Map(symbols, e.Mask.Name))))
	return "", fmt.Errorf("%s is not known; the tokens are %s", plain.Quote(name, 40), strings.Join(names, ", "))
}

// findCandles takes what the agent remembers, and asks a source only for what that lacks.
// Beside a source's error it returns those that it has.
func (e *Env) findCandles(
	ctx context.Context, symbol string, length time.Duration, n int,
) (found []market.Candle, err error) {
	if c, kept := lists.Find(e.Charts, func(c Chart) bool { return c.Symbol == symbol }); kept {
		found = c.Candles(length, n)
	}
	if len(found) == n {
		return found, nil
	}
	period, until := int64(length/time.Second), cmp.Or(e.Time, e.Now().Unix())
	after := max(0, market.CandleOpen(until, period)-int64(n+1)*period)
	var fetched []market.Candle
	switch i := slices.IndexFunc(e.Tokens, func(t trade.Token) bool { return t.Symbol == symbol }); {
	case i >= 0 && e.Candles != nil && length == cmp.Or(e.Timeframe, time.Hour):
		fetched, err = e.Candles.Candles(ctx, e.Tokens[i], after, until)
	case e.Markets != nil:
		// It has less time than the tool, which can then still give what is remembered.
		shorter, cancel := context.WithTimeout(ctx, timeout*3/4)
		defer cancel()
		fetched, err = e.Markets.Candles(shorter, symbol, length, after, until)
	}
	fetched = slices.DeleteFunc(slices.Clone(fetched), func(c market.Candle) bool {
		return c.Check() != nil || c.Time+period > until
	})
	if len(fetched) > len(found) {
		found = lists.Last(fetched, n)
	}
	return found, err
}
