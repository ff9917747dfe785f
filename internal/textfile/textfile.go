// Package textfile reads the text files that users give, and writes files whole.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoded turns bytes into text: UTF-16 behind a byte order mark, and otherwise
// UTF-8, which goes through check. Nothing else in the program decodes text.
func decoded(r io.Reader, check transform.Transformer) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(check))
}

// NewReader decodes a stream. Bytes that are not UTF-8 pass as they are: looking
// for them would add a third to the time that a file of candles takes.
func NewReader(r io.Reader) io.Reader { return decoded(r, transform.Nop) }

// ErrNotText is the error of a binary file.
var ErrNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")

// Decode returns a file's content as text, with every line ended by \n.
// Bytes that are not UTF-8 become U+FFFD.
func Decode(content []byte) (string, error) {
	text, err := io.ReadAll(decoded(bytes.NewReader(content), unicode.UTF8.NewDecoder()))
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", ErrNotText
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// pipeWait is how long a pipe or a terminal has to give all of a file. Tests shorten it.
var pipeWait = 10 * time.Second

// Read decodes a file of at most bytesMax bytes. It may be a pipe, but is never waited
// for without end. Its errors leave the path out, since a common slip is to give a
// secret in its place.
func Read(path string, bytesMax int) (string, error) {
	// Without O_NONBLOCK, opening a pipe waits for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", errors.Unwrap(err) // os wraps each of its errors with the path
	}
	defer file.Close()
	_ = file.SetReadDeadline(time.Now().Add(pipeWait)) // an ordinary file takes none, and needs none
	content, err := io.ReadAll(io.LimitReader(file, int64(bytesMax)+1))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return "", fmt.Errorf("it is a pipe or a device, and did not end in %s", pipeWait)
	} else if err != nil {
		return "", errors.Unwrap(err)
	}
	// A pipe that was read before is empty, and must not pass for a file that sets nothing.
	if info, err := file.Stat(); err == nil && info.Mode()&fs.ModeNamedPipe != 0 && len(content) == 0 {
		return "", errors.New("it is a pipe that nothing writes to")
	}
	if len(content) > bytesMax {
		return "", fmt.Errorf("it is larger than %d KiB", bytesMax>>10)
	}
	return Decode(content)
}

// Ordinary describes a file that is to be read again and again, and refuses a pipe, a
// device or a folder. Its errors name the path.
func Ordinary(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w; check the path", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is no ordinary file; name one", path)
	}
	return info, nil
}

// Replace writes a file that only its owner can read, and makes its folder. A
// crash leaves the old content or the new, never a part.
func Replace(path string, content []byte) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(folder)); err != nil {
		return err
	}
	// The new name survives a power cut only once its folder is synced.
	if dir, err := os.Open(folder); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every system can
	}
	return nil
}

// Create writes a file that only its owner can read. It never replaces one: that
// error matches fs.ErrExist.
func Create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // half a file would block the next try
	}
	return nil
}
