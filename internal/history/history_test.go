package history

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"zqagent/internal/testenv"
	"zqagent/market"
	"zqagent/trade"
)

const (
	hour   = int64(3600)
	needed = 300
	now    = 480_000 * hour
)

var (
	weth = trade.Token{Currency: trade.Currency{Symbol: "WETH", Decimals: 18}}
	usdc = trade.Token{Currency: trade.Currency{Symbol: "USDC", Decimals: 6}}
)

func truth(opens int64) market.Candle {
	price := func(t int64) float64 { return 2000 + 100*math.Sin(float64(t/hour)/7) }
	open, last := price(opens), price(opens+hour)
	return market.Candle{Time: opens, Open: open, High: max(open, last), Low: min(open, last), Close: last, Volume: 50}
}

// span returns the true candles that open from one time on, and close by another.
func span(from, until int64) (candles []market.Candle) {
	for t := from; t+hour <= until; t += hour {
		candles = append(candles, truth(t))
	}
	return candles
}

// exchange is a live source that counts what it gives.
type exchange struct {
	first  int64
	change func(c *market.Candle) (keep bool)
	down   bool
	given  int
}

func (e *exchange) Candles(_ context.Context, _ trade.Token, after, until int64) (candles []market.Candle, _ error) {
	if e.down {
		return nil, errors.New("it is down")
	}
	for _, c := range span(max(after-after%hour+hour, e.first), until) {
		if e.change == nil || e.change(&c) {
			candles = append(candles, c)
		}
	}
	e.given += len(candles)
	return candles, nil
}

func options(live *exchange) Options {
	return Options{Live: live, Name: "binance", Base: usdc, Timeframe: time.Hour, Needed: needed}
}

func shelved(t *testing.T, live *exchange) (Options, *testenv.Redis) {
	server, opts := testenv.StartRedis(t), options(live)
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), MaxRetries: 1, DialerRetries: 1})
	t.Cleanup(func() { _ = client.Close() })
	opts.Shelf = &Shelf{Client: client, Agent: "agent:0xabc", Market: func(trade.Token) string { return "ETHUSDT" }}
	return opts, server
}

func candlesOf(t *testing.T, s *Source, after, until int64) []market.Candle {
	t.Helper()
	candles, err := s.Candles(t.Context(), weth, after, until)
	require.NoError(t, err)
	return candles
}

func TestEnoughCandlesComeInPagesAndAcrossAnOutage(t *testing.T) {
	opts := options(&exchange{change: func(c *market.Candle) bool { return c.Time < now-60*hour || c.Time >= now-20*hour }})
	var done []int
	opts.Page, opts.Progress = 128, func(_ string, n, _ int) { done = append(done, n) }
	assert.Equal(t, append(span(now-340*hour, now-60*hour), span(now-20*hour, now)...), candlesOf(t, New(opts), 0, now+5))
	assert.Equal(t, []int{0, 88, 216, needed}, done)
}

func TestASourceThatHasTooFewIsUsedWithAWarning(t *testing.T) {
	opts := options(&exchange{first: now - 100*hour})
	core, logs := observer.New(zap.WarnLevel)
	opts.Log = zap.New(core)
	assert.Len(t, candlesOf(t, New(opts), 0, now), 100)
	assert.Equal(t, 1, logs.FilterMessageSnippet("WETH has 100 candles from binance, and 300 settle").Len())
}

func TestARestartFetchesOnlyWhatIsNewAndSeesTheSameCandles(t *testing.T) {
	live := new(exchange)
	opts, _ := shelved(t, live)
	running := New(opts)
	seen := candlesOf(t, running, 0, now)
	for at := now + hour; at <= now+10*hour; at += hour {
		seen = append(seen, candlesOf(t, running, seen[len(seen)-1].Time, at)...)
	}
	require.Equal(t, span(now-needed*hour, now+10*hour), seen)

	// The exchange has since corrected every candle, which must not reach back.
	live.given, live.change = 0, func(c *market.Candle) bool { c.Volume++; return true }
	again := candlesOf(t, New(opts), 0, now+13*hour)
	assert.Equal(t, seen, again[:len(seen)])
	assert.Equal(t, []int{len(seen) + 3, 3}, []int{len(again), live.given})

	live.given = 0
	assert.Len(t, candlesOf(t, New(opts), 0, now+5*hour), needed+5, "a node that lags gets no candle from its future")
	assert.Zero(t, live.given)
	assert.Len(t, candlesOf(t, New(opts), 0, now+1000*hour), needed, "after a long absence it starts afresh")
}

