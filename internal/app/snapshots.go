package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"zqagent/agent"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// FindSnapshot returns the snapshot that a user named: by its id, in Redis or
// the snapshot folder, or by its file.
func (a *App) FindSnapshot(ctx context.Context, stored *Stored, name string) (*statemgr.Snapshot, error) {
	if file, err := os.Stat(name); err == nil && file.Mode().IsRegular() {
		return statemgr.ReadSnapshot(name)
	}
	snapshot, err := stored.Snapshot(ctx, name)
	if folder := a.Folder(stored.Identity); errors.Is(err, statemgr.ErrNoSnapshot) && folder != nil {
		snapshot, err = statemgr.ReadSnapshot(folder.Path(name))
	}
	if errors.Is(err, statemgr.ErrNoSnapshot) {
		err = BadInputf("%s: %w", name, err)
	}
	return snapshot, err
}

// Restore replaces the stored state with a snapshot's, and then catches up from
// the chain. It signs nothing. It returns the state that results.
func (a *App) Restore(
	ctx context.Context, stored *Stored, snapshot *statemgr.Snapshot,
) (statemgr.Restored, *books.State, error) {
	a.Config.DryRun = stored.Identity.Paper != ""
	key, err := a.Key()
	if err != nil {
		return statemgr.Restored{}, nil, err
	}
	node, err := a.Dial(ctx)
	if err != nil {
		return statemgr.Restored{}, nil, err
	}
	t, err := a.OpenBooks(ctx, node, key)
	if err != nil {
		return statemgr.Restored{}, nil, err
	}
	// Reading a long record, and the chain, can take longer than a lease lasts.
	renewing, stop := context.WithCancel(ctx)
	defer stop()
	go t.Books.KeepLease(renewing, func() {})
	done, err := t.Books.Restore(ctx, snapshot, func(place trade.Place) (bool, error) {
		if a.Config.DryRun {
			return false, nil // what was done on paper since the snapshot is undone with it
		}
		hashes, err := t.Chain.BlockHashes(ctx, []uint64{place.Block})
		return err == nil && hashes[0] == place.BlockHash, err
	})
	if errors.Is(err, statemgr.ErrStandby) {
		err = fmt.Errorf("the agent is running, so nothing was restored; stop every copy of it first (%w)", err)
	}
	if err != nil {
		return done, nil, err
	}
	defer func() { _ = t.Books.Release(ctx) }() // it expires by itself otherwise
	if err = agent.Sync(ctx, t.Venue); err == nil {
		err = errors.Join(t.Books.Commit(ctx), t.Books.Snapshot(ctx, true))
	}
	if err != nil {
		err = fmt.Errorf("the snapshot is restored, "+
			"but catching up from the chain failed, and is left to zqagent run: %w", err)
	}
	return done, t.Books.State(), err
}

// ListedSnapshot is a snapshot, and the places that have it.
type ListedSnapshot struct {
	ID string `json:"id"`
	statemgr.SnapshotInfo
	Where []string `json:"where"`
}

// Snapshots lists those in Redis and in the snapshot folder, oldest first.
func (a *App) Snapshots(ctx context.Context, stored *Stored) ([]ListedSnapshot, error) {
	list := []ListedSnapshot{}
	add := func(where string, infos []statemgr.SnapshotInfo) {
		for _, info := range infos {
			if i := slices.IndexFunc(list, func(s ListedSnapshot) bool { return s.ID == info.ID() }); i >= 0 {
				list[i].Where = append(list[i].Where, where)
			} else {
				list = append(list, ListedSnapshot{info.ID(), info, []string{where}})
			}
		}
	}
	infos, err := stored.Snapshots(ctx)
	add("redis", infos)
	if folder := a.Folder(stored.Identity); folder != nil && err == nil {
		infos, err = folder.Snapshots()
		add("folder", infos)
	}
	slices.SortStableFunc(list, func(a, b ListedSnapshot) int { return a.Time.Compare(b.Time) })
	return list, err
}
