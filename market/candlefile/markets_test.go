package candlefile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSeveralMarketsAreNamedWhateverTheirColumnIsCalled(t *testing.T) {
	const ours, theirs = "{s},row{i}a,0xaaaa,{O},{H},{L},{C},{V}\n", "{s},row{i}b,0xbbbb,1,2,1,2,3\n"
	const header = "date,id,pool.id,open,high,low,close,volume\n"
	for name, text := range map[string]string{
		"one after the other":      header + rows(ours) + rows(theirs),
		"in turns":                 header + rows(ours+theirs),
		"behind an impossible row": header + rows(ours) + strings.Replace(rows(theirs), ",1,2,1,2,", ",0,2,0,0,", 1),
	} {
		_, err := readText(text, Options{})
		require.ErrorIs(t, err, ErrAmbiguous, name)
		assert.Regexp(t, `2 markets in column 3.*"0xaaaa" "0xbbbb".*--symbol`, err.Error(), name)
		file, err := readText(text, Options{Symbol: "0xAAAA"})
		require.NoError(t, err, name)
		assert.Equal(t, made, file.Candles, name)
	}
	_, err := readText(header+rows(ours)+rows("{s},row{i}b,0xaaaa,1,2,1,2,3\n"), Options{})
	assert.ErrorContains(t, err, "has the same time", "a column of ids is none of markets")
}
