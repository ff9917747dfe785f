//go:build !race

package candlefile

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTooManyRowsAreRefusedBeforeTheyAreKept(t *testing.T) {
	// A gzip file may be several, joined.
	part := gzipped(strings.Repeat("1700000000,1\n", 101_000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readText(gzipped("time,close\n")+strings.Repeat(part, 100), Options{})
	runtime.ReadMemStats(&after)
	require.ErrorIs(t, err, errTooManyRows)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(rowsMax*48), "it allocated room for every candle")

	text := []byte("time,close\n")
	for i := range int64(rowsUncountedMax + 10) {
		text = append(strconv.AppendInt(text, 1_500_000_000+60*i, 10), ",1\n"...)
	}
	file, err := readText(string(text), Options{})
	require.NoError(t, err)
	assert.Len(t, file.Candles, rowsUncountedMax+10)
}
