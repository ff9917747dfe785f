// Package testaudit checks an agent's stored books against a chain. It shares no
// arithmetic with the agent: it starts from the tokens' own Transfer logs and
// the receipts, and reads Redis as any client would.
package testaudit

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/redis/go-redis/v9"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"zqagent/contracts/dev/world"
)

// swap is one transaction of the agent or its guard that moved a token in or out of the vault.
type swap struct {
	hash     common.Hash
	guard    bool
	token    world.Token
	quantity decimal.Decimal // positive for a buy
	value    decimal.Decimal // of the base, positive either way
	gas      decimal.Decimal // ether
}

var transferTopic = crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))

func whole(units *big.Int, decimals uint8) decimal.Decimal {
	return decimal.NewFromBigInt(units, -int32(decimals))
}

// swaps reads the agent's swaps from the chain, oldest first.
func (a Agent) swaps(t testing.TB, client *ethclient.Client, info world.Info) []swap {
	ctx, vaults := context.Background(), []common.Hash{common.BytesToHash(info.Vault[:])}
	if a.Predecessor != (common.Address{}) {
		vaults = append(vaults, common.BytesToHash(a.Predecessor[:]))
	}
	var found []swap
	for _, token := range info.Tokens {
		if token == info.Base {
			continue
		}
		for sign, topics := range map[int64][][]common.Hash{
			+1: {{transferTopic}, nil, vaults}, -1: {{transferTopic}, vaults},
		} {
			logs, err := client.FilterLogs(ctx, ethereum.FilterQuery{
				FromBlock: common.Big0, Addresses: []common.Address{token.Address}, Topics: topics,
			})
			require.NoError(t, err)
			for _, log := range logs {
				quantity := whole(new(big.Int).SetBytes(log.Data), token.Decimals).Mul(decimal.NewFromInt(sign))
				found = append(found, swap{hash: log.TxHash, token: token, quantity: quantity})
			}
		}
	}
	order := map[common.Hash]uint64{}
	var own []swap
	for _, s := range found {
		receipt, err := client.TransactionReceipt(ctx, s.hash)
		require.NoError(t, err)
		tx, _, err := client.TransactionByHash(ctx, s.hash)
		require.NoError(t, err)
		sender, err := client.TransactionSender(ctx, tx, receipt.BlockHash, receipt.TransactionIndex)
		require.NoError(t, err)
		s.guard = sender == a.Guard
		if sender != info.Agent && !s.guard {
			continue
		}
		// Whatever the path, the pool's side of the swap is its largest move of the base.
		for _, log := range receipt.Logs {
			if log.Address == info.Base.Address && log.Topics[0] == transferTopic {
				s.value = decimal.Max(s.value, whole(new(big.Int).SetBytes(log.Data), info.Base.Decimals))
			}
		}
		s.gas = whole(new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed)), 18)
		order[s.hash] = receipt.BlockNumber.Uint64()<<20 + uint64(receipt.TransactionIndex)
		own = append(own, s)
	}
	slices.SortFunc(own, func(a, b swap) int { return int(order[a.hash]) - int(order[b.hash]) })
	return own
}

// amount is a stored amount, as in "1.50 USDC".
type amount struct{ decimal.Decimal }

func (a *amount) UnmarshalJSON(text []byte) (err error) {
	number, _, _ := strings.Cut(strings.Trim(string(text), `"`), " ")
	a.Decimal, err = decimal.NewFromString(number)
	return err
}

type fill struct {
	ID       string                 `json:"id"`
	TxHash   common.Hash            `json:"tx_hash"`
	Quantity amount                 `json:"quantity"`
	Value    amount                 `json:"value"`
	Gas      amount                 `json:"gas"`
	GasCost  amount                 `json:"gas_cost"`
	TokenUSD amount                 `json:"token_usd"`
	Rate     amount                 `json:"base_rate_usd"`
	Reason   string                 `json:"reason"`
	Slice    struct{ Order string } `json:"slice"`
}

type view struct {
	VaultBalance string `json:"vault_balance"`
	Trades       []struct {
		Action, Token string
		Amount        decimal.Decimal
		PnL           *decimal.Decimal
	}
	TotalTrades int             `json:"total_trades"`
	WinRate     float64         `json:"win_rate"`
	TotalPnL    decimal.Decimal `json:"total_pnl"`
	Positions   map[string]struct{ Amount *big.Int }
}

func equal(t testing.TB, want, got decimal.Decimal, what string) {
	t.Helper()
	require.Equal(t, want.String(), got.String(), what)
}

// Agent is what the audited agent may do. The zero value buys once and has no guard.
type Agent struct {
	// AddedBuysMax is how often it may add to a position.
	AddedBuysMax int
	Guard        common.Address
	// Predecessor is a vault in which its books began.
	Predecessor common.Address
	// BuyMax is the amount of a buy order, in the base, and SignalShareMax the share of a position
	// that one signal sells. 0 is no limit.
	BuyMax, SignalShareMax float64
}

