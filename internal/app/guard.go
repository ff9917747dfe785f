package app

import (
	"context"
	"crypto/ecdsa"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/agent"
	"zqagent/chain"
	"zqagent/chain/rpc"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// GuardKey returns the key that the guard section names, or nil.
func (a *App) GuardKey() (*ecdsa.PrivateKey, error) {
	g := a.Config.Guard
	return a.readKey("guard.", g.PrivateKey, g.KeystoreFile, g.KeystorePassword)
}

// GuardAddress returns guard.address or else that of the guard's key, and zero if
// there is neither. A keystore is not opened, so it needs no password.
func (a *App) GuardAddress() (common.Address, error) {
	switch g := a.Config.Guard; {
	case g.Address != common.Address{}:
		return g.Address, nil
	case g.KeystoreFile != "":
		address, err := chain.KeystoreAddress(string(g.KeystoreFile))
		if err != nil {
			return address, a.Config.Invalid("guard.keystore_file", "%v", err)
		}
		return address, nil
	}
	key, err := a.GuardKey()
	return AddressOf(key), err
}

// Guard is a guard's loop, with the parts that its process reaches into.
type Guard struct {
	*agent.Guard
	*tradingPlace
	Books *statemgr.Manager
	// Cycled hears how each cycle ended. Set it before the first.
	Cycled func(error)
}

// BuildGuard builds the exits alone, on books of their own. Nothing of it reaches Redis,
// the model or a source of candles.
func (a *App) BuildGuard(ctx context.Context, node *Node, key *ecdsa.PrivateKey,
	openStore func(books.Identity) statemgr.Store, stopOf agent.StopSource,
) (*Guard, error) {
	m, err := a.openPlace(ctx, node, key)
	if err != nil {
		return nil, err
	}
	id, cfg := a.identity(node, m), a.Config
	t := &Guard{tradingPlace: m, Books: statemgr.NewManager(openStore(id), id, statemgr.Options{}), Cycled: func(error) {}}
	var assemble func(*tradingPlace) (agent.Settings, agent.Parts)
	rebuild := func(ctx context.Context, held []trade.Token) (agent.Settings, agent.Parts, error) {
		m, err := a.openPlace(ctx, withHeld(node, held), key)
		if err != nil {
			return agent.Settings{}, agent.Parts{}, err
		}
		settings, parts := assemble(m)
		return settings, parts, nil
	}
	assemble = func(m *tradingPlace) (agent.Settings, agent.Parts) {
		tokens, traded := m.Chain.Tokens(), len(m.opened(node).Network.Traded)
		settings := agent.Settings{
			Grace: cfg.Guard.Grace, Exits: trade.ExitRules{StopLossPct: cfg.Trading.StopLossPct},
			Tokens: slices.Clip(tokens[:traded]), ExitOnly: tokens[traded:], Stake: m.stake, Timeframe: cfg.Trading.Timeframe, Interval: cfg.Interval,
			SlippageBps: cfg.Trading.SlippageBps, Deadline: cfg.Trading.Deadline, StallAfter: node.Network.StallAfter,
		}
		return settings, agent.Parts{
			Books: t.Books, Venue: m.venue(t.Books), Log: a.Log, Redact: a.Redact.String,
			Stalled: node.Client.Rotate, RateLimit: new(rpc.Queued), Cycled: func(err error) { t.Cycled(err) }, Rebuild: rebuild, DegradedStart: m.DegradedStart,
		}
	}
	settings, parts := assemble(m)
	t.Guard = agent.NewGuard(settings, parts, stopOf)
	return t, nil
}
