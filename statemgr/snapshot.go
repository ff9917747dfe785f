package statemgr

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"zqagent/internal/books"
)

// How snapshots thin with age.
const (
	snapshotsNewestKept = 10
	snapshotsPinnedKept = 10
	snapshotsHourlyFor  = 24 * time.Hour
	snapshotsDailyFor   = 7 * 24 * time.Hour

	snapshotTimeLayout = "20060102T150405Z"
	pinnedSuffix       = "-pinned"
)

// ErrNoSnapshot means that no snapshot has the id asked for.
var ErrNoSnapshot = errors.New("no such snapshot; zqagent snapshot list shows them")

// SnapshotInfo is what a snapshot's id says of it.
type SnapshotInfo struct {
	Time time.Time `json:"time"`
	Seq  uint64    `json:"seq"`
	// Pinned snapshots were asked for, or saved by a restore. They do not thin
	// with age; the newest ten are kept.
	Pinned bool `json:"pinned"`
}

// ID names the snapshot, as in "20260102T150405Z-42".
func (s SnapshotInfo) ID() string {
	id := fmt.Sprintf("%s-%d", s.Time.UTC().Format(snapshotTimeLayout), s.Seq)
	if s.Pinned {
		id += pinnedSuffix
	}
	return id
}

// parseSnapshotIDs returns the snapshots that the ids name, oldest first. It
// passes over whatever is not an id.
func parseSnapshotIDs(ids []string) []SnapshotInfo {
	var infos []SnapshotInfo
	for _, id := range ids {
		rest, pinned := strings.CutSuffix(id, pinnedSuffix)
		stamp, number, _ := strings.Cut(rest, "-")
		at, timeErr := time.Parse(snapshotTimeLayout, stamp)
		if seq, err := strconv.ParseUint(number, 10, 64); err == nil && timeErr == nil {
			infos = append(infos, SnapshotInfo{at, seq, pinned})
		}
	}
	slices.SortFunc(infos, func(a, b SnapshotInfo) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID(), b.ID()))
	})
	return infos
}

// thin splits snapshots, oldest first, into those to keep and those to drop. It
// keeps the newest ten, the first of each hour for a day, and the first of each
// day for a week, counted back from the newest.
func thin(infos []SnapshotInfo) (keep, drop []SnapshotInfo) {
	pinnedLeft := 0
	for _, s := range infos {
		if s.Pinned {
			pinnedLeft++
		}
	}
	var previous time.Time
	for i, s := range infos {
		age := infos[len(infos)-1].Time.Sub(s.Time)
		first := func(period time.Duration) bool { return !s.Time.Truncate(period).Equal(previous.Truncate(period)) }
		var kept bool
		if s.Pinned {
			kept = pinnedLeft <= snapshotsPinnedKept
			pinnedLeft--
		} else {
			kept = len(infos)-i <= snapshotsNewestKept ||
				age <= snapshotsHourlyFor && first(time.Hour) || age <= snapshotsDailyFor && first(24*time.Hour)
			previous = s.Time
		}
		if kept {
			keep = append(keep, s)
		} else {
			drop = append(drop, s)
		}
	}
	return keep, drop
}

// Snapshot is a whole state, with a checksum.
type Snapshot struct {
	SnapshotInfo
	SHA256 string          `json:"sha256"` // of State, compacted
	State  json.RawMessage `json:"state"`
}

func checksum(state json.RawMessage) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, state) // what is not JSON fails the comparison
	sum := sha256.Sum256(compact.Bytes())
	return hex.EncodeToString(sum[:])
}

func parseSnapshot(text []byte) (*Snapshot, error) {
	var s Snapshot
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("%w: the snapshot is damaged (%w); choose another", ErrUnusable, err)
	}
	return &s, nil
}

// Open returns the snapshot's state, once its checksum and channels are checked.
func (s *Snapshot) Open() (*State, error) {
	if checksum(s.State) != s.SHA256 {
		return nil, fmt.Errorf("%w: snapshot %s does not match its checksum; choose another", ErrUnusable, s.ID())
	}
	state := new(State)
	if err := state.UnmarshalJSON(s.State); err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", s.ID(), err)
	}
	return state, nil
}

// SaveSnapshot saves a committed state in the store, and in the folder unless
// that is nil. A state that is not migrated yet is saved in its own format.
func SaveSnapshot(ctx context.Context, store Store, folder *Folder, state *State, at time.Time, pinned bool) (SnapshotInfo, error) {
	text, err := books.Original(state), error(nil)
	if text == nil {
		text, err = state.MarshalJSON()
	}
	if err != nil {
		return SnapshotInfo{}, err
	}
	s := &Snapshot{SnapshotInfo{at.UTC().Truncate(time.Second), state.Seq, pinned}, checksum(text), text}
	err = store.SaveSnapshot(ctx, s)
	if folder != nil {
		err = errors.Join(err, folder.save(s))
	}
	return s.SnapshotInfo, err
}

// keepOriginal pins a snapshot of a state that the next commit will migrate, so
// that there is a way back to the release that wrote it.
func (m *Manager) keepOriginal(ctx context.Context, state *State) error {
	if books.Original(state) == nil {
		return nil
	}
	infos, err := m.store.Snapshots(ctx)
	if err == nil && !slices.ContainsFunc(infos, func(s SnapshotInfo) bool { return s.Pinned && s.Seq == state.Seq }) {
		_, err = SaveSnapshot(ctx, m.store, m.opts.Folder, state, m.opts.Now(), true)
	}
	if err != nil {
		return fmt.Errorf("saving the state before its migration to format %d: %w", Format, err)
	}
	return nil
}
