package statemgr

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASnapshotFromTheFutureCostsNoOtherAndIsNamed(t *testing.T) {
	eachStore(t, func(t *testing.T, store Store) {
		c := newClerk(t, store)
		take := func(wait time.Duration) []SnapshotInfo {
			c.now = c.now.Add(wait)
			c.commit()
			require.NoError(t, c.Snapshot(background, true))
			infos, err := store.Snapshots(background)
			require.NoError(t, err)
			return infos
		}
		var before []SnapshotInfo
		for range 7 * 4 {
			before = take(6 * time.Hour)
		}
		require.NoError(t, c.SnapshotTrouble())
		const month = 30 * 24 * time.Hour
		take(month)
		require.GreaterOrEqual(t, len(take(time.Minute-month)), len(before))
		require.ErrorContains(t, c.SnapshotTrouble(), "dated in the future")
	})
}

func TestAFolderThatCannotBeWrittenIsATrouble(t *testing.T) {
	file := filepath.Join(t.TempDir(), "no folder")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	c := funded(t)
	c.opts.Folder = NewFolder(file, testID)
	require.Error(t, c.Snapshot(background, true))
	require.ErrorContains(t, c.SnapshotTrouble(), "no folder")
}