// Counts are the swaps that an audit found on the chain.
// LaterSlices are those that continued an order.
type Counts struct{ Swaps, AddedBuys, PartialSales, GuardSales, LaterSlices int }

// Books audits an agent that buys once and has no guard, and returns the number of its swaps.
func Books(t testing.TB, client *ethclient.Client, info world.Info, store redis.Cmdable) int {
	t.Helper()
	return Agent{}.Books(t, client, info, store).Swaps
}

// Books requires that every swap of the agent and its guard is in the record once, to
// the last unit, and that the positions and the view's trades, win rate, profit and
// balance follow from them. The owner must not have sold or withdrawn from a position.
func (a Agent) Books(t testing.TB, client *ethclient.Client, info world.Info, store redis.Cmdable) Counts {
	t.Helper()
	ctx, key := context.Background(), "agent:"+strings.ToLower(info.Vault.Hex())
	var v view
	text, err := store.Get(ctx, key).Bytes()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &v))
	messages, err := store.XRange(ctx, "{"+key+"}:trades", "-", "+").Result()
	require.NoError(t, err)

	onChain := a.swaps(t, client, info)
	require.Len(t, messages, len(onChain), "fills in the record, against swaps on the chain")
	require.Len(t, v.Trades, min(len(onChain), 100))
	books := tally{Agent: a, open: map[world.Token]*position{}, left: map[string]decimal.Decimal{}}
	seen := map[string]bool{}
	for i, s := range onChain {
		var f fill
		require.NoError(t, json.Unmarshal([]byte(messages[i].Values["fill"].(string)), &f))
		require.False(t, seen[f.ID], "decision %s swapped twice", f.ID)
		seen[f.ID] = true
		checkFill(t, info, s, f)
		pnl := books.add(t, s, f)
		if shown := i - (len(onChain) - len(v.Trades)); shown >= 0 {
			trade := v.Trades[shown]
			require.Equal(t, []any{s.token.Symbol, s.quantity.IsPositive(), pnl == nil},
				[]any{trade.Token, trade.Action == "BUY", trade.PnL == nil})
			equal(t, s.quantity.Abs(), trade.Amount, "the view's amount")
			if pnl != nil {
				equal(t, *pnl, *trade.PnL, "the view's pnl")
			}
		}
	}
	books.check(t, &v, looseGas(t, store, key))
	require.Equal(t, baseBalance(t, client, info).String(), v.VaultBalance)
	books.checkPositions(t, info, store, key)
	return books.Counts
}

func checkFill(t testing.TB, info world.Info, s swap, f fill) {
	require.Equal(t, s.hash, f.TxHash)
	equal(t, s.quantity.Abs(), f.Quantity.Decimal, "quantity")
	equal(t, s.value, f.Value.Decimal, "value")
	equal(t, s.gas, f.Gas.Decimal, "gas")
	switch {
	case info.Base.Symbol == world.WETH:
		equal(t, s.gas, f.GasCost.Decimal, "gas in the base")
	case s.token.Symbol == world.WETH && f.TokenUSD.IsPositive():
		cost := s.gas.Mul(f.TokenUSD.Decimal).DivRound(f.Rate.Decimal, 40)
		equal(t, cost.RoundCeil(int32(info.Base.Decimals)), f.GasCost.Decimal, "gas in the base")
	default:
		require.True(t, f.GasCost.IsPositive(), "gas in the base")
	}
}

// position is a round trip that is open. cost is that of what is still held, and
// profit is all that it has paid and fetched so far, gas included.
type position struct {
	held, cost, profit decimal.Decimal
	addedBuys, sales   int
	buyOrders          int
}

// tally follows the round trips.
type tally struct {
	Agent
	Counts
	open map[world.Token]*position
	// left is what each order may still swap.
	left         map[string]decimal.Decimal
	trades, wins int
	dollars      decimal.Decimal
}

func (b *tally) buy(t testing.TB, s swap) *position {
	require.False(t, s.guard, "the guard bought")
	p := b.open[s.token]
	if p == nil {
		p = new(position)
		b.open[s.token] = p
	} else {
		p.addedBuys++
		b.AddedBuys++
	}
	p.cost, p.profit = p.cost.Add(s.value), p.profit.Sub(s.value)
	return p
}

func (b *tally) sell(t testing.TB, s swap) *position {
	p, sold := b.open[s.token], s.quantity.Neg()
	require.True(t, p != nil && sold.LessThanOrEqual(p.held), "more %s was sold than bought", s.token.Symbol)
	if sold.LessThan(p.held) {
		require.False(t, s.guard, "the guard sold only a part")
		p.sales++
		b.PartialSales++
	}
	if s.guard {
		b.GuardSales++
	}
	p.cost, p.profit = p.cost.Sub(p.cost.Mul(sold).DivRound(p.held, 40)), p.profit.Add(s.value)
	return p
}

