package books

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strings"

	"zqagent/decision/learning"
	"zqagent/internal/lists"
	"zqagent/trade"
)

const viewTradesMax = 100

// View is the state in exactly the shape that ZeroQuant's reference agent
// keeps, so whatever reads that agent's key reads this one's. Prices and
// profits are in dollars.
type View struct {
	VaultAddress string `json:"vault_address"`
	// VaultBalance is the base, in its smallest unit.
	VaultBalance       string                  `json:"vault_balance"`
	Trades             []ViewTrade             `json:"trades"`
	TotalTrades        int                     `json:"total_trades"` // closed round trips
	WinRate            float64                 `json:"win_rate"`     // a percentage
	TotalPnL           json.Number             `json:"total_pnl"`
	Positions          map[string]ViewPosition `json:"positions"`
	SuccessfulPatterns []string                `json:"successful_patterns"`
	FailedPatterns     []string                `json:"failed_patterns"`
}

// ViewTrade is one fill. The sale that closes a round trip carries its whole
// profit; on other fills PnL is null.
type ViewTrade struct {
	Timestamp float64      `json:"timestamp"`
	Action    trade.Action `json:"action"`
	Token     string       `json:"token"`
	Amount    string       `json:"amount"` // whole tokens
	Price     float64      `json:"price"`
	PnL       *json.Number `json:"pnl"`
}

// ViewPosition is one open position.
type ViewPosition struct {
	Amount        *big.Int `json:"amount"` // in the token's smallest unit
	EntryPrice    float64  `json:"entry_price"`
	CurrentPrice  float64  `json:"current_price"`
	UnrealizedPnL float64  `json:"unrealized_pnl"`
	// RealizedPnL is there only once a part has been sold, which the reference agent never does.
	RealizedPnL float64 `json:"realized_pnl,omitempty"`
}

func viewTrade(e *Entry) ViewTrade {
	t := ViewTrade{
		Timestamp: float64(e.Time), Action: e.Action, Token: e.Token.Symbol,
		Amount: e.Quantity.Decimal(), Price: e.Price() * e.Rate.Float(),
	}
	if e.Closed != nil {
		t.PnL = new(json.Number(e.Closed.ProfitUSD.Decimal()))
	}
	return t
}

// MarketPrice returns a position's last trusted price, in the base.
func (s *State) MarketPrice(p *trade.Position) float64 {
	if price := s.Status.Token(p.Token.Symbol).TrustedPrice(); price > 0 {
		return price
	}
	return p.Reference
}

// View returns the state as the key agent:<vault> shows it.
func (s *State) View() View {
	v := View{
		VaultAddress: strings.ToLower(s.Identity.Vault.Hex()),
		VaultBalance: s.Holding(s.Identity.Base.Currency).Units().String(),
		Trades:       s.viewTrades(),
		TotalTrades:  s.Performance.Trades,
		WinRate:      s.Performance.WinRate(),
		TotalPnL:     json.Number(s.Performance.ProfitUSD.Decimal()),
		Positions:    map[string]ViewPosition{},

		SuccessfulPatterns: lists.Map(s.Patterns.List(learning.Successful), learning.Pattern.Name),
		FailedPatterns:     lists.Map(s.Patterns.List(learning.FailedSetup), learning.Pattern.Name),
	}
	rate := s.Status.BaseUSD.Float()
	for symbol, p := range s.Positions {
		price := s.MarketPrice(p)
		v.Positions[symbol] = ViewPosition{
			p.Quantity.Units(), p.EntryPrice() * rate, price * rate, p.Unrealized(price) * rate,
			p.Realized().Float() * rate,
		}
	}
	return v
}

// viewTrades puts imported history before the agent's own fills. Its profits
// were percentages, so they are left out.
func (s *State) viewTrades() []ViewTrade {
	if s.Imported == nil {
		return s.Trades
	}
	trades := make([]ViewTrade, 0, len(s.Imported.Trades)+len(s.Trades))
	for _, t := range s.Imported.Trades {
		trades = append(trades, ViewTrade{t.Timestamp, t.Action, t.Token, t.Amount, t.Price, nil})
	}
	return lists.Last(append(trades, s.Trades...), viewTradesMax)
}

// ViewEncoder writes the view at every commit. Most of it is the list of
// trades, which seldom changes, so that part is kept encoded.
type ViewEncoder struct {
	state  *State
	trades []byte
}

var noTrades = []byte(`"trades":null`)

// Encode returns the view as a commit leaves it.
func (e *ViewEncoder) Encode(c *Commit) ([]byte, error) {
	s, changed := c.State, c.channels()
	view := s.View()
	if e.state != s || changed&(chTrades|chImported) != 0 {
		trades, err := json.Marshal(view.Trades)
		if err != nil {
			return nil, err
		}
		e.state, e.trades = s, append([]byte(`"trades":`), trades...)
	}
	view.Trades = nil
	text, err := json.Marshal(view)
	// Only an address and a number come before the trades, so the first match is theirs.
	return bytes.Replace(text, noTrades, e.trades, 1), err
}
