package owner

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"zqagent/chain"
	"zqagent/trade"
)

const (
	pollFirst = 20 * time.Millisecond
	pollMax   = 2 * time.Second
	// attemptsMax bounds the repricing of one transaction.
	attemptsMax = 40
)

var (
	errFailed    = errors.New("the transaction failed and changed nothing")
	errDisplaced = errors.New("another transaction of the owner's took this one's place, and may or may not have done the same; look with `zqagent vault show` before you run the command again")
)

// Flight is a step that has been signed. Its attempts share one nonce, so at most
// one of them is mined.
type Flight struct {
	Nonce    uint64    `json:"nonce"`
	Gas      uint64    `json:"gas"`
	Attempts []Attempt `json:"attempts"`
}

// Attempt is one signing of a step.
type Attempt struct {
	Hash common.Hash  `json:"tx_hash"`
	Tip  trade.Amount `json:"tip"`
	Cap  trade.Amount `json:"cap"`
}

func (f *Flight) last() Attempt { return f.Attempts[len(f.Attempts)-1] }

// sign is deterministic, so the journal needs only an attempt's fees to send it again.
func (s *Sender) sign(step *Step, tip, limit trade.Amount) (*types.Transaction, error) {
	chainID := new(big.Int).SetUint64(s.Network.ChainID)
	return types.SignNewTx(s.key, types.LatestSignerForChainID(chainID), &types.DynamicFeeTx{
		ChainID: chainID, Nonce: step.Flight.Nonce, GasTipCap: tip.Units(), GasFeeCap: limit.Units(), Gas: step.Flight.Gas,
		To: step.To, Value: step.Value.BigInt(), Data: step.Data,
	})
}

// attempt signs a step and notes that. It sends nothing.
func (s *Sender) attempt(r *record, step *Step, fees chain.Fees) error {
	tx, err := s.sign(step, fees.Tip, fees.Cap)
	if err != nil {
		return err
	}
	step.Flight.Attempts = append(step.Flight.Attempts, Attempt{tx.Hash(), fees.Tip, fees.Cap})
	return s.journal.save(r)
}

func (s *Sender) broadcast(ctx context.Context, step *Step) error {
	last := step.Flight.last()
	tx, err := s.sign(step, last.Tip, last.Cap)
	if err != nil {
		return err
	}
	raw, err := tx.MarshalBinary()
	if err != nil {
		return err
	}
	switch err = s.Client.Send(ctx, raw); {
	case errors.Is(err, chain.ErrNonceUsed):
		return nil // the receipts will tell by which
	case errors.Is(err, chain.ErrNoGasMoney):
		return fmt.Errorf("the node refuses it because %s has too little ether for gas; send it some", s.Owner)
	}
	return err
}

// await sends a step's last attempt, raises its fee while it waits, and records
// its outcome. Any error but errFailed and errDisplaced leaves it in flight.
func (s *Sender) await(ctx context.Context, r *record, step *Step) error {
	patience, giveUp := s.Config.Gas.RepriceAfter, time.Now().Add(s.Wait)
	var sentAt, usedAt time.Time
	for pause := pollFirst; ; pause = min(2*pause, pollMax, patience) {
		// A node that fails now may answer at the next poll.
		receipt, used, err := s.outcome(ctx, step.Flight)
		switch {
		case receipt != nil:
			return s.land(r, step, receipt)
		case err != nil || !used:
			usedAt = time.Time{}
		case usedAt.IsZero():
			usedAt = time.Now() // receipts can trail the nonce
		case time.Since(usedAt) >= patience:
			return s.abandon(r, step, errDisplaced)
		}
		if !used && time.Since(sentAt) >= patience {
			if err := s.offer(ctx, r, step, !sentAt.IsZero()); err != nil {
				return err
			}
			sentAt = time.Now()
		}
		if time.Now().After(giveUp) {
			return errors.Join(unfinished(step, "it is not mined after "+s.Wait.String()), err)
		}
		select {
		case <-ctx.Done():
			return unfinished(step, "interrupted")
		case <-time.After(pause):
		}
	}
}