func TestWhatIsKeptIsBoundedAndExpires(t *testing.T) {
	opts, _ := shelved(t, new(exchange))
	s := New(opts)
	candlesOf(t, s, 0, now)
	assert.Len(t, candlesOf(t, s, now-hour, now+2000*hour), 2000, "none that is new is withheld")
	assert.Equal(t, span(now+800*hour, now+2000*hour), candlesOf(t, New(opts), 0, now+2000*hour))
	key := s.key(weth)
	assert.Regexp(t, `^\{agent:0xabc\}:candles:WETH/USDC:1h:binance:[0-9a-f]{8}$`, key)
	assert.EqualValues(t, 4*needed, opts.Shelf.Client.LLen(t.Context(), key).Val())
	assert.Positive(t, opts.Shelf.Client.TTL(t.Context(), key).Val())
}

func TestOtherCandlesAreNeverMixedIn(t *testing.T) {
	live := new(exchange)
	opts, _ := shelved(t, live)
	candlesOf(t, New(opts), 0, now)
	for name, change := range map[string]func(*Options){
		"source":    func(o *Options) { o.Name = "kraken" },
		"base":      func(o *Options) { o.Base.Symbol = "WBTC" },
		"timeframe": func(o *Options) { o.Timeframe = 30 * time.Minute },
		"length":    func(o *Options) { o.Needed++ },
		"file":      func(o *Options) { o.Files = map[string]string{"WETH": "eth.csv"} },
		"agent":     func(o *Options) { o.Shelf.Agent = "paper:agent:default" },
		"pair":      func(o *Options) { o.Shelf.Market = func(trade.Token) string { return "ETHFDUSD" } },
	} {
		other := opts
		other.Shelf = new(*opts.Shelf)
		require.NotEmpty(t, New(other).stored(t.Context(), weth, now))
		change(&other)
		assert.Empty(t, New(other).stored(t.Context(), weth, now), name)
	}
}

func TestAFailingRedisStopsNoCandleAndIsFilledWhenItIsBack(t *testing.T) {
	live := new(exchange)
	opts, server := shelved(t, live)
	s := New(opts)
	server.Kill()
	require.Len(t, candlesOf(t, s, 0, now), needed)
	restartsWhole := func(at int64) {
		t.Helper()
		require.Len(t, candlesOf(t, s, at-2*hour, at), 1)
		live.given = 0
		assert.Equal(t, span(now-needed*hour, at), candlesOf(t, New(opts), 0, at))
		assert.Zero(t, live.given)
	}
	server.Start()
	restartsWhole(now + hour)

	client, ctx, key := opts.Shelf.Client, t.Context(), s.key(weth)
	require.NoError(t, client.FlushAll(ctx).Err())
	restartsWhole(now + 2*hour)
	require.NoError(t, client.LTrim(ctx, key, 0, 100).Err(), "as from an older dump")
	restartsWhole(now + 3*hour)

	require.NoError(t, client.LSet(ctx, key, 7, "[1,2").Err())
	assert.Equal(t, span(now-(needed-3)*hour, now+3*hour), candlesOf(t, New(opts), 0, now+3*hour))
	assert.Len(t, New(opts).stored(ctx, weth, now+3*hour), needed, "a broken list is replaced")
}

func TestARedisThatHangsStopsNoCandle(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	client := redis.NewClient(&redis.Options{Addr: silent.Addr().String(), ReadTimeout: time.Hour, ContextTimeoutEnabled: true})
	defer client.Close()
	opts := options(new(exchange))
	opts.Shelf = &Shelf{Client: client, ReadOnly: true, Market: func(trade.Token) string { return "" }}
	assert.Len(t, candlesOf(t, New(opts), 0, now), needed)
}

func TestAReaderStoresNothing(t *testing.T) {
	opts, _ := shelved(t, new(exchange))
	opts.Shelf.ReadOnly = true
	candlesOf(t, New(opts), 0, now)
	assert.Zero(t, opts.Shelf.Client.DBSize(t.Context()).Val())
}

func TestAnImpossibleCandleIsReportedOnceAndNotKept(t *testing.T) {
	opts, _ := shelved(t, &exchange{change: func(c *market.Candle) bool {
		if c.Time == now-5*hour {
			c.Close = math.NaN()
		}
		return true
	}})
	first := candlesOf(t, New(opts), 0, now)
	require.Error(t, first[len(first)-1].Check())
	assert.Equal(t, first[:len(first)-1], candlesOf(t, New(opts), 0, now))
}

func writeFile(t *testing.T, candles []market.Candle, change func(*market.Candle)) string {
	var text strings.Builder
	text.WriteString("time,open,high,low,close,volume\n")
	for _, c := range candles {
		change(&c)
		fmt.Fprintf(&text, "%s,%v,%v,%v,%v,%v\n", time.Unix(c.Time, 0).UTC().Format(time.RFC3339), c.Open, c.High, c.Low, c.Close, c.Volume)
	}
	path := filepath.Join(t.TempDir(), "candles.csv")
	require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}

func times(factor float64) func(*market.Candle) {
	return func(c *market.Candle) {
		c.Open, c.High, c.Low, c.Close = factor*c.Open, factor*c.High, factor*c.Low, factor*c.Close
	}
}