// add returns the dollars made, if the swap closed a round trip.
func (b *tally) add(t testing.TB, s swap, f fill) *decimal.Decimal {
	apply := b.sell
	if s.quantity.IsPositive() {
		apply = b.buy
	}
	b.Swaps++
	p := apply(t, s)
	b.checkOrder(t, s, f, p)
	p.held, p.profit = p.held.Add(s.quantity), p.profit.Sub(f.GasCost.Decimal)
	if !p.held.IsZero() {
		return nil
	}
	delete(b.open, s.token)
	profit := p.profit
	if b.trades++; profit.IsPositive() {
		b.wins++
	}
	pnl := profit.Mul(f.Rate.Decimal).RoundFloor(8)
	b.dollars = b.dollars.Add(pnl)
	return &pnl
}

// checkOrder requires that the swaps of one order together stay within its amount, and that a
// position has no more buy orders than it may. p is as the swap found it.
func (b *tally) checkOrder(t testing.TB, s swap, f fill, p *position) {
	order, buys := cmp.Or(f.Slice.Order, f.ID), s.quantity.IsPositive()
	left, begun := b.left[order]
	switch {
	case begun:
		b.LaterSlices++
	case buys:
		p.buyOrders++
		require.LessOrEqual(t, p.buyOrders, 1+b.AddedBuysMax, "%s was bought while it was held", s.token.Symbol)
		left = decimal.NewFromFloat(cmp.Or(b.BuyMax, math.MaxFloat32))
	case f.Reason == "exit_signal":
		left = p.held.Mul(decimal.NewFromFloat(cmp.Or(b.SignalShareMax, 1)))
	default:
		left = p.held
	}
	spent := s.quantity.Neg()
	if buys {
		spent = s.value
	}
	b.left[order] = left.Sub(spent)
	require.False(t, b.left[order].IsNegative(), "the order %s swapped %s with only %s left", order, spent, left)
}

func (b *tally) check(t testing.TB, v *view, loose decimal.Decimal) {
	require.Equal(t, b.trades, v.TotalTrades)
	require.InDelta(t, 100*float64(b.wins)/float64(max(b.trades, 1)), v.WinRate, 1e-9)
	if loose.IsZero() {
		equal(t, b.dollars, v.TotalPnL, "total_pnl")
	} else {
		require.True(t, v.TotalPnL.LessThan(b.dollars), "gas that bought nothing is a loss")
	}
	require.Len(t, v.Positions, len(b.open))
	for token, p := range b.open {
		equal(t, p.held, whole(v.Positions[token.Symbol].Amount, token.Decimals), "the position in "+token.Symbol)
	}
}

// checkPositions requires that each open position has counted its buys and sales, and
// their money to the last unit. Only the cost's split may round, by a unit at each sale.
func (b *tally) checkPositions(t testing.TB, info world.Info, store redis.Cmdable, key string) {
	var stored map[string]struct {
		Cost, Spent, Proceeds amount
		GasCost               amount `json:"gas_cost"`
		AddedBuys             int    `json:"added_buys"`
		Sales                 int
	}
	text, err := store.HGet(context.Background(), "{"+key+"}:state", "positions").Bytes()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &stored))
	for token, p := range b.open {
		s := stored[token.Symbol]
		require.Equal(t, []int{p.addedBuys, p.sales}, []int{s.AddedBuys, s.Sales},
			"the added buys and partial sales of %s", token.Symbol)
		equal(t, p.profit, s.Proceeds.Sub(s.Cost.Decimal).Sub(s.Spent.Decimal).Sub(s.GasCost.Decimal),
			"what "+token.Symbol+" has paid and fetched")
		rounding := whole(big.NewInt(int64(p.sales)), info.Base.Decimals)
		require.True(t, s.Cost.Sub(p.cost).Abs().LessThanOrEqual(rounding),
			"the cost of %s is %s, not %s", token.Symbol, s.Cost, p.cost)
	}
}

func looseGas(t testing.TB, store redis.Cmdable, key string) decimal.Decimal {
	var performance struct {
		LooseGas amount `json:"loose_gas"`
	}
	text, err := store.HGet(context.Background(), "{"+key+"}:state", "performance").Bytes()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &performance))
	return performance.LooseGas.Decimal
}

func baseBalance(t testing.TB, client *ethclient.Client, info world.Info) *big.Int {
	ctx := context.Background()
	balanceOf := append(crypto.Keccak256([]byte("balanceOf(address)"))[:4], common.LeftPadBytes(info.Vault[:], 32)...)
	reply, err := client.CallContract(ctx, ethereum.CallMsg{To: &info.Base.Address, Data: balanceOf}, nil)
	require.NoError(t, err)
	balance := new(big.Int).SetBytes(reply)
	if info.Base.Symbol == world.WETH {
		native, err := client.BalanceAt(ctx, info.Vault, nil)
		require.NoError(t, err)
		balance.Add(balance, native)
	}
	return balance
}
