package llm

import (
	"strings"

	"zqagent/trade"
)

// listPrices are dollars for a million tokens, read and written. Where writing
// to the prompt cache costs more than plain input, that is the input's price.
var listPrices = map[string][2]string{
	"gpt-6-luna":    {"0.125", "0.50"},
	"gpt-6-sol":     {"2.50", "10"},
	"gpt-6.1-terra": {"1", "5"},
	"gpt-6.1-sol":   {"2", "10"},
	"gpt-5.4-mini":  {"0.75", "4.50"},
}

// ListPrice returns a model's published price, or nil if that is not built in.
func ListPrice(model string) *Price {
	price, known := listPrices[strings.TrimPrefix(model, "openai/")]
	if !known {
		return nil
	}
	return &Price{trade.USD.MustParse(price[0]), trade.USD.MustParse(price[1])}
}
