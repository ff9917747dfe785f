package app

import (
	"context"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/redis/go-redis/v9"

	"zqagent/internal/books"
	"zqagent/internal/redisconn"
	"zqagent/statemgr"
)

// memoryDecisionsKept bounds the decisions of an agent that has no Redis.
const memoryDecisionsKept = 1000

// Redis connects to redis_url, once.
func (a *App) Redis(ctx context.Context) (redis.UniversalClient, error) {
	if err := a.Config.Require("redis_url"); err != nil {
		return nil, err
	}
	url := a.Config.RedisURL.Reveal()
	return pooled(a.pool, []any{"redis", url}, func() (redis.UniversalClient, error) {
		client, err := redisconn.Dial(ctx, url)
		if err == nil {
			a.pool.onClose(func() { _ = client.Close() })
		}
		return client, err
	})
}

// openStore returns the store that an agent writes to: Redis if there is one.
func (a *App) openStore(ctx context.Context, id books.Identity) (statemgr.Store, error) {
	if a.Config.RedisURL == "" {
		a.Log.Info("redis_url is not set, so state is kept in memory and ends with this process")
		return statemgr.NewMemoryStore(memoryDecisionsKept, nil), nil
	}
	client, err := a.Redis(ctx)
	if err != nil {
		return nil, err
	}
	store := statemgr.NewRedisStore(client, id, a.Config.DecisionRetention)
	store.LimitDecisions(int64(a.Config.DecisionMaxMB) << 20)
	_, err = pooled(a.pool, []any{"warned of", a.Config.RedisURL.Reveal()}, func() (bool, error) {
		for _, warning := range store.DurabilityWarnings(ctx) {
			a.Log.Warn(warning)
		}
		return true, nil
	})
	return store, err
}

// Folder returns the folder that also gets an agent's snapshots, or nil.
func (a *App) Folder(id books.Identity) *statemgr.Folder {
	if a.Config.Snapshots.Dir == "" {
		return nil
	}
	return statemgr.NewFolder(string(a.Config.Snapshots.Dir), id)
}

// NewBooks returns the writer of an agent's state.
func (a *App) NewBooks(store statemgr.Store, id books.Identity) *statemgr.Manager {
	opts := statemgr.Options{LeaseTTL: a.Config.LeaseTTL, Folder: a.Folder(id)}
	if a.Config.RedisURL != "" || opts.Folder != nil { // in memory alone, nobody could restore one
		opts.SnapshotInterval = a.Config.Snapshots.Interval
	}
	return statemgr.NewManager(store, id, opts)
}

// Stored is the state of an agent, seen from another process.
type Stored struct {
	*statemgr.RedisStore
	// Identity has the vault or the dry run's name, and nothing else.
	Identity books.Identity
}

// Stored finds, without a node, the agent that the settings mean. Where dry_run
// is left to its default, naming a vault that has state means that vault.
func (a *App) Stored(ctx context.Context) (*Stored, error) {
	cfg := a.Config
	client, err := a.Redis(ctx)
	if err != nil {
		return nil, err
	}
	id := books.Identity{Vault: cfg.Vault}
	switch {
	case !cfg.DryRun:
		if err := cfg.Require("vault_address"); err != nil {
			return nil, err
		}
	case a.Explicit("dry_run") || cfg.Vault == common.Address{} || client.Exists(ctx, id.Key()).Val() == 0:
		id = books.Identity{Paper: cfg.Name}
	}
	return &Stored{statemgr.NewRedisStore(client, id, cfg.DecisionRetention), id}, nil
}

// State returns the stored state, and refuses if there is none.
func (s *Stored) State(ctx context.Context) (*books.State, error) {
	stored, err := s.Load(ctx)
	if err == nil && stored.State == nil {
		err = fmt.Errorf("nothing is stored for %s; start the agent with zqagent run, or check redis_url, vault_address, dry_run and name", s.Identity.Key())
	}
	return stored.State, err
}

// Claim reports whether this call is the first to ask for a key within its time to
// live. Without Redis there is no other process to ask.
func (a *App) Claim(ctx context.Context, key string, ttl time.Duration) (bool, error) {
	if a.Config.RedisURL == "" {
		return true, nil
	}
	client, err := a.Redis(ctx)
	if err != nil {
		return false, err
	}
	return redisconn.Claim(ctx, client, key, ttl)
}
