package main

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/contracts/dev/world"
	"zqagent/internal/testing/testchain"
)

func TestTheBaseGetsANewFeedButNotAnotherTokens(t *testing.T) {
	onBothVaults(t, testchain.Options{}, func(_ *testing.T, r *ownerRig) {
		var successor common.Address
		r.Do(func(b *world.Batch) {
			successor = b.NewFeed()
			b.SetFeed(successor, 1, 0)
		})
		r.refused(2, "vault token add USDC --yes --feed "+r.Token("WETH").Feed.Hex(), "so it is not one of USDC")
		r.ok("vault token add USDC --yes --feed " + successor.Hex())
		r.refused(2, "vault token add USDC --yes --feed "+successor.Hex(), "is the vault's base")
	})
}
