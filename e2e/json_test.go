package e2e

// The tests read the program's JSON as a user's script would, through types of their own.
// A key that the program renames therefore fails them.

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// decodeJSON also demands every key that T's tags name without omitempty. Otherwise a renamed
// list would read as an empty one, and pass a test that expects none.
func decodeJSON[T any](t testing.TB, text string) (result T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &result), text)
	expected, err := json.Marshal(result)
	require.NoError(t, err)
	require.Empty(t, missingKeys(gjson.ParseBytes(expected), gjson.Parse(text)), "missing from %s", text)
	return result
}

func missingKeys(expected, got gjson.Result) (missing []string) {
	if expected.Type != gjson.JSON || got.Type != gjson.JSON {
		return nil
	}
	if expected.IsArray() {
		items := got.Array()
		for i, item := range expected.Array() {
			missing = append(missing, missingKeys(item, items[i])...)
		}
		return missing
	}
	fields := got.Map()
	for key, value := range expected.Map() {
		lower := strings.ToLower(key)
		if field, found := fields[lower]; found {
			missing = append(missing, missingKeys(value, field)...)
		} else if key == lower { // a field without a tag has a capital, and may be absent
			missing = append(missing, key)
		}
	}
	return missing
}

func TestARenamedKeyIsMissed(t *testing.T) {
	expected := gjson.Parse(`{"alerts": [{"key": ""}], "Untagged": 0}`)
	require.Empty(t, missingKeys(expected, gjson.Parse(`{"alerts": [{"key": "gas", "added": 1}]}`)))
	require.Equal(t, []string{"key"}, missingKeys(expected, gjson.Parse(`{"alerts": [{"name": "gas"}]}`)))
	require.Equal(t, []string{"alerts"}, missingKeys(expected, gjson.Parse(`{"troubles": []}`)))
}

type statusJSON struct {
	Key          string      `json:"key"`
	Running      bool        `json:"running"`
	CheckedAt    time.Time   `json:"checked_at"`
	Block        uint64      `json:"block"`
	ValueUSD     float64     `json:"value_usd"`
	Positions    []any       `json:"positions"`
	NotTrading   []string    `json:"not_trading"`
	NextDecision *time.Time  `json:"next_decision"`
	InFlight     []string    `json:"in_flight"`
	Provisional  int         `json:"provisional"`
	Alerts       []alertJSON `json:"alerts"`
	ModelBill    *billJSON   `json:"model_bill"`
	Tokens       []struct {
		Values string `json:"values,omitempty"`
	} `json:"tokens"`
	Approvals []struct {
		ID string `json:"id"`
	} `json:"approvals"`
}

type alertJSON struct {
	Key     string `json:"key"`
	Message string `json:"message"`
	Since   int64  `json:"since"`
}

type billJSON struct {
	TotalUSD string `json:"total_usd"`
	Calls    int    `json:"calls"`
}

type fillJSON struct {
	Setup    string  `json:"setup,omitempty"`
	ID       string  `json:"id,omitempty"`
	Action   string  `json:"action"`
	Token    string  `json:"token"`
	Amount   string  `json:"amount"`
	Value    string  `json:"value"`
	GasEther string  `json:"gas_eth"`
	GasCost  string  `json:"gas_cost"`
	Reason   string  `json:"exit_reason,omitempty"`
	Profit   *string `json:"profit"`
	TxHash   string  `json:"tx_hash,omitempty"`
}

type patternsJSON struct {
	Setups []struct {
		Outcomes int `json:"outcomes"`
	} `json:"setups"`
}

// viewJSON is the vault's key in Redis.
type viewJSON struct {
	VaultBalance string          `json:"vault_balance"`
	WinRate      float64         `json:"win_rate"`
	VaultAddress string          `json:"vault_address"`
	Trades       []viewTradeJSON `json:"trades"`
	TotalTrades  int             `json:"total_trades"`
	TotalPnL     json.Number     `json:"total_pnl"`
	Positions    map[string]struct {
		Amount *big.Int `json:"amount"`
	} `json:"positions"`
}

type viewTradeJSON struct {
	Action string       `json:"action"`
	PnL    *json.Number `json:"pnl"`
}

