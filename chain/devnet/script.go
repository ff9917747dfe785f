package devnet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"zqagent/contracts/dev/world"
	"zqagent/market"
)

// script deals out each token's candles in turn.
type script struct {
	next map[string]func() market.Candle
	left int // candles still to deal; negative when they never end
}

func newScript(opts Options) (*script, error) {
	s := &script{next: make(map[string]func() market.Candle), left: -1}
	for _, symbol := range []string{world.USDC, world.WETH, world.WBTC} {
		s.next[symbol] = world.Walk(symbol, opts.Timeframe, uint64(opts.Seed))
	}
	for _, symbol := range slices.Sorted(maps.Keys(opts.Candles)) {
		rows := opts.Candles[symbol]
		if err := checkRows(symbol, rows, opts.history()); err != nil {
			return nil, err
		}
		if s.left < 0 || len(rows) < s.left {
			s.left = len(rows)
		}
		s.next[symbol] = func() market.Candle {
			row := rows[0]
			rows = rows[1:]
			return row
		}
	}
	return s, nil
}

func checkRows(symbol string, rows []market.Candle, history int) error {
	if symbol != world.WETH && symbol != world.WBTC {
		return fmt.Errorf("the devnet takes candles for WETH and WBTC, not for %q; "+
			"give them under one of those names", symbol)
	}
	if len(rows) <= history {
		return fmt.Errorf("%s has %d candles, and the first %d are only history; give more", symbol, len(rows), history)
	}
	for i, row := range rows {
		if err := cmp.Or(row.Check(), world.CheckPrice(row.Low), world.CheckPrice(row.High)); err != nil {
			return fmt.Errorf("%s candle %d: %w", symbol, i+1, err)
		}
	}
	return nil
}

// deal returns the next candle of every token. Some must be left.
func (s *script) deal() map[string]market.Candle {
	candles := make(map[string]market.Candle, len(s.next))
	for symbol, next := range s.next {
		candles[symbol] = next()
	}
	if s.left > 0 {
		s.left--
	}
	return candles
}
