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

	"zqagent/internal/lists"
	"zqagent/statemgr/books"
)

// How snapshots thin with age.
const (
	snapshotsNewestKept = 10
	snapshotsPinnedKept = 10
	// A day and a week, with the hour and the day that are under way.
	snapshotHoursKept, snapshotDaysKept = 25, 8
	// snapshotLeadMax is how far two machines' clocks may differ.
	snapshotLeadMax = time.Hour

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

// thin splits snapshots, oldest first, into those to keep and those to drop. It keeps
// the newest ten, and the first of each of the last hours and days that have any.
// Going by counts, and not by age, a wrong clock costs one place and not a week.
func thin(infos []SnapshotInfo) (keep, drop []SnapshotInfo) {
	var pinned, routine, hourly, daily []SnapshotInfo
	for _, s := range infos {
		if s.Pinned {
			pinned = append(pinned, s)
			continue
		}
		firstOf := func(period time.Duration) bool {
			return len(routine) == 0 || !s.Time.Truncate(period).Equal(routine[len(routine)-1].Time.Truncate(period))
		}
		if firstOf(time.Hour) {
			hourly = append(hourly, s)
		}
		if firstOf(24 * time.Hour) {
			daily = append(daily, s)
		}
		routine = append(routine, s)
	}
	kept := slices.Concat(lists.Last(pinned, snapshotsPinnedKept), lists.Last(routine, snapshotsNewestKept),
		lists.Last(hourly, snapshotHoursKept), lists.Last(daily, snapshotDaysKept))
	for _, s := range infos {
		if slices.Contains(kept, s) {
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
		return nil, fmt.Errorf("%w: the snapshot is damaged (%w); choose another", books.ErrUnusable, err)
	}
	return &s, nil
}

// Open returns the snapshot's state, once its checksum and channels are checked.
func (s *Snapshot) Open() (*books.State, error) {
	if checksum(s.State) != s.SHA256 {
		return nil, fmt.Errorf("%w: snapshot %s does not match its checksum; choose another", books.ErrUnusable, s.ID())
	}
	state := new(books.State)
	if err := state.UnmarshalJSON(s.State); err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", s.ID(), err)
	}
	return state, nil
}

// SaveSnapshot saves a committed state in the store, and in the folder unless
// that is nil. A state that is not migrated yet is saved in its own format.
func SaveSnapshot(
	ctx context.Context, store Store, folder *Folder, state *books.State, at time.Time, pinned bool,
) (SnapshotInfo, error) {
	text, err := state.Original(), error(nil)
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
