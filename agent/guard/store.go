package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/textfile"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	fileFormat   = 1
	fileBytesMax = 16 << 20
	// idleSavePause is the time between writes while nothing changes but the block.
	idleSavePause = time.Minute
)

var errNoFolder = errors.New("there is no home folder")

// file is all that the guard knows, and cannot get from the head block.
type file struct {
	Format int               `json:"format"`
	Books  *books.State      `json:"books"`
	Stops  map[trade.ID]stop `json:"stops"`
}

// store keeps the guard's books in memory, and a copy in a file. A file that cannot
// be written fails no commit, since that would hold up a sale. The cycle's goroutine
// uses it, and the lease is the embedded store's.
type store struct {
	*statemgr.MemoryStore
	path  string // empty if there is no folder
	state *books.State
	stops *stops

	savedAt time.Time
	unsaved bool
	// fault is why the last write failed, or nil.
	fault error
}

// openStore reads the vault's file into a store and into stops. One that cannot be
// used is set aside, and the guard starts again from the chain.
func openStore(dir string, id books.Identity, stops *stops, log *zap.Logger) *store {
	s := &store{MemoryStore: statemgr.NewMemoryStore(0, nil), stops: stops}
	if dir == "" {
		return s
	}
	s.path = filePath(dir, id)
	switch saved, err := readFile(s.path, id); {
	case err == nil:
		s.state, stops.byID = saved.Books, saved.Stops
	case !errors.Is(err, fs.ErrNotExist):
		aside := s.path + "." + time.Now().UTC().Format("20060102T150405Z") + ".unreadable"
		log.Error("the guard's file cannot be used, "+
			"so it is set aside and the positions are read from the vault's history",
			zap.Error(errors.Join(err, os.Rename(s.path, aside))), zap.String("now", aside))
	}
	return s
}

func filePath(dir string, id books.Identity) string {
	return filepath.Join(dir, fmt.Sprintf("guard-%d-%s.json", id.ChainID, strings.ToLower(id.Vault.Hex())))
}

func readFile(path string, id books.Identity) (*file, error) {
	text, err := textfile.Read(path, fileBytesMax)
	if err != nil {
		return nil, err
	}
	saved := new(file)
	if err := json.Unmarshal([]byte(text), saved); err != nil {
		return nil, err
	}
	if saved.Format != fileFormat || saved.Books == nil {
		return nil, fmt.Errorf("it has no books of format %d", fileFormat)
	}
	return saved, id.Check(saved.Books.Identity)
}

// Load implements statemgr.Store.
func (s *store) Load(context.Context) (statemgr.Stored, error) {
	if s.state == nil {
		return statemgr.Stored{}, nil
	}
	return statemgr.Stored{State: s.state.Clone()}, nil
}

// Commit implements statemgr.Store. A signed sale is on disk before it is sent.
func (s *store) Commit(_ context.Context, c *books.Commit) (books.Control, error) {
	s.state = c.State.Clone()
	s.unsaved = s.unsaved || c.Matters()
	s.saveIfDue()
	return books.Control{}, nil
}

// replace sets what the next Load returns.
func (s *store) replace(state *books.State) { s.state, s.unsaved = state, true }

func (s *store) saveIfDue() {
	if s.unsaved || s.stops.unsaved || time.Since(s.savedAt) >= idleSavePause {
		s.save()
	}
}

func (s *store) save() {
	if s.state == nil {
		return
	}
	content, err := json.Marshal(file{fileFormat, s.state, s.stops.byID})
	switch {
	case s.path == "":
		err = errNoFolder
	case err == nil:
		err = textfile.Replace(s.path, append(content, '\n'))
	}
	if s.fault = err; err == nil {
		s.savedAt, s.unsaved, s.stops.unsaved = time.Now(), false, false
	}
}
