// Package textfile reads the text files that users give, and writes files whole.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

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

// Read decodes a file of at most bytesMax bytes. Its errors leave the path out,
// since a common slip is to give a secret in its place.
func Read(path string, bytesMax int) (string, error) {
	var content []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, int64(bytesMax)+1))
	}
	if err != nil {
		return "", errors.Unwrap(err) // os wraps each of its errors with the path
	}
	if len(content) > bytesMax {
		return "", fmt.Errorf("it is larger than %d KiB", bytesMax>>10)
	}
	return Decode(content)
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
