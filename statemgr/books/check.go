package books

import (
	"errors"
	"fmt"
	"math"

	"zqagent/decision/learning"
	"zqagent/market"
	"zqagent/trade"
)

var errAbsent = errors.New("it is null")

// sameCurrency reports whether every amount is of the currency, or is a bare zero.
func sameCurrency(c trade.Currency, amounts ...trade.Amount) bool {
	for _, a := range amounts {
		if a.Currency() != c && a.Currency() != (trade.Currency{}) {
			return false
		}
	}
	return true
}

// nonNegative is sameCurrency for amounts that cannot be negative.
func nonNegative(c trade.Currency, amounts ...trade.Amount) bool {
	for _, a := range amounts {
		if a.Sign() < 0 {
			return false
		}
	}
	return sameCurrency(c, amounts...)
}

func finite(values ...float64) bool {
	for _, v := range values {
		if !(math.Abs(v) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// checkEach checks every value of a map keyed by symbol.
func checkEach[T any](values map[string]*T, check func(symbol string, value *T) error) error {
	if values == nil {
		return errAbsent
	}
	for symbol, value := range values {
		err := errAbsent
		if value != nil {
			err = check(symbol, value)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", symbol, err)
		}
	}
	return nil
}

func checkBase(s *State) error {
	if s.Identity.Base.Symbol == "" {
		return errors.New("it names no base token")
	}
	return nil
}

func checkHoldings(s *State) error {
	if s.Holdings == nil {
		return errAbsent
	}
	for symbol, held := range s.Holdings {
		if held.Sign() < 0 || held.Currency().Symbol != symbol {
			return fmt.Errorf("the balance of %s is %s", symbol, held)
		}
	}
	return nil
}

func checkPositions(s *State) error {
	return checkEach(s.Positions, func(symbol string, p *trade.Position) error {
		if err := checkPosition(s, p); err != nil {
			return err
		}
		if p.Token.Symbol != symbol || p.Quantity.Cmp(s.Holding(p.Token.Currency)) > 0 {
			return fmt.Errorf("a position of %s is more than the vault holds", p.Quantity)
		}
		return nil
	})
}

func checkPosition(s *State, p *trade.Position) error {
	switch {
	case p.Quantity.Sign() <= 0 || !sameCurrency(p.Token.Currency, p.Quantity):
		return fmt.Errorf("a position of %s is impossible", p.Quantity)
	case !nonNegative(s.Identity.Base.Currency, p.Cost, p.Spent, p.Proceeds, p.GasCost, p.SoldGas):
		return errors.New("its costs are negative or not in the base")
	case !p.CostPremium.IsZero() && !sameCurrency(trade.USD, p.CostPremium),
		!p.RealizedPremium.IsZero() && !sameCurrency(trade.USD, p.RealizedPremium):
		return errors.New("its dollar values are not in dollars")
	}
	return checkEntry(p.Entry, p.Setup)
}

func checkEntry(e trade.Entry, setup uint8) error {
	if !(e.Reference > 0) || !finite(e.Reference, e.Peak, e.FirstBuy, e.LastBuy) || setup >= market.Setups {
		return fmt.Errorf("price %v or setup %d is impossible", e.Reference, setup)
	}
	return errors.Join(checkLevels(e.Levels), checkMovingLevels(e.MovingLevels))
}

func checkLedger(s *State) error {
	provisional := false
	for i := range s.Ledger.Entries {
		e := &s.Ledger.Entries[i]
		if e.Confirmed && provisional {
			return errors.New("a confirmed entry follows a provisional one")
		}
		provisional = !e.Confirmed
		if err := e.check(s); err != nil {
			return fmt.Errorf("the entry of block %d: %w", e.Block, err)
		}
	}
	return nil
}

func checkJournal(s *State) error {
	for _, f := range s.Journal {
		if len(f.Attempts) == 0 || len(f.Attempts) > attemptsMax {
			return fmt.Errorf("nonce %d has %d transactions", f.Nonce, len(f.Attempts))
		}
		for _, a := range f.Attempts {
			if err := a.check(s); err != nil {
				return fmt.Errorf("nonce %d: %w", f.Nonce, err)
			}
		}
	}
	return nil
}

func checkPerformance(s *State) error {
	p, base := &s.Performance, s.Identity.Base.Currency
	if p.Wins < 0 || p.Wins > p.Trades || len(p.Recent) > RoundTripsKept {
		return fmt.Errorf("%d wins of %d trades is impossible", p.Wins, p.Trades)
	}
	profitFits := sameCurrency(base, p.Profit) && sameCurrency(base, p.Interest.Total) &&
		sameCurrency(trade.USD, p.ProfitUSD)
	if !profitFits || !nonNegative(base, p.LooseGas) || !nonNegative(trade.Ether, p.Gas) {
		return errors.New("a total is negative or in the wrong currency")
	}
	return nil
}

func checkPatterns(s *State) error { return checkScores(&s.Patterns) }

func checkShelved(s *State) (err error) {
	for i := range s.Shelved {
		err = errors.Join(err, checkScores(&s.Shelved[i]))
	}
	return err
}

func checkScores(patterns *learning.Patterns) error {
	return checkEach(patterns.Tokens, func(_ string, scores *learning.Scores) error {
		for _, record := range scores.Setups {
			if record.Squares < 0 || !finite(record.Sum, record.Squares) || record.Wins > record.Outcomes {
				return errors.New("a setup's record is impossible")
			}
		}
		if scores.Skipping.Squares < 0 || scores.Approved.Squares < 0 || scores.StakeShare < 0 {
			return errors.New("its evidence is impossible")
		}
		return checkPaper(scores.Paper)
	})
}

func checkShadows(s *State) error {
	return checkEach(s.Shadows, func(_ string, shadow *Shadow) error { return shadow.check() })
}

func checkCursors(s *State) error {
	return checkEach(s.Cursors, func(string, *DecisionCursor) error { return nil })
}

func checkStatus(s *State) error { return s.Status.check() }

func checkImported(s *State) error {
	if s.Imported != nil && len(s.Imported.Trades) > viewTradesMax {
		return errors.New("it has too many trades")
	}
	return nil
}
