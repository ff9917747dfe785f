package trade

import (
	"errors"
	"time"
)

// The reasons why the budget refuses a call to a model.
var (
	ErrCallsSpent   = errors.New("the day's budget of model calls is spent")
	ErrDollarsSpent = errors.New("the day's budget for the model is spent")
)

// BudgetLimits bound one UTC day's use of models.
type BudgetLimits struct {
	Dollars Amount
	Calls   int
}

// BudgetReservation sets aside the most that one call to a model can cost.
type BudgetReservation struct {
	ID   string
	Time time.Time // wall clock
	Cost Amount
	// Unpriced is set when the model's price is not known.
	Unpriced bool
}
