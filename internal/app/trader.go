package app

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"strings"

	"go.uber.org/zap"

	"zqagent/agent"
	"zqagent/agent/live"
	"zqagent/agent/paper"
	"zqagent/chain"
	"zqagent/internal/books"
	"zqagent/statemgr"
	"zqagent/trade"
)

// paperStakes is the size of a dry run's wallet, unless dry_run_wallet is set.
const paperStakes = 10

// Trader is an agent with the parts that commands reach into.
type Trader struct {
	*agent.Agent
	Books *statemgr.Manager
	Chain *chain.Venue
	Venue agent.Venue

	// Cycled hears how each cycle ended. Set it before the first.
	Cycled func(error)

	stake trade.Amount
}

// Trader builds the agent that the configuration describes, live or on paper.
// It has taken no lease and stored nothing.
func (a *App) Trader(ctx context.Context) (*Trader, error) {
	if err := a.Config.CheckLive(); err != nil {
		return nil, err
	}
	var key *ecdsa.PrivateKey
	var err error
	if !a.Config.DryRun {
		if key, err = a.Key(); err != nil {
			return nil, err
		}
	}
	node, err := a.Dial(ctx)
	if err != nil {
		return nil, err
	}
	return a.Build(ctx, node, key, false)
}

// Build builds the agent on a node. With await its cycle waits for candles and answers.
func (a *App) Build(ctx context.Context, node *Node, key *ecdsa.PrivateKey, await bool) (*Trader, error) {
	t, err := a.OpenBooks(ctx, node, key)
	if err != nil {
		return nil, err
	}
	if key != nil && AddressOf(key) == t.Chain.Owner() && !a.Config.AllowOwnerKey {
		return nil, a.Config.Invalid("private_key", "this is the vault owner's key, which the vault does not limit; "+
			"make the agent its own with zqagent key new, or set allow_owner_key: true")
	}
	candles, err := a.CandleSource(node, t.Chain)
	if err != nil {
		return nil, err
	}
	provider, err := a.provider(t.Books.Store(), t.Chain, candles)
	if err != nil {
		return nil, err
	}
	settings := a.Settings(t.Chain.Tokens(), t.stake)
	settings.StallAfter = node.Network.StallAfter
	t.Agent = agent.New(settings, agent.Parts{
		Books: t.Books, Venue: t.Venue, Candles: candles, Provider: provider,
		Await: await, Log: a.Log, Redact: a.Redact.String, Stalled: node.Client.Rotate,
		Cycled: func(err error) { t.Cycled(err) },
	})
	return t, nil
}

// OpenBooks builds everything of a Trader but its Agent.
func (a *App) OpenBooks(ctx context.Context, node *Node, key *ecdsa.PrivateKey) (*Trader, error) {
	cfg, t := a.Config, &Trader{Cycled: func(error) {}}
	id := books.Identity{ChainID: node.Network.ChainID}
	var market paperMarket
	var err error
	if cfg.DryRun {
		if market, err = a.paperMarket(ctx, node); err != nil {
			return nil, err
		}
		t.Chain, t.stake, id.Paper = market.Venue, market.stake, cfg.Name
	} else {
		if t.Chain, err = a.OpenVenue(ctx, node, true, key); err != nil {
			return nil, err
		}
		t.stake, id.Vault = t.Chain.Stake(), cfg.Vault
	}
	id.Base = t.Chain.Base()
	store, err := a.openStore(ctx, id)
	if err != nil {
		return nil, err
	}
	t.Books = a.NewBooks(store, id)
	if cfg.DryRun {
		wallet, err := cfg.Wallet(id.Base.Currency, paperStakes)
		if err != nil {
			return nil, err
		}
		t.Venue = paper.New(market, t.Books, wallet)
		return t, nil
	}
	t.Venue = live.New(t.Chain, t.Books, live.Options{
		Account: AddressOf(key), Confirmations: uint64(node.Network.Confirmations),
		MaxFee: node.Network.MaxFee, ExitMaxFee: node.Network.ExitMaxFee, RepriceAfter: cfg.Gas.RepriceAfter,
		Private: cfg.PrivateRPC != "", Log: a.Log, Lagging: node.Client.Rotate,
	})
	return t, nil
}

// Settings returns the configured limits, for these tokens and this stake.
func (a *App) Settings(tokens []trade.Token, stake trade.Amount) agent.Settings {
	cfg, t := a.Config, a.Config.Trading
	return agent.Settings{
		Tokens: tokens, Stake: stake, Timeframe: t.Timeframe, Interval: cfg.Interval, MinConfidence: t.MinConfidence,
		SlippageBps: t.SlippageBps, MaxDriftBps: t.MaxDriftBps, MaxPoolGapBps: t.MaxPoolGapBps, MaxOpenTrades: t.MaxOpenTrades,
		Deadline: t.Deadline, Exits: t.ExitRules(), Learning: cfg.Learning.Enabled, FundingGate: cfg.Learning.FundingGate,
		Protections: agent.Protections(cfg.Protections),
	}
}

// Start checks the stored state and tries for the lease. Another copy holding
// it is no error: this one then stands by. It returns the state as it stands.
func (a *App) Start(ctx context.Context, t *Trader) (*books.State, error) {
	err := t.Books.Hold(ctx)
	state := t.Books.State()
	if errors.Is(err, statemgr.ErrStandby) {
		var stored statemgr.Stored
		if stored, err = t.Books.Store().Load(ctx); stored.State != nil {
			state = stored.State
		}
	}
	if err != nil {
		return nil, err
	}
	for _, token := range t.Tokens {
		if position := state.Positions[token.Symbol]; position != nil && position.Token != token {
			return nil, errors.Join(t.Books.Release(ctx), a.Config.Invalid("chain.tokens",
				"%s has an open position at %s and is now set to %s; set it back until that is closed", token.Symbol, position.Token.Address, token.Address))
		}
	}
	a.announce(t, state)
	return state, nil
}

func (a *App) announce(t *Trader, state *books.State) {
	cfg := a.Config
	if cfg.DryRun {
		a.Log.Info("dry run: real quotes and a paper wallet, and nothing is signed; dry_run: false trades for real", zap.String("state", state.Identity.Key()))
	} else {
		a.Log.Info("trading through the vault", zap.Stringer("vault", cfg.Vault), zap.Uint64("chain", state.Identity.ChainID), zap.String("state", state.Identity.Key()))
	}
	if cfg.Provider() == "rules" {
		a.Log.Info("deciding by the rules provider, a fixed entry rule and no model; llm.model names one")
	}
	if t.Chain.Plain() {
		a.Log.Warn("this vault offers only ZeroQuant's published interface: it keeps no history, so only the journal in Redis prevents a repeated swap")
	}
	if imported := state.Imported; imported != nil && state.Seq == 0 {
		a.Log.Info("imported the reference agent's state as history; the original is kept", zap.String("from", imported.From), zap.Int("trades", len(imported.Trades)))
		if len(imported.Positions) > 0 {
			a.Log.Warn(fmt.Sprintf("the reference agent held %s; their cost is unknown, so they count as the owner's and have no stop-loss",
				strings.Join(imported.Positions, ", ")))
		}
	}
}
