package app

import (
	"cmp"
	"fmt"
	"strings"

	"zqagent/agent"
	"zqagent/chain"
	"zqagent/market"
	"zqagent/market/candlefile"
	"zqagent/market/exchange"
)

// CandleSource opens the configured source, or joins an agent that already has.
func (a *App) CandleSource(node *Node, markets *chain.Venue) (agent.CandleSource, error) {
	m := a.Config.Market
	key := []any{"candles", a.Config.NodeURLs(), markets.Base(), markets.Tokens(), a.Config.Trading.Timeframe, m.Source, m.URL.Reveal(), m.Network, m.Pairs}
	return pooled(a.pool, key, func() (agent.CandleSource, error) { return a.openCandles(node, markets) })
}

func (a *App) openCandles(node *Node, markets *chain.Venue) (agent.CandleSource, error) {
	cfg := a.Config
	if cfg.Market.Source == "oracle" {
		return markets.Candles(cfg.Trading.Timeframe, a.Progress("rebuilding candles of %s from oracle rounds")), nil
	}
	pairs := map[string]string{}
	for _, pair := range cfg.Market.Pairs {
		pairs[pair.Symbol] = pair.Pair
	}
	source, err := exchange.New(exchange.Config{
		Name: cfg.Market.Source, Timeframe: cfg.Trading.Timeframe, Base: markets.Base(), URL: cfg.Market.URL.Reveal(),
		Pairs: pairs, Network: cmp.Or(cfg.Market.Network, node.Network.Name),
	})
	for _, token := range markets.Tokens() {
		if err == nil {
			err = source.Check(token)
		}
	}
	if err != nil {
		return nil, cfg.Invalid("market.source", "%v", err)
	}
	return source, nil
}

// Series is the candles of one --candles flag.
type Series struct {
	Symbol, Path string
	Candles      []market.Candle
}

// ReadCandles reads each SYMBOL=FILE, at the configured timeframe. Finer candles
// are joined. Coarser ones set the timeframe, unless the user gave one.
func (a *App) ReadCandles(flags []string, options candlefile.Options) ([]Series, error) {
	files := make([]*candlefile.File, len(flags))
	series := make([]Series, len(flags))
	timeframe, seen := &a.Config.Trading.Timeframe, map[string]bool{}
	for i, flag := range flags {
		symbol, path, _ := strings.Cut(flag, "=")
		symbol = strings.ToUpper(symbol)
		if symbol == "" || path == "" || seen[symbol] {
			return nil, BadInput(fmt.Errorf("--candles %s: write SYMBOL=FILE, once for each token, as in --candles WETH=eth.csv", flag))
		}
		var err error
		if files[i], err = candlefile.Read(path, options); err != nil {
			return nil, BadInput(err)
		}
		for _, assumed := range files[i].Assumed {
			a.Log.Info(path + ": " + assumed)
		}
		if files[i].Timeframe > *timeframe && !a.Explicit("trading.timeframe") {
			*timeframe = files[i].Timeframe
		}
		series[i], seen[symbol] = Series{Symbol: symbol, Path: path}, true
	}
	for i, file := range files {
		candles, err := candlefile.Resample(file.Candles, file.Timeframe, *timeframe)
		if err == nil && len(candles) <= market.WarmupCandles {
			err = fmt.Errorf("it has %d candles of %s, and decisions start after %d; give a longer file, or a shorter trading.timeframe",
				len(candles), candlefile.Length(*timeframe), market.WarmupCandles)
		}
		if err != nil {
			return nil, BadInput(fmt.Errorf("%s: %w", series[i].Path, err))
		}
		series[i].Candles = candles
	}
	return series, nil
}
