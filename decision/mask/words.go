package mask

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

var wrapped = regexp.MustCompile(`^(?i:w|cb)(.{3,})$`)

// fullNames are what people write for a symbol.
var fullNames = map[string]string{"BTC": "|bitcoin", "ETH": "|ether(?:eum)?"}

// Renamer returns a function that renames tokens in what a person has written, wherever
// one stands as a word. Bitcoin and ether lose their names even if they are not traded.
func (m *Mask) Renamer() func(text string) string {
	symbols := slices.Concat(m.Symbols, []string{"BTC", "ETH"})
	patterns := lists.Map(symbols, symbolPattern)
	return func(text string) string {
		for i, pattern := range patterns {
			text = pattern.ReplaceAllString(text, "${1}"+m.Name(symbols[i])+"${2}")
		}
		return text
	}
}

// symbolPattern matches a symbol as a word, wrapped or bare: btc_trend gives away WBTC too.
func symbolPattern(symbol string) *regexp.Regexp {
	bare := wrapped.ReplaceAllString(cmp.Or(plain.Flat(symbol), "TOKEN"), "$1")
	names := regexp.QuoteMeta(bare) + fullNames[strings.ToUpper(bare)]
	return regexp.MustCompile(`(?i)(\b|_|\d)(?:w|cb)?(?:` + names + `)(\b|_|\d|usd)`)
}
