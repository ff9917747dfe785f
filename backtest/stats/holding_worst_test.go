package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDeepestFallHasItsOwnPeakBottomAndRecovery(t *testing.T) {
	fall := func(values ...float64) *Fall {
		c := Curve{Start: 100, Values: values}
		for i := range values {
			c.Times = append(c.Times, int64(i)*day)
		}
		return c.DeepestFall()
	}
	// The later fall is larger in money, and the earlier as a share.
	assert.Equal(t, "50.0%, from a peak on 1970-01-02 to a bottom on 1970-01-05. It had recovered on "+
		"1970-01-07, 5d after the peak.",
		fall(100, 100, 60, 90, 50, 99, 100, 1000, 600, 1100).Sentence())
	assert.Equal(t, "20.0%, from a peak on 1970-01-03 to a bottom on 1970-01-04. It had not recovered by the end.",
		fall(100, 90, 100, 80, 99).Sentence(), "a recovery of one day parts two falls")
	assert.Nil(t, fall(100, 100, 120))
}
