package candlefile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/internal/testenv"
)

func valuesOf(t *testing.T, text, column string) ([]Value, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "values.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return ReadValues(path, column)
}

func TestValuesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	want := []Value{{1705104000, -0.0001}, {1705190400, 0}, {1705276800, 2.5}}
	for name, text := range map[string]string{
		"clean":         "time,value\n2024-01-13T00:00:00Z,-0.0001\n2024-01-14T00:00:00Z,0\n2024-01-15T00:00:00Z,2.5\n",
		"no header":     "1705104000,-1e-4\n1705190400,0\n1705276800,2.5",
		"milliseconds":  "fundingTime,symbol,fundingRate\n1705104000005,ETH,-0.0001\n1705190400000,ETH,0\n1705276800001,ETH,2.5\n",
		"spreadsheet":   "\ufeffDatum;Wert\r\n15.01.2024;2,5\r\n14.01.2024;0\r\n13.01.2024;-0,0001\r\n;\r\n",
		"month first":   "date,rate\n01/13/2024,-0.0001\n01/14/2024,0\n01/15/2024,2.5\n",
		"data frame":    ",date,rate\n0,2024-01-13,-0.0001\n1,2024-01-14,0\n2,2024-01-15,2.5\n3,2024-01-16,NaN\n",
		"repeats, gaps": "time,other,value\n2024-01-15,7,2.5\n2024-01-13,7,-0.0001\n# a note\n2024-01-15,7,2.5\n2024-01-14,7,0\n2024-01-12,7,\n",
		"accounts":      "time,value\n2024-01-13,(0.0001)\n2024-01-14,0\n2024-01-15,2.5\nTotal,2.4999\nSource: our desk\n",
		"JSON":          `{"data": [{"value": "2.5", "timestamp": "1705276800"}, {"value": "0", "timestamp": "1705190400"}, {"value": "-0.0001", "timestamp": "1705104000"}]}`,
	} {
		values, err := valuesOf(t, text, "")
		assert.NoError(t, err, name)
		assert.Equal(t, want, values, name)
	}
	values, err := valuesOf(t, "time,value\n2024-01-13,7\n", "")
	require.NoError(t, err)
	assert.Equal(t, []Value{{1705104000, 7}}, values)
}

func TestValuesThatAreUnsureAreRefused(t *testing.T) {
	for text, says := range map[string]string{
		"":             "it is empty; give a file with the columns time and value",
		"time,value\n": "no row holds a time and a number",
		"time,value\n2024-01-13,1\n2024-01-14,high\n2024-01-15,1\n": `line 3: the value "high" is not a number`,
		"time,value\n2024-01-13,1\n2024-01-14,inf\n2024-01-15,1\n":  "line 3",
		"time,value\n2024-01-13,1\n2024-01-14,1\nsoon,2\n":          `line 4: "soon" is not a date`,
		"time,value\n2024-01-13,1\n2024-01-13,2\n":                  "both 1 and 2 for 2024-01-13",
		"time,a,b\n2024-01-13,1,2\n2024-01-14,1,2\n":                "could be the value",
		"time,value\n01/02/2024,1\n02/02/2024,2\n":                  "day or the month",
	} {
		_, err := valuesOf(t, text, "")
		assert.ErrorContains(t, err, says, text)
	}
	values, err := valuesOf(t, "time,a,b\n2024-01-13,1,2\n", "B")
	require.NoError(t, err)
	assert.Equal(t, []Value{{1705104000, 2}}, values)
	_, err = valuesOf(t, "time,a,b\n2024-01-13,1,2\n", "c")
	assert.ErrorContains(t, err, `one of "time, a, b"`)
}

func TestRealSeriesAreReadWhole(t *testing.T) {
	for name, count := range map[string]int{"fear-greed.csv": 2487, "clean/eth-funding-8h.csv": 4383} {
		values, err := ReadValues(testenv.Shared(t, "data/"+name), "")
		require.NoError(t, err)
		assert.Len(t, values, count)
	}
}
