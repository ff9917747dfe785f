package plain

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNothingIsLeftThatSteersATerminalOrHides(t *testing.T) {
	const hostile = "  a\x1b[2J\u202e\u200b\x00\r\n\tb\u2028涨"
	require.Equal(t, "  a[2J\n\tb涨", Lines(hostile))
	require.Equal(t, "  a[2J   b 涨", Flat(hostile))
	require.Equal(t, "a[2J b 涨", Line(hostile, 8))
	require.Equal(t, "a[2J b…", Line(hostile, 7))
}

func TestTextIsCutBetweenCharacters(t *testing.T) {
	require.Equal(t, "涨涨涨", Clip("涨涨涨", 9))
	require.Equal(t, "涨…", Clip("涨涨涨", 8))
	require.Equal(t, `"a 'b' /"`, Quote("a\n\"b\" \\", 20))
}
