package route

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func find(name string) (common.Address, error) {
	if len(name) != 1 {
		return common.Address{}, fmt.Errorf("no token %s", name)
	}
	return common.Address{strings.ToUpper(name)[0]}, nil
}

func name(token common.Address) string { return string(token[:1]) }

var base, token = common.Address{'A'}, common.Address{'Z'}

func TestARouteReadsTheSameHoweverItIsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"A/500/Z":                    "A/500/Z",
		"z/v2/a":                     "A/V2/Z",
		" A, 500, B, 3000, Z ":       "A/500/B/3000/Z",
		"Z>100>C>10000>B>500>A":      "A/500/B/10000/C/100/Z",
		"A/500/B/10000/C/100/Z/":     "A/500/B/10000/C/100/Z",
		"A / 0500 / B / 3000 / Z   ": "A/500/B/3000/Z",
	} {
		r, err := Parse(text, base, token, find)
		require.NoError(t, err, text)
		assert.Equal(t, want, r.Text(name))
		assert.Equal(t, r, r.Reverse().Reverse())
		for _, packed := range [][]byte{r.Pack(), r.Reverse().Pack()} {
			unpacked, isV3 := Unpack(packed, base, token)
			assert.Equal(t, !r.V2(), isV3, text)
			assert.Equal(t, r, unpacked)
		}
	}
}

func TestWhatIsNoRouteIsRefusedWithTheReason(t *testing.T) {
	for text, reason := range map[string]string{
		"":                            "write it as in",
		"A/Z":                         "write it as in",
		"A/500/B/500/C/500/D/500/Z":   "1 to 3 pools",
		"A/0.05/Z":                    "no fee tier",
		"A/0/Z":                       "no fee tier",
		"A/-500/Z":                    "no fee tier",
		"A/99999999999999999999999/Z": "no fee tier",
		"A/V2/B/500/Z":                "V2 for a route of one pool",
		"A/500/DOGE/500/Z":            "no token DOGE",
		"A/500/B/500/A/500/Z":         "comes to A twice",
		"A/500/B":                     "does not join",
		"B/500/Z":                     "does not join",
	} {
		_, err := Parse(text, base, token, find)
		assert.ErrorContains(t, err, reason, text)
	}
}

func TestAContractsAnswerIsAPathOnlyIfWholeAndBetweenTheRightTokens(t *testing.T) {
	good := Direct(base, 500, common.Address{'B'}).Then(500, common.Address{'C'}).Then(500, token).Pack()
	for length := range len(good) {
		_, ok := Unpack(good[:length], base, token)
		assert.False(t, ok, length)
	}
	_, ok := Unpack(append(good, good[common.AddressLength:]...), base, token)
	assert.False(t, ok)
	_, ok = Unpack(Direct(base, feeWhole, token).Pack(), base, token)
	assert.False(t, ok)
}
