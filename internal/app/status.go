package app

import (
	"context"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/show"
	"zqagent/statemgr"
)

// Status is how an agent stands, with what its model has cost.
type Status struct {
	*show.Status
	ModelBill *Bill `json:"model_bill"`
}

// NewStatus gathers the status of a state that was loaded from the store.
func NewStatus(ctx context.Context, store statemgr.Store, state *books.State) (*Status, error) {
	running, err := store.Held(ctx)
	if err != nil {
		return nil, err
	}
	control, err := store.Control(ctx)
	if err != nil {
		return nil, err
	}
	bill, err := NewBill(ctx, store, state)
	return &Status{show.NewStatus(state, running, control, time.Now()), bill}, err
}
