package agent

import (
	"context"
	"errors"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/agent/risk"
	"zqagent/trade"
)

const (
	// moveWait spaces the tries to move savings, by the chain's clock. It doubles with each move that
	// is sent in vain, so that a lender that makes them revert burns little gas.
	moveWait             = 10 * time.Minute
	moveWaitDoublingsMax = 7
)

// savings lends the base that the agent has no use for, once the owner has pinned a lender.
type savings struct {
	*shared
	orders *orders
	// triedAt is the block time of the last try, at the vault's count of triedMoves, and refusal why it failed.
	triedAt    int64
	triedMoves uint64
	refusal    string
	// sent counts the moves that were sent at that count.
	sent int
}

func lends(look *trade.ChainState) bool {
	return look.Savings != nil && look.Savings.Lender != (common.Address{})
}

// move comes last in a cycle, and only when no order needs the key or the cash.
func (s *savings) move(ctx context.Context, c *cycle) error {
	state, look := s.books.State(), c.look
	if c.swapped || c.answerWaits || len(state.Ledger.Provisional()) > 0 || s.venue.Busy(look, "") {
		return nil
	}
	order := risk.SavingsMove(look, state, s.SavingsBufferPct, s.books.Control().BuyingPaused)
	if order == nil {
		s.refusal = ""
		return nil
	}
	if look.Savings.Moves != s.triedMoves {
		s.triedMoves, s.triedAt, s.sent, s.refusal = look.Savings.Moves, 0, 0, ""
	}
	if s.sent > 0 {
		s.refusal = "the last move reverted, or was not mined"
	}
	if s.triedAt != 0 && look.Time-s.triedAt < seconds(moveWait)<<min(s.sent, moveWaitDoublingsMax) {
		return nil
	}
	s.triedAt = look.Time
	order.Deadline = look.Time + seconds(s.Deadline)
	send, err := s.venue.Prepare(ctx, look, order)
	if err != nil {
		if !errors.Is(err, trade.ErrNonceBusy) {
			s.refusal = err.Error()
		}
		return nil
	}
	s.sent, s.refusal = s.sent+1, ""
	if err = send(ctx); err != nil && s.books.Holding() {
		s.orders.raiseUnsent(look, err)
		return nil
	}
	return err
}

func (s *savings) raiseAlerts(look *trade.ChainState) {
	if !lends(look) {
		return
	}
	const remedy = ". Stops sell as ever, and buys use what can be had. The owner can run zqagent vault savings off"
	if trouble := risk.LenderTrouble(look); trouble != "" {
		s.alerts.raise("savings", trouble+", so nothing more is lent"+remedy)
	} else if s.refusal != "" {
		s.alerts.raise("savings", "savings cannot be moved, as when the lender is frozen: "+s.refusal+remedy)
	}
}
