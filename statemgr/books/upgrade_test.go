package books

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"zqagent/trade"
)

// upgraded adopts a position in block 9, in a vault that holds 4 WBTC.
func upgraded(id byte, quantity, cost string) Upgrade {
	adoption := swap(id, trade.Buy, quantity, cost).Fill
	adoption.Block, adoption.TokenUSD, adoption.BaseUSD = 9, trade.USD.MustParse("120"), par
	adoption.Link = &trade.Link{Sequence: 1, Head: common.Hash{7}, TokenBalance: wbtc.MustParse("4")}
	return Upgrade{Vault: common.Address{9}, Adoptions: []trade.Fill{adoption}, Seen: trade.Place{Block: 10}}
}

func TestMovedBooksHaveThePositionThatWasAdopted(t *testing.T) {
	for name, c := range map[string]struct {
		upgrade   Upgrade
		position  string
		reference float64
		movements int
	}{
		"the same":                 {upgraded(1, "3", "300"), "3 for 300", 100, 0},
		"less, after a withdrawal": {upgraded(1, "1", "300"), "1 for 100", 100, 2},
		"more, after a lost buy":   {upgraded(1, "4", "420"), "4 for 420", 100, 0},
		"another":                  {upgraded(2, "2", "240"), "2 for 240", 120, 2},
	} {
		s, out := holding(t), new(Commit)
		require.NoError(t, s.MoveTo(c.upgrade, out), name)
		require.Contains(t, summary(s), "700 USDC, 4 WBTC; position "+c.position, name)
		p := s.Position(wbtc)
		require.Equal(t, []any{c.upgrade.Adoptions[0].ID, common.Hash{7}, c.reference, uint64(1), c.movements},
			[]any{p.ID, p.Head, p.Reference, s.Ledger.Swaps, len(out.Movements())}, name)
	}
}

func TestAMoveThatAnOlderProgramTookForAWithdrawalIsUndone(t *testing.T) {
	s, out, upgrade := holding(t), new(Commit), upgraded(1, "3", "300")
	before := summary(s)
	for _, gone := range []*Counted{count(usdc, "0"), count(wbtc, "0")} {
		gone.Block = 9
		apply(t, s, gone, &Confirmed{1})
	}
	require.NoError(t, s.UndoMove(upgrade, out))
	require.NoError(t, s.MoveTo(upgrade, out))
	require.Equal(t, before, summary(s))
	require.Len(t, out.Undone, 2)
	require.Empty(t, out.Movements())
}
