package chain

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/lender"
	"zqagent/chain/rpc"
	"zqagent/trade"
)

const (
	// lenderReadEvery is how often a lender's terms are read, in seconds of the chain.
	lenderReadEvery = 10 * 60
	lenderTimeout   = time.Minute
	lenderStartWait = 2 * time.Second
)

// lending is what was last read of the lender. That happens beside the cycle, so that a slow
// lender delays no exit and an idle cycle makes no more requests.
type lending struct {
	last    atomic.Pointer[lenderReading]
	reading atomic.Bool
}

type lenderReading struct {
	lender.Terms
	address common.Address
	at      int64
	// paysAnyway is set if it paid in a simulation although it said that it would not, and
	// refusesAnyway for the opposite.
	paysAnyway, refusesAnyway bool
}

// readLender gives the first cycle a rate. A dry run's lender must answer, and a vault's delays no start.
func (o *opener) readLender(ctx context.Context) error {
	address := cmp.Or(o.paperLender, o.pinnedLender)
	if address == (common.Address{}) {
		return nil
	}
	if o.hasVault() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, lenderStartWait)
		defer cancel()
	}
	terms, err := lender.Read(ctx, o.reader, address, o.base.Address)
	switch {
	case err == nil:
		o.lending.last.Store(&lenderReading{Terms: terms, address: address})
	case o.hasVault():
		return nil
	case errors.Is(err, lender.ErrOtherAsset):
		return rpc.SettingErrorf("savings.lender: %w; choose a lender of %s", err, o.base.Symbol)
	}
	return err
}

// describeLender adds the last reading to a chain state, and starts the next when that is due.
func (v *Venue) describeLender(ctx context.Context, look *trade.ChainState) {
	var savings trade.Savings
	if savings.Lender = v.paperLender; look.Savings != nil {
		savings = *look.Savings
	}
	if savings.Lender == (common.Address{}) {
		return
	}
	last := v.lending.last.Load()
	known := last != nil && last.address == savings.Lender
	if (!known || look.Time-last.at >= lenderReadEvery) && v.lending.reading.CompareAndSwap(false, true) {
		go v.refreshLender(context.WithoutCancel(ctx), savings, look.Lent, look.Time)
	}
	if !known {
		return
	}
	if look.LendingPct = last.RatePct; look.Savings == nil {
		return
	}
	switch look.Savings.LentOutPct = last.LentOutPct; {
	case last.refusesAnyway:
		look.Savings.Available = v.base.Zero()
	case last.paysAnyway && savings.Available.IsZero():
		look.Savings.Available = look.Lent
	}
}

// refreshLender leaves the last terms in place if it fails.
func (v *Venue) refreshLender(ctx context.Context, savings trade.Savings, lent trade.Amount, now int64) {
	defer v.lending.reading.Store(false)
	ctx, cancel := context.WithTimeout(rpc.WithPriority(ctx, rpc.Background), lenderTimeout)
	defer cancel()
	next := &lenderReading{address: savings.Lender, at: now}
	if terms, err := lender.Read(ctx, v.reader, savings.Lender, v.base.Address); err == nil {
		next.Terms = terms
	} else if last := v.lending.last.Load(); last != nil && last.address == next.address {
		next.Terms = last.Terms
	}
	promises, amount := savings.Available.Sign() > 0, lent
	if promises {
		amount = savings.Available
	}
	// Half, since the vault may have redeemed some by now.
	if amount = amount.MulBpsDown(bpsWhole / 2); amount.Sign() > 0 {
		if pays, err := lender.Pays(ctx, v.reader, savings.Lender, v.vault, amount.Units()); err == nil {
			next.paysAnyway, next.refusesAnyway = pays && !promises, !pays && promises
		}
	}
	v.lending.last.Store(next)
}

// doubtLender has buys keep to the plain base until the lender is read again, if it has refused to pay.
func (v *Venue) doubtLender(err error) error {
	refusal, refused := errors.AsType[*RevertError](err)
	if last := v.lending.last.Load(); refused && refusal.Name == "RedemptionFailed" && last != nil {
		doubted := *last
		doubted.paysAnyway, doubted.refusesAnyway = false, true
		v.lending.last.Store(&doubted)
	}
	return err
}
