package books

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"

	"zqagent/trade"
)

func TestANamesakeSharesTheSymbolOrTheAddress(t *testing.T) {
	token := func(symbol string, address byte) trade.Token {
		return trade.Token{Currency: trade.Currency{Symbol: symbol}, Address: common.Address{address}}
	}
	state := &State{Positions: map[string]*trade.Position{"WBTC": {Token: token("WBTC", 1)}}}
	clashes := func(other trade.Token) bool {
		_, found := state.Namesake(other)
		return found
	}
	assert.True(t, clashes(token("BTC", 1)))
	assert.True(t, clashes(token("WBTC", 2)))
	assert.False(t, clashes(token("WBTC", 1)))
	assert.False(t, clashes(token("LINK", 2)))

	state.Positions["BTC"] = &trade.Position{Token: token("BTC", 1)}
	assert.False(t, clashes(token("BTC", 1)), "a position that the first release opened beside another can be sold")
}
