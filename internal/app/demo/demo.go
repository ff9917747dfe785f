// Package demo runs the agent on an embedded chain, and serves that chain as a devnet.
package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"zqagent/backtest/stats"
	"zqagent/chain/devnet"
	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/lists"
	"zqagent/market"
	"zqagent/trade"
)

const (
	// demoBlocksMax bounds the blocks that the demo mines for one candle's swaps.
	demoBlocksMax = 50
	// demoStepsInMemory is the longest demo whose chain, at about 14 kB a step, is kept in memory.
	demoStepsInMemory = 5000
	// demoRetriesMax is how many cycles in a row the demo may lose.
	demoRetriesMax = 5
	// demoBlockLag covers the seconds by which a fill trails its candle's close.
	// Without it a time limit of whole candles would fall due one candle late.
	demoBlockLag = 30 * time.Second
)

// Demo is the whole product in one process: a chain, a vault and the agent.
type Demo struct {
	*app.Trader
	chain *devnet.Devnet
	Steps int
	// Series is the vault's course, with a point for each candle.
	Series *stats.Series
	// exposure is the share of equity that was in tokens after the last candle.
	exposure float64
}

// New starts a devnet and builds an agent on it. Of the configuration it keeps
// the strategy, the model and Redis, and nothing that points at a real chain.
func New(ctx context.Context, a *app.App, series []app.Series, steps int, seed int64, useModel bool) (*Demo, error) {
	cfg := a.Config
	switch {
	case !useModel:
		cfg.LLM.Provider = "rules"
	case cfg.LLM.Model == "":
		return nil, cfg.Invalid("llm.model", "--llm needs a model; set it, with llm.base_url and llm.api_key")
	default:
		cfg.LLM.Provider = "openai"
	}
	d, err := StartDevnet(a, series, devnet.Options{Seed: seed, Steps: steps, OnDisk: steps > demoStepsInMemory})
	if err != nil {
		return nil, err
	}
	info, confirmations := d.Info(), 1
	cfg.NetworkName, cfg.DryRun, cfg.PrivateRPC, cfg.Market = "devnet", false, "", configs.Default().Market
	cfg.Vault, cfg.Permissions, cfg.SwapIntent = info.Vault, info.PermissionManager, info.SwapIntent
	cfg.Gas, cfg.Snapshots.Dir = configs.Default().Gas, ""
	cfg.Chain = configs.Chain{V2Router: info.Router, Confirmations: &confirmations}
	for _, t := range info.Tokens {
		cfg.Chain.Tokens = append(cfg.Chain.Tokens, configs.ChainToken{
			Symbol: t.Symbol, Address: t.Address, Feed: t.Feed, FeedMaxAge: t.MaxAge,
		})
	}
	node, err := a.Resolve(ctx, rpc.NewClient(d.RPC()))
	if err != nil {
		return nil, err
	}
	trader, err := a.Build(ctx, node, info.AgentKey, true)
	if err != nil {
		return nil, err
	}
	if trader.Exits.MaxHold > demoBlockLag {
		trader.Exits.MaxHold -= demoBlockLag
	}
	head, err := trader.Chain.Observe(ctx)
	if err != nil {
		return nil, err
	}
	return &Demo{Trader: trader, chain: d, Series: stats.NewSeries(head.Base.Float(), len(trader.Tokens), steps+1)}, nil
}

// Play runs the agent through at most the given number of candles, and closes it.
func (d *Demo) Play(ctx context.Context, steps int) (err error) {
	// An interrupted demo still finishes its candle, so that its books are whole.
	work, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		err = errors.Join(err, d.Close(work))
		stop()
	}()
	go d.KeepLease(work)

	for more := true; more; {
		if err := d.settle(work); err != nil {
			return err
		}
		d.recordValue()
		if d.Steps == steps || ctx.Err() != nil {
			break
		}
		if more, err = d.chain.Step(); err != nil {
			return err
		}
		if more {
			d.Steps++
		}
	}
	return nil
}

// recordValue values the vault at a candle's close, after fees and gas.
func (d *Demo) recordValue() {
	state := d.Books.State()
	profit, equity := state.ProfitAt(state.MarketPrice)
	prices := lists.Map(d.Tokens, func(t trade.Token) float64 { return state.Status.Token(t.Symbol).Price })
	d.Series.Add(market.CandleOpen(state.Status.Time, int64(d.Timeframe/time.Second)),
		d.Series.Wallet+profit, d.exposure, prices)
	if equity > 0 {
		d.exposure = 1 - state.Holding(state.Identity.Base.Currency).Float()/equity
	}
}

// settle cycles, and mines, until the agent has nothing under way.
func (d *Demo) settle(ctx context.Context) error {
	for blocks, lost := 0, 0; blocks < demoBlocksMax; {
		if err := d.Cycle(ctx); err != nil {
			lost++
			if lost > demoRetriesMax {
				return err
			}
			time.Sleep(time.Second)
			continue
		}
		if d.Settled() {
			return nil
		}
		if err := d.chain.Mine(); err != nil {
			return err
		}
		blocks++
	}
	return fmt.Errorf("the agent did not settle within %d blocks", demoBlocksMax)
}
