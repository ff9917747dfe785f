package live

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain"
	"zqagent/internal/lists"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// A transfer's hashes are only for the statement, and an exit may be waiting behind them.
const (
	namingTimeout = time.Second
	// namingPause is how long a token's logs are left alone after they explained nothing.
	namingPause = time.Minute
	// transactionsMax is how many are named for one change of a balance.
	transactionsMax = 16
)

// sighting is where a balance was seen, and the feeds' prices there, or zeros.
type sighting struct {
	trade.Place
	tokenUSD, baseUSD trade.Amount
	// note is set if the balance is only a step in booking an adoption.
	note string
}

// adoptionNote explains the two transfers before an adoption, which is booked as if the owner had
// taken the tokens out and paid their cost in, and the agent had then bought them.
const adoptionNote = "the owner handed tokens to the agent at a stated cost"

func sightingOf(look *trade.ChainState, t *trade.TokenState) sighting {
	if t.Stale != "" || look.Trust.Disputes(t) {
		return sighting{Place: look.Place}
	}
	return sighting{Place: look.Place, tokenUSD: t.USD, baseUSD: look.BaseUSD}
}

// bookTransfers sets a token's balance. The transfers that led to it may be unknown.
func (v *Venue) bookTransfers(
	look *trade.ChainState, at sighting, token trade.Token, balance trade.Amount, transfers []chain.Transfer,
) error {
	state := v.books.State()
	if state.Holding(token.Currency).Cmp(balance) == 0 {
		return nil
	}
	counted := &books.Counted{Place: at.Place, Token: token, Balance: balance, Rate: state.Rate(look), Note: at.note}
	if at.tokenUSD.Sign() > 0 && at.baseUSD.Sign() > 0 {
		counted.TokenUSD, counted.Rate = at.tokenUSD, at.baseUSD
	}
	// Anyone can have a transfer of nothing logged, in the hope that its address gets copied.
	transfers = slices.DeleteFunc(slices.Clone(transfers), func(t chain.Transfer) bool { return t.Change.IsZero() })
	hashes := slices.Compact(lists.Map(transfers, func(t chain.Transfer) common.Hash { return t.TxHash }))
	if len(hashes) > 0 && len(hashes) <= transactionsMax {
		counted.Transactions = hashes
	}
	return v.books.Apply(counted)
}

// nameTransfers is transfersTo for when nothing rests on the answer, so it gives up soon.
func (v *Venue) nameTransfers(
	ctx context.Context, token trade.Token, at trade.Place, balance trade.Amount,
) []chain.Transfer {
	if v.opts.Now().Before(v.namingResumes[token.Address]) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, namingTimeout)
	defer cancel()
	transfers, explained := v.transfersTo(ctx, token, at, balance)
	// Many nodes refuse the whole chain's logs, which a first deposit needs, and give the rest.
	if !explained && lastKnown(v.books.State(), token).Block > 0 {
		v.namingResumes[token.Address] = v.opts.Now().Add(namingPause)
	}
	return transfers
}

// transfersTo returns what a token logged between the last balance known and one at a place.
// It returns none and false unless they lead from the one to the other.
func (v *Venue) transfersTo(
	ctx context.Context, token trade.Token, to trade.Place, last trade.Amount,
) ([]chain.Transfer, bool) {
	state := v.books.State()
	from, balance := lastKnown(state, token), state.Holding(token.Currency)
	// Books that know of no place can explain only a first deposit.
	if from.Block == 0 && !balance.IsZero() || from.Block > to.Block {
		return nil, false
	}
	transfers, err := v.node.Transfers(ctx, token, from.Block, to.Block)
	transfers = slices.DeleteFunc(transfers, func(t chain.Transfer) bool {
		return comparePlaces(from, t.Place) >= 0 || comparePlaces(t.Place, to) >= 0
	})
	for _, transfer := range transfers {
		balance = balance.Add(transfer.Change)
	}
	if err != nil || balance.Cmp(last) != 0 {
		return nil, false
	}
	return transfers, true
}

// lastKnown is the place as of which the books have a token's balance.
func lastKnown(state *books.State, token trade.Token) trade.Place {
	place := trade.Place{Block: state.Reconciled.Block}
	touches := func(e *books.Entry) bool {
		return e.Kind != books.KindBurn && e.Token == token || e.Kind == books.KindFill && token == state.Identity.Base
	}
	for i := range state.Ledger.Entries {
		if e := &state.Ledger.Entries[i]; touches(e) && e.Block > state.Reconciled.Block {
			place = e.Place
		}
	}
	return place
}

// comparePlaces orders two places. One without a transaction is its block's end.
func comparePlaces(a, b trade.Place) int {
	index := func(p trade.Place) uint {
		if p.TxHash == (common.Hash{}) {
			return math.MaxUint
		}
		return p.TxIndex
	}
	return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(index(a), index(b)))
}
