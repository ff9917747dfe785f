package devnet

import (
	"fmt"
	"maps"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/contracts/dev/world"
)

// MovePool moves a token's pools to a dollar price until the next step, and
// leaves its feed alone.
func (d *Devnet) MovePool(symbol string, usd float64) error {
	return d.lever(symbol, func(b *world.Batch, _ Token) {
		prices := maps.Clone(d.prices)
		prices[symbol] = usd
		b.SetPools(prices)
	})
}

// SetFeed gives a token's feed a round, and leaves its pools alone. The price
// may be zero or negative. An updatedAt of zero stands for now.
func (d *Devnet) SetFeed(symbol string, usd float64, updatedAt int64) error {
	return d.lever(symbol, func(b *world.Batch, token Token) { b.SetFeed(token.Feed, usd, updatedAt) })
}

// Transfer sends the owner's tokens. The owner starts with plenty of each.
func (d *Devnet) Transfer(symbol string, to common.Address, units *big.Int) error {
	return d.lever(symbol, func(b *world.Batch, token Token) { b.Transfer(token, to, units) })
}

// Do mines a block of whatever else a test needs: a grant, a revocation, a call by the owner.
func (d *Devnet) Do(fill func(*world.Batch)) error {
	return d.act(func(b *world.Batch) error {
		fill(b)
		return b.Seal(0)
	})
}

// Reorg replaces the last blocks with empty ones, and the node forgets their
// transactions. It cannot undo a step, a lever or a finalized block.
func (d *Devnet) Reorg(blocks int) error {
	return d.locked(func() error {
		depth := min(d.geth.head().Number.Uint64()-d.lastOwn, finalityBlocks)
		if blocks < 1 || uint64(blocks) > depth {
			return fmt.Errorf("cannot replace %d blocks: the last %d can be", blocks, depth)
		}
		return d.geth.replace(uint64(blocks))
	})
}

// lever mines what waits first, as Step does.
func (d *Devnet) lever(symbol string, fill func(*world.Batch, Token)) error {
	token := d.Info().Token(symbol)
	if token.Symbol == "" {
		return fmt.Errorf("the devnet has USDC, WETH and WBTC, not %q", symbol)
	}
	return d.Do(func(b *world.Batch) { fill(b, token) })
}
