package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

var priorities = [...]rpc.Priority{trade.Routine: rpc.Normal, trade.Watching: rpc.Watch, trade.Exiting: rpc.Exit}

// Observe implements agent.Venue.
func (v *Venue) Observe(ctx context.Context, urgency trade.Urgency) (*trade.ChainState, error) {
	look, err := v.node.Observe(rpc.WithPriority(ctx, priorities[urgency]))
	if errors.Is(err, rpc.ErrNodeBehind) {
		v.opts.Lagging()
	}
	return look, err
}

// Reconcile makes the books agree with a chain state. Start-up is no special case: every
// cycle takes back what a reorg removed, books what was mined since, calls the rest
// of any change in balance a transfer, and confirms what is deep enough. After an
// error the books are true of some earlier moment.
func (v *Venue) Reconcile(ctx context.Context, look *trade.ChainState) error {
	err := v.reconcile(ctx, look)
	v.assumeBalances(look)
	if err != nil {
		v.final = trade.Place{} // another node may know better
	}
	if errors.Is(err, rpc.ErrNodeBehind) {
		v.opts.Lagging()
	}
	return err
}

func (v *Venue) reconcile(ctx context.Context, look *trade.ChainState) error {
	if known := max(v.highest, anchor(&v.books.State().Ledger).Block); look.Block < known {
		return fmt.Errorf("%w: it is at block %d, and block %d has been seen", rpc.ErrNodeBehind, look.Block, known)
	}
	if look.Account.Nonce != v.nonce {
		v.nonce = look.Account.Nonce
		clear(v.untaken)
	}
	if err := v.undoReorg(ctx, look); err != nil {
		return err
	}
	explained, err := v.settle(ctx, look)
	for errors.Is(err, errOtherSwaps) {
		if err := v.undoLastSwap(ctx, look, err); err != nil {
			return err
		}
		explained, err = v.settle(ctx, look)
	}
	if look.UpgradedTo != (common.Address{}) { // what has left this vault is no withdrawal
		return errors.Join(fmt.Errorf("%w to %s, which has its money and positions; "+
			"set vault_address to that, and restart", trade.ErrUpgraded, look.UpgradedTo), err)
	}
	if err != nil && look.History != nil {
		return errors.Join(err, v.countUnswapped(ctx, look))
	}
	if err == nil && explained {
		err = v.countBalances(ctx, look)
	}
	if err != nil {
		return err
	}
	v.watchKey(look)
	v.highest = look.Block
	return errors.Join(v.confirm(look), v.books.Apply(&books.Reconciled{
		Block: look.Block, Account: v.opts.Account, Nonce: look.Account.Nonce,
	}))
}

// watchKey notices transactions that this agent did not sign, since the books were
// last reconciled. That may have been in an earlier run.
func (v *Venue) watchKey(look *trade.ChainState) {
	state := v.books.State()
	first, last := state.Reconciled.Nonce, look.Account.Nonce
	if state.Reconciled.Account != v.opts.Account || last <= first {
		return
	}
	foreign := last - first
	for _, f := range state.Journal {
		if f.From == v.opts.Account && f.Nonce >= first && f.Nonce < last {
			foreign--
		}
	}
	if foreign > 0 {
		v.alert("key", fmt.Sprintf("the agent's key sent a transaction that is not in the journal "+
			"(%d of nonces %d to %d); if that was not you, and Redis has lost nothing, "+
			"the owner should run zqagent vault revoke", foreign, first, last-1))
	}
}

// confirm settles the entries that are deep enough. This cycle has already
// found each of them on the observed chain.
func (v *Venue) confirm(look *trade.ChainState) error {
	provisional := v.books.State().Ledger.Provisional()
	deep := 0
	for deep < len(provisional) && v.deepEnough(provisional[deep].Place, look) {
		deep++
	}
	if deep == 0 {
		return nil
	}
	return v.books.Apply(&books.Confirmed{Entries: deep})
}

// deepEnough goes by time where it can, since a chain may change how fast its blocks come.
func (v *Venue) deepEnough(entry trade.Place, look *trade.ChainState) bool {
	if v.opts.ConfirmAfter > 0 {
		return time.Unix(look.Time, 0).Sub(time.Unix(entry.Time, 0)) >= v.opts.ConfirmAfter
	}
	return entry.Block+v.opts.Confirmations <= look.Block
}
