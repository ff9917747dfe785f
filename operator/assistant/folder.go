package assistant

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"
)

// filesMax bounds what an assistant can fill the folder with.
const filesMax = 1000

var (
	// fileNamePattern leaves out paths, hidden files, and whatever a flag would take for an option.
	fileNamePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN_ .()+-]*$`)
	symbolPattern   = regexp.MustCompile(`^\w[\w.+-]*$`)
)

// Folder is the only place in which an assistant can read and write files.
type Folder struct{ dir string }

// OpenFolder makes the folder if need be. It refuses one that holds any of the agent's own files,
// since an assistant could then read its secrets or change how it trades.
func OpenFolder(dir string, agentsFiles ...string) (*Folder, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("the assistant's folder cannot be made: %w; give --dir another", err)
	}
	folder, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range agentsFiles {
		target, err := filepath.EvalSymlinks(file)
		if file == "" || err != nil {
			continue // it names no file
		}
		for _, path := range []string{file, target} {
			if home, err := os.Stat(filepath.Dir(path)); err == nil && os.SameFile(home, folder) {
				return nil, fmt.Errorf("the assistant could read and change %s, which the agent uses; "+
					"give --dir a folder of its own", file)
			}
		}
	}
	return &Folder{dir}, nil
}

func (f *Folder) checkName(name string) error {
	if !fileNamePattern.MatchString(name) {
		return fmt.Errorf("%.80q is no file of the folder %s, and nothing outside it can be used; "+
			"give a plain name, such as mine.yaml", name, f.dir)
	}
	return nil
}

// path returns where a file of the folder is. A link does not count, since it may lead outside.
func (f *Folder) path(name string) (string, error) {
	if err := f.checkName(name); err != nil {
		return "", err
	}
	path := filepath.Join(f.dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("the folder %s has no ordinary file %s; list_files shows what it has", f.dir, name)
	}
	return path, nil
}

func (f *Folder) write(name, text string) error {
	if err := f.checkName(name); err != nil {
		return err
	}
	if extension := filepath.Ext(name); extension != ".yaml" && extension != ".yml" {
		return errors.New("a strategy's name must end in .yaml")
	}
	path := filepath.Join(f.dir, name)
	files, err := os.ReadDir(f.dir)
	if _, missing := os.Lstat(path); errors.Is(missing, fs.ErrNotExist) && len(files) >= filesMax {
		return fmt.Errorf("the folder has %d files, which is the most; write over an earlier strategy", filesMax)
	} else if err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o644) // it replaces a link, and does not follow it
}

func (f *Folder) list() (string, error) {
	files, err := os.ReadDir(f.dir)
	var names strings.Builder
	for _, file := range files {
		if file.Type().IsRegular() && fileNamePattern.MatchString(file.Name()) {
			names.WriteString(file.Name() + "\n")
		}
	}
	return names.String(), err
}
