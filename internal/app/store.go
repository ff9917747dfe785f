package app

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/redis/go-redis/v9"

	"zqagent/statemgr"
	"zqagent/statemgr/books"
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
		client, err := statemgr.DialRedis(ctx, url)
		if err == nil {
			a.pool.onClose(func() { _ = client.Close() })
		}
		return client, err
	})
}

// loadState reads an agent's state from Redis. It is nil if none is stored.
func (a *App) loadState(ctx context.Context, id books.Identity) (*books.State, error) {
	client, err := a.Redis(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := statemgr.NewRedisStore(client, id, 0).Load(ctx)
	return stored.State, err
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
	case a.Config.Explicit("dry_run") || cfg.Vault == common.Address{} || client.Exists(ctx, id.Key()).Val() == 0:
		id = a.storedDryRun(ctx, client)
	}
	return &Stored{statemgr.NewRedisStore(client, id, cfg.DecisionRetention), id}, nil
}

// NameOf returns the name that a file of settings gives its agent, or "" without a file.
func NameOf(file string) string {
	if file == "" {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

// storedDryRun finds the dry run that the settings mean. One without a name has the
// default when it runs alone, and its file's among several. Where both have state,
// the file's is meant unless it has stopped and the other has run since.
func (a *App) storedDryRun(ctx context.Context, client redis.UniversalClient) books.Identity {
	alone, among := books.Identity{Paper: a.Config.Name}, books.Identity{Paper: NameOf(a.source.File)}
	if a.Config.Explicit("name") || among.Paper == "" || client.Exists(ctx, among.Key()).Val() == 0 {
		return alone
	}
	lastCycle := func(id books.Identity) int64 {
		// A state that cannot be read is reported by the command that needs it.
		if state, _ := a.loadState(ctx, id); state != nil {
			return state.Status.CheckedAt
		}
		return 0
	}
	running, _ := statemgr.NewRedisStore(client, among, 0).Held(ctx)
	if !running && lastCycle(alone) > lastCycle(among) {
		return alone
	}
	return among
}

// State returns the stored state, and refuses if there is none.
func (s *Stored) State(ctx context.Context) (*books.State, error) {
	stored, err := s.Load(ctx)
	if err == nil && stored.State == nil {
		err = fmt.Errorf("nothing is stored for %s; start the agent with zqagent run, "+
			"or check redis_url, vault_address, dry_run and name", s.Identity.Key())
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
	return statemgr.Claim(ctx, client, key, ttl)
}

// unattendedWait bounds the search, which is only for a warning.
const unattendedWait = 2 * time.Second

// Unattended warns of each vault in Redis that has open positions and no running
// agent, other than the given ones. It is what a restart as a dry run, or on
// another vault, leaves behind.
func (a *App) Unattended(ctx context.Context, attended ...common.Address) (warnings []string) {
	if a.Config.RedisURL == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, unattendedWait)
	defer cancel()
	client, err := a.Redis(ctx)
	if err != nil {
		return nil
	}
	vaults := []common.Address{a.Config.Vault}
	keys, _ := statemgr.ScanKeys(ctx, client, "agent:0x*") // where SCAN is not allowed, the configured vault must do
	for _, key := range keys {
		vaults = append(vaults, common.HexToAddress(strings.TrimPrefix(key, "agent:")))
	}
	slices.SortFunc(vaults, common.Address.Cmp)
	for _, vault := range slices.Compact(vaults) {
		store := statemgr.NewRedisStore(client, books.Identity{Vault: vault}, 0)
		if running, err := store.Held(ctx); running || err != nil || slices.Contains(attended, vault) {
			continue
		}
		if stored, _ := store.Load(ctx); stored.State != nil && len(stored.State.Positions) > 0 {
			warnings = append(warnings,
				fmt.Sprintf("the vault %s has a live position in %s, and no agent is checking its stop-loss; "+
					"run one with that vault_address and dry_run: false, or sell with zqagent vault sell",
					vault, strings.Join(slices.Sorted(maps.Keys(stored.State.Positions)), ", ")))
		}
	}
	return warnings
}
