package decision

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tiktoken-go/tokenizer/codec"

	"zqagent/decision/llm"
	"zqagent/decision/tools"
	"zqagent/internal/modelstore"
	"zqagent/internal/redisconn"
	"zqagent/internal/testenv"
	"zqagent/statemgr"
	"zqagent/trade"
)

const promptTokensMax = 1500

// crowded is the most that a prompt can have to tell: every list full, long
// reasoning, a position open, and every tool on offer.
func crowded(t testing.TB, trades int) (*world, Options) {
	w := newWorld(t)
	w.history(trades)
	w.buy(wbtc, 3, usualWhy)
	w.buy(weth, 3, usualWhy)
	sources := tools.Sources{NotesDir: t.TempDir(), Quotes: struct{ tools.Quoter }{}, Candles: struct{ tools.CandleSource }{}}
	return w, Options{MaxSteps: 4, Sources: sources}
}

// countTokens counts as OpenAI's current models do, with the tools and the
// schema as the JSON that is sent.
func countTokens(t testing.TB, req *llm.Request) int {
	offered, err := json.Marshal(req.Tools)
	require.NoError(t, err)
	n, err := codec.NewO200kBase().Count(req.Messages[0].Content + req.Messages[1].Content + string(offered) + string(req.Schema))
	require.NoError(t, err)
	return n
}

func TestAFullPromptFitsAndItsSizeIsWellEstimated(t *testing.T) {
	w, opts := crowded(t, 1000)
	req := preview(t, opts, w.request())
	require.Len(t, req.Tools, len(tools.Builtin()))
	tokens := countTokens(t, req)
	assert.Less(t, tokens, promptTokensMax)
	assert.InEpsilon(t, tokens, req.Tokens(), 0.15)

	req = preview(t, Options{}, newWorld(t).request())
	assert.InEpsilon(t, countTokens(t, req), req.Tokens(), 0.15)
}

// instant answers in place of the network, so that only our own share is timed.
type instant struct{}

func (instant) RoundTrip(r *http.Request) (*http.Response, error) {
	_, _ = io.Copy(io.Discard, r.Body)
	content, _ := json.Marshal(buyJSON)
	body := `{"choices":[{"finish_reason":"stop","message":{"content":` + string(content) + `}}],"usage":{"prompt_tokens":1400,"completion_tokens":60}}`
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// BenchmarkDecision times a decision after 100,000 trades, from Begin to the
// answer: recall, prompt, budget, encoding, stored steps, parsing and trace.
func BenchmarkDecision(b *testing.B) {
	w, opts := crowded(b, 100_000)
	tokens := countTokens(b, preview(b, opts, w.request()))
	require.Less(b, tokens, promptTokensMax)
	redis, err := redisconn.Dial(b.Context(), testenv.StartRedis(b).URL())
	require.NoError(b, err)
	network := http.DefaultTransport
	http.DefaultTransport = instant{}
	defer func() { http.DefaultTransport = network }()

	for name, store := range map[string]statemgr.Store{"memory": w.store, "redis": statemgr.NewRedisStore(redis, identity, 0)} {
		b.Run(name, func(b *testing.B) {
			opts.Store = store
			opts.Transport, err = llm.New(llm.Options{
				Models: []llm.Endpoint{{BaseURL: "http://127.0.0.1/v1", APIKey: "a-key-of-some-length", Model: "m", Price: llm.ListPrice("gpt-6-luna")}},
				Budget: &llm.Budget{Store: store, Limits: modelstore.Limits{Dollars: trade.USD.MustParse("1000000"), Calls: 1e9}},
			})
			require.NoError(b, err)
			model, err := NewModel(opts)
			require.NoError(b, err)
			req := w.request()
			for b.Loop() {
				_, pending := model.Begin(req)
				require.Equal(b, trade.Buy, pending(b.Context()).Action)
			}
			b.ReportMetric(float64(tokens), "prompt-tokens")
		})
	}
}
