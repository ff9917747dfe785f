package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.uber.org/zap"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// ownershipAlert is the kind of alert about a position that the loop has disowned (stopped
// guarding), because the node could not show that its tokens are not the owner's.
const ownershipAlert = "ownership"

func isDisowning(f books.Fault, symbol string) bool { return f.Alert == ownershipAlert+" "+symbol }

func disowned(own *books.State, symbol string) bool {
	return slices.ContainsFunc(own.Errors, func(f books.Fault) bool { return isDisowning(f, symbol) })
}

// lastingDoubts keeps raising the ownership alerts that the loop has stopped raising. The agent may
// still hold such a position until the token is swapped or withdrawn, or its books say otherwise.
// theirs may be nil.
func lastingDoubts(own, theirs *books.State) (alerts []books.Alert) {
	for _, fault := range slices.Backward(own.Errors) {
		symbol, isDoubt := strings.CutPrefix(fault.Alert, ownershipAlert+" ")
		agentHasNone := theirs != nil && theirs.Ledger.Swaps >= own.Ledger.Swaps && theirs.Positions[symbol] == nil
		stands := slices.ContainsFunc(slices.Concat(own.Status.Alerts, alerts), func(a books.Alert) bool {
			return a.Key == fault.Alert
		})
		if isDoubt && !agentHasNone && !stands && untouchedSinceDisowned(own, symbol) {
			alerts = append(alerts, books.Alert{Key: fault.Alert, Message: fault.Message, Since: fault.Last})
		}
	}
	return alerts
}

// untouchedSinceDisowned reports whether the token has been neither swapped nor all withdrawn since
// its position was disowned. The ledger shows a disowning as a withdrawal and a deposit at one
// place.
func untouchedSinceDisowned(own *books.State, symbol string) bool {
	var next trade.Place
	for _, e := range slices.Backward(own.Ledger.Entries) {
		switch {
		case e.Token.Symbol != symbol || e.Kind == books.KindBurn:
		case e.Kind == books.KindFill || e.Link.TokenBalance.IsZero():
			return e.Kind == books.KindTransfer && e.Before != nil && e.Place == next
		default:
			next = e.Place
		}
	}
	return false
}

// adoptIfBetter takes the agent's books where they know what the node cannot tell the
// guard. Without that, a guard on a node that prunes, or has no logs, could never begin.
func (g *Guard) adoptIfBetter(own *books.State, cycleErr error) {
	switch theirs := g.agentBooks(); {
	case theirs == nil:
	case cycleErr != nil && theirs.Ledger.Swaps > own.Ledger.Swaps:
		g.adopt(own, theirs, "the node did not give the vault's history")
	case theirs.Ledger.Swaps >= own.Ledger.Swaps && g.canReclaim(own, theirs):
		g.adopt(own, theirs, "the node's logs did not show whose a position is")
	}
}

// canReclaim reports whether the agent has a position that the guard has disowned.
// Each is tried once, since the agent's books may leave the same doubt.
func (g *Guard) canReclaim(own, theirs *books.State) bool {
	for symbol, p := range theirs.Positions {
		if disowned(own, symbol) && g.reclaimed[symbol] != p.ID {
			return true
		}
	}
	return false
}

// carryWithdrawals books in the agent's books what the guard has seen withdrawn of their
// positions since the agent last read the chain. Tokens that came after that are the owner's.
func carryWithdrawals(own, theirs *books.State) (err error) {
	for _, e := range own.Ledger.Entries {
		p := theirs.Position(e.Token)
		if p == nil || e.Kind != books.KindTransfer || e.Block <= theirs.Reconciled.Block {
			continue
		}
		// Disowning a position is itself booked as a withdrawal of it.
		presumed := e.Before != nil && e.Link.TokenBalance.IsZero() && disowned(own, e.Token.Symbol)
		if !presumed && e.Link.TokenBalance.Cmp(p.Quantity) < 0 {
			err = errors.Join(err, theirs.Apply(new(books.Commit), &books.Counted{
				Place: e.Place, Token: e.Token, Balance: e.Link.TokenBalance, Rate: e.Rate,
			}))
		}
	}
	return err
}

// adopt takes the agent's books in place of the guard's. The guard keeps its own
// transactions and troubles, less its doubts about the agent's positions.
func (g *Guard) adopt(own, theirs *books.State, why string) {
	adopted := theirs.Clone()
	if err := carryWithdrawals(own, adopted); err != nil {
		g.opts.Log.Error("the guard cannot take the agent's books", zap.Error(err))
		return
	}
	adopted.Seq, adopted.Journal = own.Seq+1, slices.Clone(own.Journal)
	adopted.Errors, adopted.Status = slices.Clone(own.Errors), own.Status
	for symbol, p := range theirs.Positions {
		if disowned(own, symbol) {
			g.reclaimed[symbol] = p.ID
			adopted.Errors = slices.DeleteFunc(adopted.Errors, func(f books.Fault) bool {
				return isDisowning(f, symbol)
			})
		}
	}
	g.store.replace(adopted)
	g.books.Distrust()
	g.Wake()
	g.opts.Log.Info(fmt.Sprintf("%s, so the guard carries on from the agent's books, which have %d swaps",
		why, adopted.Ledger.Swaps))
}
