package statemgr

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"zqagent/internal/textfile"
	"zqagent/statemgr/books"
)

const (
	// stopFile exists while buying is paused. It is a file of its own, so that a command
	// can write it while an agent writes the books.
	stopFile = "stopentry"
	// idleBackupPause is the time between backups while nothing changes but the block.
	idleBackupPause = time.Minute
)

// NewBackupFolder returns the folder under dir in which a live agent keeps its newest books and
// a pause of buying, for when Redis is down or has forgotten them. One address can be a vault on
// several chains, so each chain has its own.
func NewBackupFolder(dir string, id books.Identity) *Folder {
	return NewFolder(filepath.Join(dir, "chain-"+strconv.FormatUint(id.ChainID, 10)), id)
}

// HasBooks reports whether the folder, which may be nil, has books that this agent can start from.
func (f *Folder) HasBooks(id books.Identity) bool { return f.Books(id) != nil }

// Books returns them, or nil.
func (f *Folder) Books(id books.Identity) *books.State {
	if saved := f.controlBackup().Books; saved != nil && id.Check(saved.Identity) == nil {
		return saved
	}
	return nil
}

func (f *Folder) stopped() bool {
	if f == nil {
		return false
	}
	_, err := os.Stat(filepath.Join(f.dir, stopFile))
	return err == nil
}

func (f *Folder) setStopped(stopped bool) error {
	if f == nil || f.stopped() == stopped {
		return nil
	}
	path := filepath.Join(f.dir, stopFile)
	if stopped {
		return textfile.Replace(path, []byte("Buying is stopped. zqagent start resumes it.\n"))
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// backupLog is what a manager remembers of its last backup.
type backupLog struct {
	at             time.Time
	paused, failed bool
}

// backUp copies books to the backup folder if they have changed, or the last copy is old.
// A folder that cannot be written fails nothing, since that would hold up a sale.
func (m *Manager) backUp(state *books.State, changed bool) {
	folder, now, paused := m.opts.Backup, m.opts.Now(), m.control.BuyingPaused
	due := changed || paused != m.backup.paused || now.Sub(m.backup.at) >= idleBackupPause
	if folder == nil || !due {
		return
	}
	err := folder.saveControlBackup(controlBackup{Seq: state.Seq, Bill: m.store.KnownBill(), Books: state})
	// Only a store that works can say that buying has resumed.
	if paused || m.Outage() == nil {
		err = errors.Join(err, folder.setStopped(paused))
	}
	if err != nil && !m.backup.failed {
		m.opts.BackupFailed(err)
	}
	m.backup = backupLog{at: now, paused: paused, failed: err != nil}
}

// keepBackedUpLevels queues the stops and peaks that the backup has, for a store that has lost
// them. Each is tied to its opening swap, so a position that the chain does not have gets none.
func (m *Manager) keepBackedUpLevels() {
	if saved := m.opts.Backup.Books(m.identity); saved != nil {
		m.keepPositions(saved)
	}
}

// Unverified reports whether the books were read from the backup, which may be of any age, and
// have not been reconciled with the chain since.
func (m *Manager) Unverified() bool { return m.fromBackup && !m.verified }

// MarkVerified notes that the books agree with the chain.
func (m *Manager) MarkVerified() { m.verified = true }
