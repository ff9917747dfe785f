package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"zqagent/internal/plain"
	"zqagent/internal/textfile"
)

const (
	noteBytesMax = 256 << 10
	// pageBytes leaves room in a tool's output to say that there is more.
	pageBytes = outputBytesMax - 512
	// A search reads at most so many entries of the folder, and so many bytes.
	entriesMax       = 500
	searchedBytesMax = 4 << 20
)

// openNotes returns the notes folder, which no path or link can leave.
func (e *Env) openNotes() (*os.Root, error) {
	// Stat comes first, because opening a pipe would wait for its writer.
	if info, err := os.Stat(e.NotesDir); err == nil && info.IsDir() {
		if root, err := os.OpenRoot(e.NotesDir); err == nil {
			return root, nil
		}
	}
	return nil, errors.New("the notes folder cannot be opened; check llm.notes_dir")
}

func hidden(name string) bool { return name != "." && strings.HasPrefix(name, ".") }

// readNote masks secrets before anything is cut, since half of one would pass.
func (e *Env) readNote(root *os.Root, name string) (string, error) {
	// Stat comes first, because opening a pipe would wait for its writer.
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New(`there is no such note; the path "." lists them`)
	case errors.Is(err, fs.ErrPermission):
		return "", fs.ErrPermission
	case err != nil:
		return "", errors.New("it is not inside the notes folder")
	case !info.Mode().IsRegular():
		return "", errors.New("it is not an ordinary file")
	case info.Size() > noteBytesMax:
		return "", fmt.Errorf("it is larger than %d KiB", noteBytesMax>>10)
	}
	file, err := root.Open(name)
	if err != nil {
		return "", errors.New("it cannot be opened")
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, noteBytesMax))
	if err != nil {
		return "", errors.New("it cannot be read")
	}
	text, err := textfile.Decode(data)
	return e.Secrets.String(text), err
}

// listNotes names the files under a folder, hidden ones aside.
func listNotes(root *os.Root, dir string) []string {
	var names []string
	seen := 0
	_ = fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > entriesMax:
			return fs.SkipAll
		case err != nil || entry.IsDir() && hidden(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && !hidden(entry.Name()):
			names = append(names, name)
		}
		return nil
	})
	return names
}

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty"`
}

func readFile(_ context.Context, env *Env, args readArgs) (string, error) {
	name := path.Clean(filepath.ToSlash(args.Path))
	refuse := func(why any) (string, error) {
		return "", fmt.Errorf("cannot read %s: %v", plain.Quote(args.Path, 100), why)
	}
	if !filepath.IsLocal(name) {
		return refuse("it is not inside the notes folder")
	}
	if slices.ContainsFunc(strings.Split(name, "/"), hidden) {
		return refuse("hidden files are no notes")
	}
	root, err := env.openNotes()
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err == nil && info.IsDir() {
		return "Notes:\n" + strings.Join(listNotes(root, name), "\n"), nil
	}
	text, err := env.readNote(root, name)
	if err != nil {
		return refuse(err)
	}
	if args.Offset < 0 || args.Offset > len(text) {
		return refuse(fmt.Sprintf("offset must be from 0 to %d", len(text)))
	}
	end := min(len(text), args.Offset+pageBytes)
	for end > args.Offset && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	page := strings.ToValidUTF8(text[args.Offset:end], "")
	if end < len(text) {
		page += fmt.Sprintf("\n(it goes on at offset %d)", end)
	}
	return page, nil
}

// notes returns every line of the notes. Files that cannot be read are passed over.
func (e *Env) notes(ctx context.Context) ([]MemoryItem, error) {
	if e.NotesDir == "" {
		return nil, nil
	}
	root, err := e.openNotes()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var items []MemoryItem
	read := 0
	for _, name := range listNotes(root, ".") {
		if ctx.Err() != nil || read > searchedBytesMax {
			break
		}
		text, _ := e.readNote(root, name)
		read += len(text)
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line != "" {
				items = append(items, Quoted(plain.Line(name, 100), line))
			}
		}
	}
	return items, nil
}
