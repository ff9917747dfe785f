package guard

import (
	"fmt"
	"slices"

	"zqagent/statemgr/books"
)

// adoptIfBetter takes the agent's books in place of the guard's, where they have swaps that the node
// cannot give. Without that, a guard on a node that prunes could never begin. The guard keeps its
// own transactions and troubles.
func (g *Guard) adoptIfBetter(own *books.State, cycleErr error) {
	theirs := g.agentBooks()
	if theirs == nil || cycleErr == nil || theirs.Ledger.Swaps <= own.Ledger.Swaps {
		return
	}
	adopted := theirs.Clone()
	adopted.Seq, adopted.Journal = own.Seq+1, slices.Clone(own.Journal)
	adopted.Errors, adopted.Status = slices.Clone(own.Errors), own.Status
	g.store.replace(adopted)
	g.books.Distrust()
	g.Wake()
	g.opts.Log.Info(fmt.Sprintf("the node did not give the vault's history, "+
		"so the guard carries on from the agent's books, which have %d swaps", adopted.Ledger.Swaps))
}
