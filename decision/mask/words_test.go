package mask

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryTokenIsRenamedInWhatAPersonWrote(t *testing.T) {
	rename := New(0, 0, []string{"WETH", "LINK"}, nil).Renamer()
	for written, shown := range map[string]string{
		"eth_funding":                     "TOKEN_funding",
		"Ethereum's fees, in ether":       "TOKEN's fees, in TOKEN",
		"link_flows against cbBTC":        "OTHER1_flows against OTHER",
		"funding of LINKUSDT and Bitcoin": "funding of OTHER1USDT and OTHER",
		"whether a method is linked":      "whether a method is linked",
	} {
		assert.Equal(t, shown, rename(written))
	}
}
