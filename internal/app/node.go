package app

import (
	"context"
	"crypto/ecdsa"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"zqagent/chain"
	"zqagent/chain/keys"
	"zqagent/configs"
)

// Node is a connection to the configured chain.
type Node struct {
	Client  *chain.Client
	Network configs.Network
}

// Dial connects to rpc_url and resolves the network that it serves.
func (a *App) Dial(ctx context.Context) (*Node, error) {
	if err := a.Config.Require("rpc_url"); err != nil {
		return nil, err
	}
	urls := a.Config.NodeURLs()
	client, err := pooled(a.pool, []any{urls}, func() (*chain.Client, error) {
		client, err := chain.Dial(ctx, urls, chain.Options{})
		if err == nil {
			a.pool.onClose(client.Close)
		}
		return client, err
	})
	if err != nil {
		return nil, err
	}
	return a.Resolve(ctx, client)
}

// Resolve finds the network that a client serves.
func (a *App) Resolve(ctx context.Context, client *chain.Client) (*Node, error) {
	id, err := client.ChainID(ctx)
	if err != nil {
		return nil, err
	}
	network, err := a.Config.Network(id)
	return &Node{client, network}, err
}

// Key returns the agent's key, or nil if none is configured.
func (a *App) Key() (key *ecdsa.PrivateKey, err error) {
	switch cfg := a.Config; {
	case a.key != nil:
	case cfg.PrivateKey != "":
		if a.key, err = keys.Parse(cfg.PrivateKey.Reveal()); err != nil {
			return nil, cfg.Invalid("private_key", "%v", err)
		}
	case cfg.KeystoreFile != "":
		if a.key, err = keys.ReadKeystore(string(cfg.KeystoreFile), cfg.KeystorePassword.Reveal()); err != nil {
			return nil, cfg.Invalid("keystore_file", "%v; check it and keystore_password", err)
		}
	}
	return a.key, nil
}

// AddressOf returns a key's address, or zero for no key.
func AddressOf(key *ecdsa.PrivateKey) common.Address {
	if key == nil {
		return common.Address{}
	}
	return crypto.PubkeyToAddress(key.PublicKey)
}

func asset(t configs.Token) chain.Asset {
	return chain.Asset{Symbol: t.Symbol, Address: t.Address, Feed: t.Feed, FeedMaxAge: t.FeedMaxAge, V3FeeTier: uint32(t.V3FeeTier)}
}

// OpenVenue checks the configuration against the chain. With withVault unset it
// opens the markets alone, as a dry run does. key may be nil.
func (a *App) OpenVenue(ctx context.Context, node *Node, withVault bool, key *ecdsa.PrivateKey) (*chain.Venue, error) {
	cfg, network := a.Config, node.Network
	weth, ok := network.Token("WETH")
	if !ok {
		return nil, cfg.Invalid("chain.tokens", "has no WETH, whose feed prices gas; add it")
	}
	open := chain.Config{
		ChainID: network.ChainID, Base: asset(network.Base), WETH: asset(weth), Stake: string(cfg.Trading.StakeAmount),
		Rollup:   map[string]string{configs.RollupOptimism: chain.RollupOP, configs.RollupArbitrum: chain.RollupArbitrum}[network.Rollup],
		V2Router: network.V2Router, V3Quoter: network.V3Quoter, SequencerFeed: network.SequencerFeed,
	}
	for _, token := range network.Traded {
		open.Tokens = append(open.Tokens, asset(token))
	}
	if withVault {
		open.Vault, open.PermissionManager, open.SwapIntent, open.Key = cfg.Vault, cfg.Permissions, cfg.SwapIntent, key
	}
	if withVault && key != nil && cfg.PrivateRPC != "" {
		private, err := chain.Dial(ctx, []string{cfg.PrivateRPC.Reveal()}, chain.Options{Setting: "private_rpc_url"})
		if err != nil {
			return nil, err
		}
		a.OnClose(private.Close)
		open.Private = private
	}
	return chain.Open(ctx, node.Client, open)
}
