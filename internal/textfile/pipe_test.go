package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPipeOrADeviceIsNeverReadWithoutEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	_, err := Read(path, 100)
	assert.ErrorContains(t, err, "nothing writes to")
	_, err = Ordinary(path)
	assert.ErrorContains(t, err, "no ordinary file")

	writer, err := os.OpenFile(path, os.O_RDWR, 0)
	require.NoError(t, err)
	usual := pipeWait
	pipeWait = time.Millisecond
	_, err = Read(path, 100)
	pipeWait = usual
	assert.ErrorContains(t, err, "did not end")

	go func() {
		// More than a pipe holds, so the write ends only once Read has opened it.
		_, _ = writer.Write([]byte(strings.Repeat("a", 2<<20)))
		_ = writer.Close()
	}()
	text, err := Read(path, 2<<20)
	require.NoError(t, err)
	assert.Len(t, text, 2<<20)

	_, err = Read("/dev/zero", 1<<10)
	assert.ErrorContains(t, err, "larger than 1 KiB")
}
