package report

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"zqagent/internal/lists"
)

func TestThinningKeepsEveryHighAndLowInItsPlace(t *testing.T) {
	values := slices.Repeat([]float64{-5}, 70_000)
	values[30_001], values[30_002], values[69_990] = 0, -9, -20 // a recovery of one candle, and two bottoms
	kept := thin(values)
	assert.Subset(t, kept, []int{0, 30_001, 30_002, 69_990, 69_999})
	assert.True(t, slices.IsSorted(kept))
	assert.LessOrEqual(t, len(kept), 4*stretchesMax)
	assert.Equal(t, []int{0, 1, 2}, thin([]float64{1, 1, 1}))
}

func TestOnlyAMarkThatAnotherCoversIsLeftOut(t *testing.T) {
	neighbours := []spot{{50, 50}, {50.01, 50}}
	assert.Len(t, withRoom(neighbours), 2)
	crowd := append(slices.Repeat(neighbours, marksMax), spot{50, 60})
	assert.Equal(t, []spot{{50, 50}, {50, 60}}, withRoom(crowd))
}

func TestAPhoneHasSeveralRoundDatesOverAnySpan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for seconds := int64(600); seconds < 100*365*86400; seconds += seconds / 20 {
		from := random.Int64N(1.7e9)
		count := len(timeAxis{from, from + seconds}.ticks(narrowGaps))
		assert.True(t, count >= 3 && count <= narrowGaps+1, "%d dates over %d seconds from %d", count, seconds, from)
	}
	day := func(year int, month time.Month) int64 { return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).Unix() }
	texts := lists.Map(timeAxis{day(2024, 10), day(2025, 7)}.ticks(narrowGaps),
		func(t tick) string { return t.Text + " " + t.Under })
	assert.Equal(t, []string{"Nov 2024", "Jan 2025", "Mar 2025", "May 2025", "Jul 2025"}, texts)
}
