package statemgr

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"zqagent/internal/textfile"
	"zqagent/statemgr/books"
)

const (
	snapshotExtension = ".json"
	snapshotBytesMax  = 16 << 20
)

// Folder keeps one agent's snapshots as files, which outlive Redis.
type Folder struct{ dir string }

// NewFolder returns the agent's own folder under dir.
func NewFolder(dir string, id books.Identity) *Folder {
	return &Folder{filepath.Join(dir, strings.ReplaceAll(id.Key(), ":", "-"))}
}

// Path returns the file of a snapshot.
func (f *Folder) Path(id string) string { return filepath.Join(f.dir, id+snapshotExtension) }

// Snapshots lists the folder's snapshots, oldest first.
func (f *Folder) Snapshots() ([]SnapshotInfo, error) {
	files, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("snapshots.dir: %w", err)
	}
	var ids []string
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), snapshotExtension); ok {
			ids = append(ids, id)
		}
	}
	return parseSnapshotIDs(ids), nil
}

func (f *Folder) save(s *Snapshot) error {
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := textfile.Replace(f.Path(s.ID()), append(content, '\n')); err != nil {
		return fmt.Errorf("snapshots.dir: %w; make the folder writable, or unset it", err)
	}
	infos, err := f.Snapshots()
	_, drop := thin(infos)
	for _, old := range drop {
		err = errors.Join(err, os.Remove(f.Path(old.ID())))
	}
	return err
}

// ReadSnapshot reads a snapshot's file, however an editor or a shell saved it.
func ReadSnapshot(path string) (*Snapshot, error) {
	text, err := textfile.Read(path, snapshotBytesMax)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoSnapshot
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as a snapshot: %w; zqagent snapshot list shows them", path, err)
	}
	return parseSnapshot([]byte(text))
}
