package chain

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"zqagent/trade"
)

const (
	// swapGasTypical is about what a swap through the vault burns.
	swapGasTypical = 250_000
	sessionWords   = 9
	daySeconds     = 24 * 60 * 60
)

// gasOracleAddress is the OP stack's predeploy that prices a transaction's data.
var gasOracleAddress = common.HexToAddress("0x420000000000000000000000000000000000000F")

// l1FeeCall prices a typical swap's bytes, of which about 160 do not compress.
func l1FeeCall() *call {
	sample := make([]byte, 140, 300)
	for i := range byte(5) {
		sample = append(sample, crypto.Keccak256([]byte{i})...)
	}
	return newCall(gasOracleAddress, pack("getL1Fee", sample))
}

// Observe reads everything that a cycle needs at the newest block, in two
// requests. A feed that must not be traded on is a sentence in the Look, and a
// pool without a quote is a PoolPrice of 0; neither is an error.
//
// A node whose head is below the last look's is left for the next. If all are,
// the lower block is returned, since a reorganisation looks the same.
func (v *Venue) Observe(ctx context.Context) (*trade.Look, error) {
	head, tip, err := v.newest(ctx)
	for tried := 1; err == nil && uint64(head.Number) < v.lastBlock.Load() && tried < len(v.client.nodes); tried++ {
		v.client.Rotate()
		head, tip, err = v.newest(ctx)
	}
	if err != nil {
		return nil, err
	}
	s := &survey{Venue: v, look: &trade.Look{Place: head.place(), Tokens: make([]trade.TokenLook, len(v.tokens))}}
	s.askPrices()
	s.askGas(head.BaseFee.ToInt(), tip)
	s.askVault()
	s.askSession()
	// Quotes go apart, because an empty V3 pool can burn all the gas of its group.
	if err := v.reader.read(ctx, pinned(head.Hash), s.requests, s.calls, s.quotes); err != nil {
		return nil, err
	}
	for _, need := range s.needs {
		if !need.call.gave(need.words) {
			return nil, fmt.Errorf("%s cannot be read from %s at block %d; if this lasts, check that contract", need.what, need.call.to, head.Number)
		}
	}
	for _, finish := range s.finishers {
		finish()
	}
	v.lastBlock.Store(s.look.Block)
	return s.look, nil
}

// newest returns the head block and the going tip.
func (v *Venue) newest(ctx context.Context) (head header, tip *big.Int, err error) {
	var suggested hexutil.Big
	askTip := &request{method: "eth_maxPriorityFeePerGas", into: &suggested, accept: (*fault).unsupported}
	if err := v.client.do(ctx, headerRequest(latest, &head), askTip); err != nil {
		return head, nil, err
	}
	head.BaseFee = cmp.Or(head.BaseFee, new(hexutil.Big))
	switch {
	case v.rollup == RollupArbitrum: // which ignores tips
		return head, new(big.Int), nil
	case askTip.refusal != nil:
		tip = new(big.Int).Div(head.BaseFee.ToInt(), big.NewInt(10))
	default:
		tip = suggested.ToInt()
	}
	if tip.Sign() == 0 {
		tip = big.NewInt(1) // private relays refuse a tip of zero
	}
	return head, tip, nil
}

// survey gathers one look's reads, and what to do with their answers.
type survey struct {
	*Venue
	look      *trade.Look
	requests  []*request
	calls     []*call
	quotes    []*call
	needs     []need
	finishers []func()
}

// need is a call without which there is no look.
type need struct {
	call  *call
	words int
	what  string
}

func (s *survey) require(what string, words int, c *call) *call {
	s.calls, s.needs = append(s.calls, c), append(s.needs, need{c, words, what})
	return c
}

func (s *survey) ask(method string, account common.Address, into any) {
	s.requests = append(s.requests, &request{method: method, args: []any{account, pinned(s.look.BlockHash)}, into: into})
}

func (s *survey) then(finish func()) { s.finishers = append(s.finishers, finish) }

// feedCalls asks each feed once for its latest round.
func (v *Venue) feedCalls() []*call {
	addresses := []common.Address{v.etherFeed.address, v.sequencerFeed}
	for _, a := range v.assets() {
		addresses = append(addresses, a.feed.address)
	}
	var calls []*call
	for i, address := range addresses {
		if address != (common.Address{}) && slices.Index(addresses, address) == i {
			calls = append(calls, latestRoundCall(address))
		}
	}
	return calls
}

func (v *Venue) keepTops(time int64, calls []*call) *feedTops {
	tops := &feedTops{time, make(map[common.Address]answer, len(calls))}
	for _, c := range calls {
		tops.answers[c.to] = readAnswer(c)
	}
	v.tops.Store(tops)
	return tops
}

func (s *survey) askPrices() {
	feeds := s.feedCalls()
	s.calls = append(s.calls, feeds...)
	for _, a := range s.tokens {
		s.quotes = append(s.quotes, a.quoteCall(s.base.Address, a.Address, s.stake.Units()))
	}
	s.then(func() {
		look := s.look
		answers := s.keepTops(look.Time, feeds).answers
		base := answers[s.base.feed.address]
		look.BaseUSD, look.EtherUSD = s.base.feed.usd(base), s.etherFeed.usd(answers[s.etherFeed.address])
		look.BaseStale = s.base.feed.stale(base, look.Time)
		if s.sequencerFeed != (common.Address{}) {
			look.BaseStale = cmp.Or(sequencerTrouble(answers[s.sequencerFeed], look.Time, s.sequencerGrace), look.BaseStale)
		}
		for i, a := range s.tokens {
			t, own := &look.Tokens[i], answers[a.feed.address]
			t.Token, t.Fee, t.USD = a.Token, a.fee(), a.feed.usd(own)
			t.Stale = cmp.Or(look.BaseStale, a.feed.stale(own, look.Time))
			if own.priced(look.Time) && base.priced(look.Time) {
				t.Price = a.feed.dollars(own) / s.base.feed.dollars(base)
			}
			if bought := a.quoted(s.quotes[i], a.Currency); !bought.IsZero() {
				t.PoolPrice = s.stake.Float() * (1 - t.Fee) / bought.Float()
			}
		}
	})
}