func TestAFileIsContinuedByTheLiveSource(t *testing.T) {
	dollar := func(c *market.Candle) { c.Open, c.High, c.Low, c.Close = 4, 4, 4, 4 }
	for name, files := range map[string]map[string]string{
		"overlapping":  {"WETH": writeFile(t, span(now-900*hour, now-30*hour), times(1))},
		"adjoining":    {"WETH": writeFile(t, span(now-900*hour, now-50*hour), times(1))},
		"running past": {"WETH": writeFile(t, span(now-900*hour, now+90*hour), times(1))},
		"in the base":  {"WETH": writeFile(t, span(now-900*hour, now), times(4)), "USDC": writeFile(t, span(now-800*hour, now-9*hour), dollar)},
	} {
		opts := options(&exchange{first: now - 50*hour})
		opts.Files = files
		require.NoError(t, New(opts).Check(t.Context(), []trade.Token{weth}, now), name)
		assert.Equal(t, span(now-needed*hour, now), candlesOf(t, New(opts), 0, now), name)
	}
}

func TestAFileIsNotNeededAgainOnceItsCandlesAreKept(t *testing.T) {
	opts, _ := shelved(t, &exchange{first: now - 50*hour})
	opts.Files = map[string]string{"WETH": writeFile(t, span(now-900*hour, now), times(1.02))}
	first := candlesOf(t, New(opts), 0, now)
	assert.Equal(t, truth(now-hour), first[needed-1], "the live candle counts where both have one")
	require.NoError(t, os.Remove(opts.Files["WETH"]))
	require.NoError(t, New(opts).Check(t.Context(), []trade.Token{weth}, now))
	assert.Equal(t, first, candlesOf(t, New(opts), 0, now))
}

func TestAFileThatDoesNotFitIsRefused(t *testing.T) {
	recent := span(now-900*hour, now-30*hour)
	for want, path := range map[string]string{
		"has no candles of WETH that go back so far": writeFile(t, span(now-900*hour, now-51*hour), times(1)),
		"its last prices are 1.04 times":             writeFile(t, recent, times(1.04)),
		"its last prices are 0.05 times":             writeFile(t, span(now-900*hour, now-50*hour), times(0.05)),
		"needs volume":                               writeFile(t, recent, func(c *market.Candle) { c.Volume = 0 }),
		"aligned to midnight":                        writeFile(t, recent, func(c *market.Candle) { c.Time += 1800 }),
		"has candles of 1d, which cannot make":       writeFile(t, recent, func(c *market.Candle) { c.Time = now + 24*(c.Time-now) }),
		"has no whole candle":                        writeFile(t, span(now, now+99*hour), times(1)),
		"absent.csv":                                 filepath.Join(t.TempDir(), "absent.csv"),
	} {
		opts := options(&exchange{first: now - 50*hour})
		opts.Files, opts.NeedsVolume = map[string]string{"WETH": path}, true
		_, fetching := New(opts).Candles(t.Context(), weth, 0, now)
		for _, err := range []error{New(opts).Check(t.Context(), []trade.Token{weth}, now), fetching} {
			assert.ErrorIs(t, err, ErrUnfit, want)
			assert.ErrorContains(t, err, want)
		}
	}

	opts := options(&exchange{down: true})
	opts.Files = map[string]string{"WETH": writeFile(t, recent, times(1))}
	err := New(opts).Check(t.Context(), []trade.Token{weth}, now)
	require.ErrorContains(t, err, "it is down")
	assert.NotErrorIs(t, err, ErrUnfit, "that is no fault of the file's")
}

func TestTheOracleIsRefusedPastItsLimitAndForVolume(t *testing.T) {
	opts, _ := shelved(t, new(exchange))
	opts.Oracle = &Oracle{RequestsMax: needed, Requests: func(_ context.Context, since map[trade.Token]int64) (int, error) {
		return int((now - since[weth]) / hour), nil
	}}
	check := func() error { return New(opts).Check(t.Context(), []trade.Token{weth}, now) }
	require.NoError(t, check())
	opts.Oracle.RequestsMax--
	require.ErrorIs(t, check(), ErrUnfit)
	assert.Regexp(t, "about 300 requests.*market.source to an exchange.*market.history", check())

	candlesOf(t, New(opts), 0, now)
	require.NoError(t, check(), "what Redis keeps costs nothing")

	opts.Files = map[string]string{"WETH": writeFile(t, span(now-900*hour, now-400*hour), times(1))}
	require.ErrorContains(t, check(), "bring them up to date")

	opts.NeedsVolume = true
	_, fetching := New(opts).Candles(t.Context(), weth, 0, now)
	assert.ErrorContains(t, check(), "needs volume")
	assert.ErrorContains(t, fetching, "needs volume")
}
