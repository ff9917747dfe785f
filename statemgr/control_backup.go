package statemgr

import (
	"context"
	"encoding/json"
	"path/filepath"

	"zqagent/internal/textfile"
	"zqagent/statemgr/books"
)

const backupFile = "backup.json"

// controlBackup is what the store holds outside the books, and the chain cannot give
// back. Memory has it, and the folders a copy, for when Redis forgets.
type controlBackup struct {
	// Seq is the commit as of which it is known.
	Seq     uint64 `json:"seq"`
	Stopped bool   `json:"stopped"`
	// Bill has the counters of the model's spend.
	Bill map[string]int64 `json:"bill"`
	// Books are in the backup folder's copy alone.
	Books *books.State `json:"books,omitempty"`
}

func (m *Manager) controlBackup() controlBackup {
	k := controlBackup{Seq: m.state.Seq, Stopped: m.control.BuyingPaused, Bill: m.store.KnownBill()}
	if m.followed != nil {
		k.Seq = m.followed.Seq
	}
	return k
}

func (f *Folder) saveControlBackup(k controlBackup) error {
	content, err := json.Marshal(k)
	if err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(f.dir, backupFile), content)
}

// controlBackup returns the folder's copy, or an empty one if it has none that can be read.
func (f *Folder) controlBackup() (k controlBackup) {
	if f == nil {
		return k
	}
	text, err := textfile.Read(filepath.Join(f.dir, backupFile), snapshotBytesMax)
	if err != nil || json.Unmarshal([]byte(text), &k) != nil {
		return controlBackup{}
	}
	return k
}

// restoreControl puts back the pause of buying and the model's spend, if the store has lost
// them. It reports whether the store had lost commits.
func (m *Manager) restoreControl(ctx context.Context, known controlBackup, stored *books.State) (lost bool, err error) {
	if !m.lastHolder {
		for _, folder := range []*Folder{m.opts.Backup, m.opts.Folder} {
			switch saved := folder.controlBackup(); {
			case known.Seq == 0:
				saved.Stopped = saved.Stopped || known.Stopped
				known = saved
			case saved.Bill["calls"] > known.Bill["calls"]: // a standby does not follow the spend
				known.Bill = saved.Bill
			}
		}
	}
	lost = known.Seq > 0 && (stored == nil || stored.Seq < known.Seq)
	_ = m.store.KeepBill(ctx, known.Bill) // the next call to a model tries again, and fails with it
	stopped := lost && known.Stopped || (lost || stored == nil) && m.opts.Backup.stopped()
	if stopped && !m.control.BuyingPaused {
		m.control.BuyingPaused, err = true, m.store.SetStopped(ctx, true)
	}
	return lost, err
}

// handOver has the last holder run restoreControl when a store that lost its data has given the
// lease to another copy.
func (m *Manager) handOver(ctx context.Context, known controlBackup) {
	if !m.lastHolder {
		return
	}
	stored, err := m.store.Load(ctx)
	if err != nil {
		return
	}
	if stored.State == nil && m.trusted {
		m.followed = m.state.Clone() // the other copy may die before it stores anything
	}
	m.control.BuyingPaused = false
	_, _ = m.restoreControl(ctx, known, stored.State) // best effort: the lease is another's
}