func unfinished(step *Step, why string) error {
	return fmt.Errorf("%s, and transaction %s may still be mined; run the same command again, which finishes it and does nothing twice", why, step.Flight.last().Hash)
}

// offer broadcasts a step, at a higher fee if asked and if the cap allows.
func (s *Sender) offer(ctx context.Context, r *record, step *Step, higher bool) error {
	if fees, room := s.higherFees(step.Flight.last()); higher && room && len(step.Flight.Attempts) < attemptsMax {
		if err := s.attempt(r, step, fees); err != nil {
			return err
		}
		s.say("  Still waiting, so it now offers up to %s.", gwei(fees.Cap))
	}
	if err := s.broadcast(ctx, step); err != nil && ctx.Err() == nil {
		s.say("  Trying again shortly: %v.", err)
	}
	return nil
}

type receipt struct {
	Hash      common.Hash     `json:"transactionHash"`
	Block     hexutil.Uint64  `json:"blockNumber"`
	BlockHash common.Hash     `json:"blockHash"`
	Status    *hexutil.Uint64 `json:"status"`
	GasUsed   hexutil.Uint64  `json:"gasUsed"`
	GasPrice  hexutil.Big     `json:"effectiveGasPrice"`
	DataFee   *hexutil.Big    `json:"l1Fee"`
	Logs      []struct {
		Address common.Address
		Topics  []common.Hash
		Data    hexutil.Bytes
	} `json:"logs"`
}

// outcome returns the receipt of whichever attempt is in a sealed block, and
// whether the nonce has been used.
func (s *Sender) outcome(ctx context.Context, f *Flight) (mined *receipt, used bool, err error) {
	if err := s.look(ctx); err != nil {
		return nil, false, err
	}
	if count, err := s.nonce(ctx, s.head.Number); err != nil || count <= f.Nonce {
		return nil, false, err
	}
	for _, attempt := range f.Attempts {
		var r *receipt
		if err := s.Client.Call(ctx, &r, "eth_getTransactionReceipt", attempt.Hash); err != nil {
			return nil, true, err
		}
		if r != nil && (r.Status == nil || r.BlockHash == common.Hash{}) {
			return nil, true, chain.ErrUnknown
		} else if r != nil {
			return r, true, nil
		}
	}
	return nil, true, nil
}

func (s *Sender) land(r *record, step *Step, mined *receipt) error {
	gas := times(ether.Units(mined.GasPrice.ToInt()), uint64(mined.GasUsed))
	if mined.DataFee != nil {
		gas = gas.Add(ether.Units(mined.DataFee.ToInt()))
	}
	if *mined.Status != 1 {
		return s.abandon(r, step, fmt.Errorf("%w but %s of gas (%s); a price or a balance moved after it was simulated, so run the command again", errFailed, gas, mined.Hash))
	}
	s.next = step.Flight.Nonce + 1
	step.Mined, step.Flight = &Mined{mined.Hash, step.Flight.Nonce, uint64(mined.Block), gas.Decimal()}, nil
	if sale := r.Plan.Sale; sale != nil {
		for _, log := range mined.Logs {
			if log.Address != *step.To || len(log.Topics) == 0 {
				continue
			}
			if swap, err := vaultABI.UnpackSwappedEvent(&types.Log{Topics: log.Topics, Data: log.Data}); err == nil {
				sale.Sold, sale.Received = new(sale.Offered.Currency().Units(swap.AmountIn)), new(sale.Minimum.Currency().Units(swap.AmountOut))
			}
		}
	}
	s.say("  Mined in block %d as %s, for %s of gas.", mined.Block, mined.Hash, gas)
	return s.journal.save(r)
}

// abandon records that a step's nonce went without it. The steps before it stay
// noted, so that they are not repeated.
func (s *Sender) abandon(r *record, step *Step, why error) error {
	if step.Flight = nil; r.begun() {
		return errors.Join(why, s.journal.save(r))
	}
	return errors.Join(why, s.journal.clear())
}