func (s *survey) askGas(baseFee, tip *big.Int) {
	price := new(big.Int).Add(baseFee, tip)
	s.look.SwapGas = trade.Ether.Units(price.Mul(price, big.NewInt(swapGasTypical)))
	if s.rollup == RollupOP {
		fee := l1FeeCall()
		s.calls = append(s.calls, fee)
		s.then(func() {
			if fee.gave(1) {
				s.look.SwapGas = s.look.SwapGas.Add(trade.Ether.Units(fee.word(0)))
			}
		})
	}
	if s.key == nil {
		return
	}
	var nonce hexutil.Uint64
	var balance hexutil.Big
	s.ask("eth_getTransactionCount", s.agent, &nonce)
	s.ask("eth_getBalance", s.agent, &balance)
	s.then(func() {
		ether := trade.Ether.Units
		s.look.Account = trade.Account{Nonce: uint64(nonce), Balance: ether(balance.ToInt()), BaseFee: ether(baseFee), Tip: ether(tip)}
	})
}

// askToken reads a token's balance. One that gives none must not stop the others' exits.
func (s *survey) askToken(a *asset, into *trade.TokenLook) {
	c := newCall(a.Address, pack("balanceOf", s.vault))
	s.calls = append(s.calls, c)
	s.then(func() {
		if into.BalanceUnknown = !c.gave(1); into.BalanceUnknown {
			into.Stale = fmt.Sprintf("%s does not give the vault's balance, so it cannot be traded; check that token's contract", a.Symbol)
		} else {
			into.Balance = a.Units(c.word(0))
		}
	})
}

// Balance returns the vault's balance of any token at a look.
func (v *Venue) Balance(ctx context.Context, look *trade.Look, token trade.Token) (trade.Amount, error) {
	c := newCall(token.Address, pack("balanceOf", v.vault))
	if err := v.reader.read(ctx, pinned(look.BlockHash), nil, []*call{c}); err != nil {
		return trade.Amount{}, err
	}
	if !c.gave(1) {
		return trade.Amount{}, fmt.Errorf("%s does not give the vault's balance", token.Symbol)
	}
	return token.Units(c.word(0)), nil
}

func (s *survey) askVault() {
	look := s.look
	look.Base = s.base.Zero()
	if s.hasVault() {
		c := s.require("the vault's balance of "+s.base.Symbol, 1, newCall(s.base.Address, pack("balanceOf", s.vault)))
		s.then(func() { look.Base = s.base.Units(c.word(0)) })
	}
	for i, a := range s.tokens {
		if look.Tokens[i].Balance = a.Zero(); s.hasVault() {
			s.askToken(a, &look.Tokens[i])
		}
	}
	look.Native = s.base.Zero()
	if s.hasVault() && s.baseIsEther() {
		var native hexutil.Big
		s.ask("eth_getBalance", s.vault, &native)
		s.then(func() {
			look.Native = s.base.Units(native.ToInt())
			look.Base = look.Base.Add(look.Native)
		})
	}
	if !s.ours {
		return
	}
	history := s.require("the vault's history", 2, newCall(s.vault, vaultABI.PackHistory()))
	s.then(func() {
		look.History = &trade.History{Swaps: history.word(0).Uint64(), LastBlock: history.word(1).Uint64()}
	})
	for i, a := range s.tokens {
		head := s.require("the head of "+a.Symbol, 1, newCall(s.vault, vaultABI.PackHead(a.Address)))
		s.then(func() { look.Tokens[i].Head = common.Hash(head.bytes(0)) })
	}
}

func (s *survey) askSession() {
	if !s.hasVault() {
		return
	}
	const what = "the agent's session"
	stored := s.require(what, sessionWords, newCall(s.manager, managerABI.PackSessions(s.agent)))
	active := s.require(what, 1, newCall(s.manager, managerABI.PackHasActiveSession(s.agent)))
	var spentNow *call
	if s.ours {
		spentNow = s.require(what, 1, newCall(s.manager, managerABI.PackSpentUSD(s.agent)))
	}
	s.then(func() {
		dollars := func(whole *big.Int) trade.Amount { return rescaleDown(whole, 0, trade.USD) }
		session := &trade.Session{
			Active: active.small(0) != 0, ExpiresAt: stored.small(1),
			DailyLimit: dollars(stored.word(2)), PerTxLimit: dollars(stored.word(3)), DailySpent: dollars(stored.word(7)),
			MaxPositionSizePct: int(min(stored.small(4), 100)), MaxSlippageBps: int(min(stored.small(5), 10_000)),
		}
		if s.ours {
			session.DailySpent = dollars(spentNow.word(0))
		} else if s.look.Time-stored.small(8) >= daySeconds {
			// The stored spend changes only with a swap. Were it still counted after
			// a day, a session that once met its limit would never buy again.
			session.DailySpent = trade.USD.Zero()
		}
		s.look.Session = session
	})
}
