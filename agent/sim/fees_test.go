package sim

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// highestTip runs a quarter of an hour without faults, but for what a test does
// in each turn, and returns the highest tip that was signed.
func highestTip(t *testing.T, turn func(*world)) (highest int64) {
	w := newWorld(0, noBug)
	w.faults, w.chain.private, w.scales, w.eager = faults{}, false, false, true
	w.shocks.kind = noShock
	w.copies[0] = w.start()
	for range 180 {
		w.pass(5)
		turn(w)
		require.NoError(t, w.copies[0].cycle())
	}
	require.NotEmpty(t, w.chain.signed)
	for _, signed := range w.chain.signed {
		highest = max(highest, signed.tip)
	}
	return highest
}

func TestFeesRiseOnlyWhileBlocksPassATransactionOver(t *testing.T) {
	const going = gwei / 100
	require.EqualValues(t, going, highestTip(t, func(w *world) {
		w.sendsFail = true
		w.chain.mine(w.now.Unix(), true)
	}), "no node takes it")
	require.EqualValues(t, going, highestTip(t, func(*world) {}), "the node is stalled")
	require.Greater(t, highestTip(t, func(w *world) { w.chain.mine(w.now.Unix(), false) }), int64(2*going))
}
