package app

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAStuckReaderLosesWholeLinesAndHoldsNobodyUp(t *testing.T) {
	reader, writer := io.Pipe()
	dropped := make(chan int, 1)
	q := NewOutputQueue(writer, func(writes int) { dropped <- writes })
	line := strings.Repeat("x", 1023) + "\n"
	const lines = 3 * queueBytesMax / 1024
	for range lines {
		_, err := io.WriteString(q, line)
		require.NoError(t, err)
	}
	go func() {
		q.Close(time.Hour)
		_ = writer.Close()
	}()
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	kept := len(text) / len(line)
	require.Equal(t, strings.Repeat(line, kept), string(text))
	require.GreaterOrEqual(t, len(text), queueBytesMax)
	require.Equal(t, lines, kept+<-dropped)
}

func TestCloseGivesUpOnAReaderThatNeverReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		defer reader.Close()
		q, began := NewOutputQueue(writer, nil), time.Now()
		fmt.Fprintln(q, "unread")
		q.Close(time.Second)
		require.Equal(t, time.Second, time.Since(began))
	})
}
