package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/statemgr"
	"zqagent/statemgr/books"
)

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
			warnings = append(warnings, fmt.Sprintf("the vault %s has a live position in %s, and no agent is checking its stop-loss; "+
				"run one with that vault_address and dry_run: false, or sell with zqagent vault sell",
				vault, strings.Join(slices.Sorted(maps.Keys(stored.State.Positions)), ", ")))
		}
	}
	return warnings
}
