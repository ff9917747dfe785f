package compat

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type object = map[string]any

// decode reads JSON with its numbers exact.
func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value), "%.2000s", text)
	return value
}

func encode(t *testing.T, value any) string {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	require.NoError(t, encoder.Encode(value))
	return text.String()
}

// member returns a key of a JSON object, which must have it.
func member[T any](t *testing.T, value any, key string) T {
	t.Helper()
	members, _ := value.(object)
	found, present := members[key].(T)
	require.True(t, present, "the key %q is gone, or has another type, in %.500s", key, encode(t, value))
	return found
}

// addShape notes the type of every key in a JSON value. A key that is seen with
// several types, in a list or in another call, has them all.
func (f facts) addShape(path string, value any) {
	kind := "null"
	switch value := value.(type) {
	case object:
		kind = "object"
		for key, inner := range value {
			f.addShape(path+"."+key, inner)
		}
	case []any:
		kind = "list"
		for _, item := range value {
			f.addShape(path+"[]", item)
		}
	case json.Number:
		kind = "number"
	case string:
		kind = "string"
	case bool:
		kind = "boolean"
	}
	f.addAlternative(path, kind)
}

func (f facts) addAlternative(name, value string) {
	values := []string{value}
	if f[name] != "" {
		values = append(strings.Split(f[name], " or "), value)
	}
	slices.Sort(values)
	f[name] = strings.Join(slices.Compact(values), " or ")
}

// listedMax is the longest list whose items are noted one by one.
const listedMax = 100

// addValues notes the value of every key in a JSON value. A long list is noted
// as one digest for each key of its items.
func (f facts) addValues(path string, value any) {
	switch value := value.(type) {
	case object:
		for key, inner := range value {
			f.addValues(path+"."+key, inner)
		}
	case []any:
		f[path+" length"] = strconv.Itoa(len(value))
		if len(value) > listedMax {
			f.addDigests(path, value)
			return
		}
		for i, item := range value {
			f.addValues(fmt.Sprintf("%s[%d]", path, i), item)
		}
	case json.Number:
		f[path] = value.String()
		// The last digits of a float depend on the processor and on the order of a sum.
		if x, err := value.Float64(); err == nil && strings.ContainsAny(f[path], ".eE") {
			f[path] = strconv.FormatFloat(x, 'g', 12, 64)
		}
	case string:
		f[path] = strconv.Quote(value)
	case bool:
		f[path] = strconv.FormatBool(value)
	default:
		f[path] = "null"
	}
}

func (f facts) addDigests(path string, items []any) {
	columns := map[string][]byte{}
	for i, item := range items {
		row := facts{}
		row.addValues(path+"[]", item)
		for name, value := range row {
			columns[name] = fmt.Appendf(columns[name], "%d %s\n", i, value)
		}
	}
	for name, column := range columns {
		f[name] = fmt.Sprintf("digest %.8x", sha256.Sum256(column))
	}
}

func TestShapeCheckNamesTheKeyThatBroke(t *testing.T) {
	const text = `{"profit": "1.50", "errors": [], "trades": [{"pnl": null}, {"pnl": 2}]}`
	released := facts{}
	released.addShape("$", decode[any](t, text))
	for _, c := range []struct{ old, new, broken string }{
		{`"pnl": 2`, `"pnl": 3.5, "fee": 1`, ""},
		{`"profit"`, `"gain"`, "$.profit is gone; it was string"},
		{`"1.50"`, `1.50`, "$.profit was string, and is now number"},
		{`[]`, `null`, "$.errors was list, and is now null"},
		{`2`, `"2"`, "$.trades[].pnl was null or number, and is now null or string"},
	} {
		today := facts{}
		today.addShape("$", decode[any](t, strings.Replace(text, c.old, c.new, 1)))
		require.Equal(t, c.broken, strings.Join(breaks(released, today, nil), "\n"))
	}
}

func TestValueCheckNamesTheKeyThatDiffers(t *testing.T) {
	text := `{"sharpe": 0.30000000000000004, "wei": 1000000000000000001, "trades": [` +
		strings.Repeat(`{"token": "WETH", "profit": 1}, `, listedMax) + `{"token": "WBTC", "profit": 4.238913}]}`
	released := facts{}
	released.addValues("$", decode[any](t, text))
	for _, c := range []struct{ old, new, broken string }{
		{`0.30000000000000004`, `0.3`, "^$"},
		{`"WBTC"`, `"WBTC", "swaps": 2`, "^$"},
		{`0.30000000000000004`, `0.300000001`, `^\$.sharpe was 0.3, and is now 0.300000001$`},
		{`1000000000000000001`, `1000000000000000002`, `^\$.wei was \d+1, and is now \d+2$`},
		{`4.238913`, `4.238914`, `^\$.trades\[\].profit was digest \w+, and is now digest \w+$`},
	} {
		today := facts{}
		today.addValues("$", decode[any](t, strings.Replace(text, c.old, c.new, 1)))
		require.Regexp(t, c.broken, strings.Join(breaks(released, today, nil), "\n"))
	}
}
