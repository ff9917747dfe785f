package sim

import (
	"context"
	"errors"
	"strings"
	"time"

	"zqagent/agent"
	"zqagent/agent/live"
	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/market"
	"zqagent/statemgr"
	"zqagent/trade"
)

const (
	timeframe     = time.Minute
	leaseTTL      = 10 * time.Second
	confirmations = 4
)

var (
	maxFee, exitMaxFee = trade.Ether.Int(20 * gwei), trade.Ether.Int(100 * gwei)
	identity           = books.Identity{ChainID: 1, Vault: vault, Base: base}
	errCrashed         = errors.New("the process is dead")
)

// process is one copy of the real agent, with simulated surroundings.
type process struct {
	*world
	agent *agent.Agent
	books *statemgr.Manager
	dead  bool
	busy  bool // it is in the middle of a cycle
}

func (w *world) start() *process {
	p := &process{world: w}
	p.books = statemgr.NewManager(store{p: p}, identity, statemgr.Options{Now: w.clock, LeaseTTL: leaseTTL})
	p.books.Watch(func(c *books.Commit) {
		for _, e := range c.Undone {
			w.log("  undid the %s of block %d", e.Kind, e.Block)
		}
		for _, e := range c.Booked {
			w.log("  booked a %s of block %d: %s %s %s", e.Kind, e.Block, e.Action, e.Quantity, e.Note)
		}
	})
	p.agent = agent.New(agent.Settings{
		Tokens: tokens, Stake: stake, Timeframe: timeframe, Interval: 5 * time.Second, MinConfidence: 70,
		SlippageBps: 100, MaxDriftBps: 200, MaxPoolGapBps: 200, MaxOpenTrades: 2, Deadline: 90 * time.Second, Learning: true,
		Exits: trade.ExitRules{StopLossPct: 2, TakeProfitPct: 2, MaxHold: 3 * time.Minute},
	}, agent.Parts{Books: p.books, Venue: p.venue(), Candles: flatCandles{}, Provider: p, Await: true, Now: w.clock})
	return p
}

func (p *process) venue() *live.Venue {
	return live.New(node{p}, p.books, live.Options{
		Account: account, Confirmations: confirmations, MaxFee: maxFee, ExitMaxFee: exitMaxFee,
		RepriceAfter: 20 * time.Second, Private: p.chain.private, Now: p.clock,
	})
}

func (p *process) cycle() error {
	p.busy = true
	defer func() { p.busy = false }()
	_, _ = p.books.Renew(context.Background())
	err := p.agent.Cycle(context.Background())
	if err != nil && (strings.Contains(err.Error(), "internal error") || strings.Contains(err.Error(), "the books refused") || errors.Is(err, books.ErrUnusable)) {
		p.fail("%v", err)
	}
	return err
}

// io comes before every request and after every write. It is where a process
// dies or freezes, a connection breaks, and the world moves on.
func (p *process) io() error {
	switch {
	case p.dead:
	case p.chance(p.faults.crash):
		p.log("crash")
		p.dead = true
	case p.chance(p.faults.freeze) && !p.frozen:
		p.freeze()
	case p.chance(p.faults.race):
		p.moveChain()
	}
	if p.dead {
		return errCrashed
	}
	if p.chance(p.faults.lose) {
		return errNetwork
	}
	return nil
}

// Name and Begin make the process its own provider: a model that answers at random.
func (*process) Name() string { return "dice" }

func (p *process) Begin(req *decision.Request) (decision.Answer, decision.Pending) {
	action := trade.Hold
	switch {
	case p.quiet:
	case req.Position() == nil && p.chance(0.85), p.chance(0.1):
		action = trade.Buy
	case p.chance(0.5):
		action = trade.Sell
	}
	return decision.Answer{}, func(context.Context) decision.Answer {
		_ = p.io() // time passes while it thinks
		return decision.Answer{Provider: "dice", Action: action, Thesis: trade.Thesis{Confidence: 90}}
	}
}

type flatCandles struct{}

func (flatCandles) Candles(_ context.Context, _ trade.Token, after, until int64) (candles []market.Candle, _ error) {
	const period = int64(timeframe / time.Second)
	for at := max(after+period, until-until%period-market.WarmupCandles*period); at+period <= until; at += period {
		candles = append(candles, market.Candle{Time: at, Open: 1, High: 1, Low: 1, Close: 1})
	}
	return candles, nil
}

// store is one process's connection to the world's store of the moment.
type store struct {
	statemgr.Store // the rest is not called
	p              *process
}

// write makes a request whose reply may be lost, and which may arrive twice.
func (s store) write(do func() (books.Control, error)) (books.Control, error) {
	if err := s.p.io(); err != nil {
		return books.Control{}, err
	}
	control, err := do()
	if s.p.chance(s.p.faults.double) {
		control, err = do()
	}
	if replyErr := s.p.io(); replyErr != nil {
		return books.Control{}, replyErr
	}
	return control, err
}

func (s store) Acquire(ctx context.Context, token books.Token, ttl time.Duration) (books.Control, error) {
	return s.write(func() (books.Control, error) { return s.p.store.Acquire(ctx, token, ttl) })
}

func (s store) Renew(ctx context.Context, token books.Token, ttl time.Duration) (books.Control, error) {
	if s.p.bug == noFencing {
		return books.Control{}, nil
	}
	return s.write(func() (books.Control, error) { return s.p.store.Renew(ctx, token, ttl) })
}

func (s store) Release(ctx context.Context, token books.Token) error {
	_, err := s.write(func() (books.Control, error) { return books.Control{}, s.p.store.Release(ctx, token) })
	return err
}

func (s store) Commit(ctx context.Context, c *books.Commit) (books.Control, error) {
	return s.write(func() (books.Control, error) {
		control, err := s.p.store.Commit(ctx, c)
		if s.p.bug == noFencing && errors.Is(err, statemgr.ErrLeaseLost) {
			return control, nil // a stale holder is told to go on
		}
		return control, err
	})
}

func (s store) Load(ctx context.Context) (statemgr.Stored, error) {
	if err := s.p.io(); err != nil {
		return statemgr.Stored{}, err
	}
	stored, err := s.p.store.Load(ctx)
	if s.p.bug == noJournal && stored.State != nil {
		stored.State.Journal = nil
	}
	return stored, err
}

func (store) Import(context.Context) (*books.Imported, error) { return nil, nil }
