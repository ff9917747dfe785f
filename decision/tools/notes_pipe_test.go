package tools

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANotesFolderThatIsAPipeIsNotWaitedFor(t *testing.T) {
	env := &Env{Sources: Sources{NotesDir: filepath.Join(t.TempDir(), "notes")}}
	require.NoError(t, syscall.Mkfifo(env.NotesDir, 0o600))
	_, err := env.openNotes()
	require.ErrorContains(t, err, "check llm.notes_dir")
}
