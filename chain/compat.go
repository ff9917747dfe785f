package chain

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/rpc"

	"zqagent/internal/ethrpc"
	"zqagent/internal/gasfee"
	"zqagent/internal/lists"
	"zqagent/internal/oracle"
	"zqagent/market"
	"zqagent/trade"
)

// Options tunes a Client. The zero value is right for most uses.
type Options = ethrpc.Options

// Fees is the price offered for one unit of gas, in Ether.
type Fees = gasfee.Fees

// Client talks to one chain through one or more nodes. It stays with a node
// until that fails, then moves to the next. No error of its holds a URL's path,
// query or userinfo. It is safe for concurrent use.
type Client ethrpc.Client // no alias, which would make all of its methods a promise

func (c *Client) rpc() *ethrpc.Client { return (*ethrpc.Client)(c) }

// Dial connects to the http(s) or ws(s) URLs, which are tried in order. At least
// one must answer, and all that do must serve the same chain.
func Dial(ctx context.Context, urls []string, opts Options) (*Client, error) {
	client, err := ethrpc.Dial(ctx, urls, opts)
	return (*Client)(client), err
}

// NewClient wraps a connection to a node in this process. Nothing is retried.
func NewClient(conn *rpc.Client) *Client { return (*Client)(ethrpc.NewClient(conn)) }

// ChainID returns the id of the chain that the nodes serve.
func (c *Client) ChainID(ctx context.Context) (uint64, error) { return c.rpc().ChainID(ctx) }

// Call makes one JSON-RPC request that is safe to repeat, and decodes its result
// into result. A call that reverts returns a *RevertError.
func (c *Client) Call(ctx context.Context, result any, method string, args ...any) error {
	r := &ethrpc.Request{Method: method, Args: args, Into: result, Accept: (*ethrpc.Fault).Reverted}
	if err := c.rpc().Do(ctx, r); err != nil || r.Refusal == nil {
		return err
	}
	return revertContext{}.describe(r.Refusal.Data, r.Refusal.Text)
}

// Send broadcasts a signed transaction, with the outcomes of Venue.Send.
func (c *Client) Send(ctx context.Context, raw []byte) error { return c.rpc().Send(ctx, raw) }

// Rotate moves on to the next URL. Call it when a node answers but has stalled.
func (c *Client) Rotate() { c.rpc().Rotate() }

// Close ends the connections.
func (c *Client) Close() { c.rpc().Close() }

// OracleCandles rebuilds candles from the rounds of the price feeds. It is safe
// for concurrent use.
type OracleCandles struct {
	venue  *Venue
	source *oracle.Candles
}

// Candles returns a source of candles of that length. progress, which may be nil,
// hears how many candles of a feed's backfill are done.
func (v *Venue) Candles(timeframe time.Duration, progress func(symbol string, done, total int)) *OracleCandles {
	feeds := lists.Map(v.assets(), func(a *asset) oracle.Feed { return a.feed })
	return &OracleCandles{v, oracle.NewCandles(&v.feeds, feeds, timeframe, progress)}
}

// Candles returns the token's candles, priced in the base, that open after
// `after` and close by the block time `until`: oldest first, with none missing
// between. A period without a round is flat. With after 0 it returns the last
// market.HistoryCandles, or fewer if a feed is younger. It returns ErrNodeBehind
// rather than finish a candle from a node whose head is before its close.
func (o *OracleCandles) Candles(ctx context.Context, token trade.Token, after, until int64) ([]market.Candle, error) {
	a, err := o.venue.asset(token)
	if err != nil {
		return nil, err
	}
	return o.source.Between(ctx, a.feed.Address, o.venue.base.feed.Address, after, until)
}
