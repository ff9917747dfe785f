package owner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"zqagent/internal/textfile"

	"github.com/gofrs/flock"
)

// journal is a file that holds the command under way, from before its first
// transaction is sent until its outcome has been reported. It holds no secret.
type journal struct {
	path string
	lock *flock.Flock
}

type record struct {
	Command Command `json:"command"`
	Plan    *Plan   `json:"plan"`
}

// JournalDir returns the folder that was given, or else the usual one.
func JournalDir(given string, getenv func(string) string) (string, error) {
	if given != "" {
		return given, nil
	}
	if state := getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "zqagent"), nil
	}
	home := getenv("HOME")
	if account, err := user.Current(); home == "" && err == nil {
		home = account.HomeDir
	}
	if home == "" {
		return "", refusef("there is no home folder in which to note what is sent; give one with --state-dir")
	}
	return filepath.Join(home, ".local", "state", "zqagent"), nil
}

func (d *Desk) openJournal(dir string) (*journal, error) {
	path := filepath.Join(dir, fmt.Sprintf("owner-%d-%s.json", d.Network.ChainID, d.Owner))
	j := &journal{path, flock.New(path + ".lock")}
	err := os.MkdirAll(dir, 0o700)
	locked := false
	if err == nil {
		locked, err = j.lock.TryLock()
	}
	switch {
	case err != nil:
		return nil, refusef("there is nowhere to note what is sent: %w; "+
			"give --state-dir a folder that can be written to", err)
	case !locked:
		return nil, errors.New("another vault command of this owner is running; wait for it to end")
	}
	return j, nil
}

// load returns a record without steps when no command is under way.
func (j *journal) load() (*record, error) {
	text, err := os.ReadFile(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return &record{Plan: &Plan{}}, nil
	}
	var r record
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil || !r.intact() {
		return nil, fmt.Errorf("the note of an interrupted command cannot be read; "+
			"see what was done with `zqagent vault show`, then delete %s", j.path)
	}
	return &r, nil
}

func (r *record) intact() bool {
	return r.Plan != nil && !slices.ContainsFunc(r.Plan.Steps, func(s *Step) bool {
		return s == nil || s.Pending != nil && len(s.Pending.Attempts) == 0 && !s.Pending.ByWallet
	})
}

// save replaces the file whole, and returns once it would survive a power cut.
func (j *journal) save(r *record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := textfile.Replace(j.path, text); err != nil {
		return fmt.Errorf("noting the transaction: %w; free some space there, and run the same command again", err)
	}
	return nil
}

func (j *journal) clear() error {
	if err := os.Remove(j.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
