package books

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/internal/lists"
	"zqagent/trade"
)

// attemptsMax bounds the transactions watched for one nonce. Fees climb by a
// fixed share up to a cap, so only a nonce that is reused through a private
// endpoint gets this far, and its oldest attempts are long past their deadline.
const attemptsMax = 64

// Attempt is one signed transaction.
type Attempt struct {
	Hash   common.Hash   `json:"hash"`
	Raw    hexutil.Bytes `json:"raw,omitempty"`
	Order  *trade.Order  `json:"order,omitempty"` // nil for a cancel
	Tip    trade.Amount  `json:"tip"`
	FeeCap trade.Amount  `json:"fee_cap"`
	// SignedAt is the wall clock, in Unix milliseconds.
	SignedAt int64 `json:"signed_at_ms"`
	// Held is set by a restore: the size of the position just before this swap,
	// if it is mined in the block HeldAt or, with that zero, in any. A vault
	// without a history could not say which withdrawals came first.
	Held   trade.Amount `json:"held,omitzero"`
	HeldAt common.Hash  `json:"held_at,omitzero"`
}

func (a *Attempt) check(s *State) error {
	if !nonNegative(trade.Ether, a.Tip, a.FeeCap) {
		return errors.New("a fee is negative or not in ether")
	}
	o := a.Order
	if o == nil {
		return nil
	}
	in, out := s.Identity.Base.Currency, o.Token.Currency
	if o.Action == trade.Sell {
		in, out = out, in
	}
	known := o.Action == trade.Buy || o.Action == trade.Sell || o.MovesSavings()
	if !known || !nonNegative(in, o.AmountIn) || !nonNegative(out, o.MinOut) || !finite(o.Price) {
		return errors.New("an order is impossible")
	}
	return checkLevels(o.Levels)
}

// HeldBefore returns the position that the swap found, if a restore noted it.
func (a *Attempt) HeldBefore(fill *trade.Fill) (trade.Amount, bool) {
	return a.Held, a.Held.Currency() == fill.Token.Currency && (a.HeldAt == common.Hash{} || a.HeldAt == fill.BlockHash)
}

// PendingTx is a pending transaction: every attempt signed for one nonce, oldest
// first. At most one of them can be mined.
type PendingTx struct {
	From     common.Address `json:"from"`
	Nonce    uint64         `json:"nonce"`
	Attempts []Attempt      `json:"attempts"`
}

// Latest returns the newest attempt.
func (f *PendingTx) Latest() *Attempt { return &f.Attempts[len(f.Attempts)-1] }

// Sent is one attempt together with its key and nonce.
type Sent struct {
	From  common.Address `json:"from"`
	Nonce uint64         `json:"nonce"`
	Attempt
}

func (t *Sent) of(f PendingTx) bool { return f.From == t.From && f.Nonce == t.Nonce }

func (t *Sent) withoutBytes() *Sent {
	sent := Sent{t.From, t.Nonce, t.clone()}
	sent.Raw, sent.Held, sent.HeldAt = nil, trade.Amount{}, common.Hash{}
	return &sent
}

func (a Attempt) clone() Attempt {
	a.Raw = slices.Clone(a.Raw)
	if a.Order != nil {
		a.Order = new(*a.Order)
	}
	return a
}

// Unsettled returns the pending transactions whose outcome the ledger does not have, by nonce.
func (s *State) Unsettled() []*PendingTx {
	var unsettled []*PendingTx
	for i := range s.Journal {
		settled := func(e Entry) bool { return e.Sent != nil && e.Sent.of(s.Journal[i]) }
		if !slices.ContainsFunc(s.Ledger.Provisional(), settled) {
			unsettled = append(unsettled, &s.Journal[i])
		}
	}
	return unsettled
}

// watch adds a transaction to the journal, as its nonce's latest.
func (s *State) watch(t *Sent) {
	i := slices.IndexFunc(s.Journal, t.of)
	if i < 0 {
		s.Journal = append(s.Journal, PendingTx{t.From, t.Nonce, []Attempt{t.clone()}})
		slices.SortStableFunc(s.Journal, func(a, b PendingTx) int { return cmp.Compare(a.Nonce, b.Nonce) })
		return
	}
	others := slices.DeleteFunc(s.Journal[i].Attempts, func(a Attempt) bool { return a.Hash == t.Hash })
	s.Journal[i].Attempts = lists.Last(append(others, t.clone()), attemptsMax)
}

// Signed journals a transaction. It must be committed before the transaction
// is sent; a store refuses to commit a buy while buying is paused.
type Signed struct{ Sent }

func (e *Signed) reduce(s *State, out *Commit) error {
	if len(e.Raw) == 0 {
		return errors.New("a journalled transaction needs its signed bytes")
	}
	if err := e.check(s); err != nil {
		return err
	}
	s.watch(&e.Sent)
	out.Buys = out.Buys || e.Order != nil && e.Order.Action == trade.Buy
	out.changed |= chJournal
	return nil
}
