package books

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"zqagent/internal/lists"
	"zqagent/trade"
)

const (
	importedNotesMax = 50
	importedTextMax  = 300
)

// Imported is what ZeroQuant's reference agent had stored for this vault. It is
// history only: it enters no total, no score and no position.
type Imported struct {
	From        string          `json:"from"` // the Redis key
	Trades      []ImportedTrade `json:"trades"`
	TotalTrades int             `json:"total_trades"`
	WinRate     float64         `json:"win_rate"`
	// Successful and Failed are that agent's patterns, in its model's words.
	Successful []string `json:"successful_patterns"`
	Failed     []string `json:"failed_patterns"`
	// Positions names the tokens that it held. Their cost is unknown, so they
	// count as the owner's and are never sold.
	Positions []string `json:"positions"`
}

// ImportedTrade is one trade of the reference agent.
type ImportedTrade struct {
	Timestamp float64      `json:"timestamp"`
	Action    trade.Action `json:"action"`
	Token     string       `json:"token"`
	Amount    string       `json:"amount"`
	Price     float64      `json:"price"`
	// PnLPct is what that agent calls pnl and prints as dollars.
	PnLPct *float64 `json:"pnl_pct"`
}

// ParseReference reads the reference agent's JSON string.
func ParseReference(key string, text []byte) (*Imported, error) {
	var stored struct {
		VaultAddress string `json:"vault_address"`
		Trades       []struct {
			ImportedTrade
			Amount json.Number `json:"amount"`
			PnL    *float64    `json:"pnl"`
		} `json:"trades"`
		TotalTrades int                        `json:"total_trades"`
		WinRate     float64                    `json:"win_rate"`
		Positions   map[string]json.RawMessage `json:"positions"`
		Successful  []string                   `json:"successful_patterns"`
		Failed      []string                   `json:"failed_patterns"`
	}
	err := json.Unmarshal(text, &stored)
	if err == nil && !strings.EqualFold("agent:"+stored.VaultAddress, key) {
		err = errors.New("its vault_address is missing or another vault's")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s holds something that is not the reference agent's state (%w), "+
			"and was left as it is; rename or delete that key",
			ErrUnusable, key, err)
	}
	imported := &Imported{
		From: key, TotalTrades: stored.TotalTrades, WinRate: stored.WinRate,
		Successful: notes(stored.Successful), Failed: notes(stored.Failed),
		Positions: notes(slices.Sorted(maps.Keys(stored.Positions))),
	}
	for _, t := range lists.Last(stored.Trades, viewTradesMax) {
		imported.Trades = append(imported.Trades, ImportedTrade{
			t.Timestamp, trade.Action(clip(string(t.Action))), clip(t.Token), clip(t.Amount.String()), t.Price, t.PnL,
		})
	}
	return imported, nil
}

func notes(texts []string) []string { return lists.Map(lists.Last(texts, importedNotesMax), clip) }

func clip(text string) string { return fmt.Sprintf("%.*s", importedTextMax, text) }