type decisionJSON struct {
	ID     string `json:"id"`
	Action string `json:"action"`
	Gate   string `json:"gate,omitempty"`
	Detail string `json:"detail,omitempty"`
	Error  string `json:"error,omitempty"`
}

type taskJSON struct {
	Done   bool   `json:"done"`
	Advice any    `json:"advice,omitempty"`
	Error  string `json:"error,omitempty"`
	Prompt []struct{ Content string }
	Steps  []struct {
		Failure  string `json:"failure,omitempty"`
		Message  struct{ Content string }
		Attempts []struct {
			InputTokens int `json:"input_tokens,omitempty"`
		}
	}
}

type promptJSON struct {
	Prompts []struct {
		Messages []struct{ Content string }
		Tools    []any
		Tokens   int `json:"estimated_tokens"`
	} `json:"prompts"`
	DecisionsPerDay int     `json:"decisions_per_day"`
	DailyUSD        *string `json:"projected_daily_usd"`
	OverBudget      bool    `json:"over_budget"`
}

type strategyCheckJSON struct {
	HistoryCandles int `json:"history_candles"`
}

type checkJSON struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

type guardJSON struct {
	Guard     common.Address `json:"guard"`
	Positions []guardedJSON  `json:"positions"`
	State     string         `json:"state"`
	Reason    string         `json:"reason,omitempty"`
	Sales     []fillJSON     `json:"sales"`
	Alerts    []alertJSON    `json:"alerts"`
}

type guardedJSON struct {
	Token    string  `json:"token"`
	Quantity string  `json:"quantity"`
	Stop     float64 `json:"stop"`
	StopFrom string  `json:"stop_from"`
	Take     float64 `json:"take,omitempty"`
}

type vaultJSON struct {
	Vault    common.Address `json:"vault"`
	TotalUSD string         `json:"total_usd"`
	Session  any            `json:"session"`
}

type planJSON struct {
	Steps []any `json:"calls"`
}

type listingJSON struct {
	V3FeeTier       int            `json:"v3_fee_tier"`
	ToleranceBpsMin int            `json:"tolerance_bps_min"`
	Address         common.Address `json:"address"`
	Router          common.Address `json:"router"`
	Path            string         `json:"path"`
}

type backtestJSON struct {
	From        time.Time       `json:"from"`
	To          time.Time       `json:"to"`
	Trades      int             `json:"total_trades"`
	Swaps       int             `json:"swaps"`
	TradeList   []roundTripJSON `json:"trades"`
	WorstTrade  roundTripJSON   `json:"worst_trade"`
	DeepestFall struct {
		Start  time.Time `json:"start"`
		Bottom time.Time `json:"bottom"`
	} `json:"deepest_fall"`
}

type roundTripJSON struct {
	Number   int       `json:"number"`
	OpenedAt time.Time `json:"opened_at"`
	ClosedAt time.Time `json:"closed_at"`
	Buys     int       `json:"buys"`
	Sales    int       `json:"sales"`
}

// messageJSON is what a webhook gets.
type messageJSON struct {
	Time  time.Time `json:"time"`
	Agent string    `json:"agent"`
	Event string    `json:"event"`
	Key   string    `json:"key,omitempty"`
	Text  string    `json:"text"`
	Data  any       `json:"data,omitempty"`
}

type tokensJSON struct {
	Tokens []struct {
		Symbol   string  `json:"symbol"`
		PriceUSD *string `json:"price_usd"`
		DepthUSD float64 `json:"depth_usd,omitempty"`
		FeePct   float64 `json:"fee_pct,omitempty"`
		Verdict  string  `json:"verdict"`
		Reason   string  `json:"reason,omitempty"`
		Route    *struct {
			Path        string   `json:"path"`
			GasPct      float64  `json:"gas_pct"`
			FromFeedPct *float64 `json:"from_feed_pct"`
		} `json:"route"`
	} `json:"tokens"`
}

type comparisonJSON struct {
	Baseline string `json:"baseline"`
	Leader   string `json:"leader"`
	Finding  string `json:"finding"`
	Agents   []struct {
		Profit float64 `json:"profit"`
		Bill   float64 `json:"bill"`
	} `json:"agents"`
}
