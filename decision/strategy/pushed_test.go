package strategy

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhateverRemembersAnInputNeedsItsPast(t *testing.T) {
	for text, want := range map[string]bool{
		`enter: input("a") > sma(close, 3) and input("b")[1] > 0`:           false,
		`enter: abs(input("A")) > profit_pct`:                               false,
		`enter: crossover(input("a"), 0)`:                                   true,
		`enter: sma(2 * input("A"), 3) > 0`:                                 true,
		`enter: at("1d", input("a")) > 0`:                                   true,
		`enter: of("WBTC", input("a")) > 0`:                                 true,
		"values: {last: 'input(\"a\") ?? last[1] ?? 0'}\nenter: 'last > 0'": true,
	} {
		assert.Equal(t, want, program(t, text).NeedsPastOf("a"), text)
	}
}
