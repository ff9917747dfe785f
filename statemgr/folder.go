package statemgr

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	snapshotExtension = ".json"
	snapshotBytesMax  = 16 << 20
)

// Folder keeps one agent's snapshots as files, which outlive Redis.
type Folder struct{ dir string }

// NewFolder returns the agent's own folder under dir.
func NewFolder(dir string, id Identity) *Folder {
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
	if err := f.write(s); err != nil {
		return fmt.Errorf("snapshots.dir: %w; make the folder writable, or unset it", err)
	}
	infos, err := f.Snapshots()
	_, drop := thin(infos)
	for _, old := range drop {
		err = errors.Join(err, os.Remove(f.Path(old.ID())))
	}
	return err
}

// write renames a finished file into place, so a crash leaves no half of one.
func (f *Folder) write(s *Snapshot) error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(f.dir, ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(s), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), f.Path(s.ID()))
}

// ReadSnapshot reads a snapshot's file, however an editor or a shell saved it.
func ReadSnapshot(path string) (*Snapshot, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoSnapshot
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, snapshotBytesMax+1))
	if err != nil {
		return nil, err
	}
	if len(text) > snapshotBytesMax {
		return nil, fmt.Errorf("%s is above %d MiB, so it is no snapshot; zqagent snapshot list shows them", path, snapshotBytesMax>>20)
	}
	return parseSnapshot(text)
}
