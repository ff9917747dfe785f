package web

import (
	"context"
	"net/http"
	"slices"

	"zqagent/internal/books"
	"zqagent/internal/show"
	"zqagent/statemgr"
	"zqagent/trade"
)

const (
	tradesPageMax = 500
	// decisionsPageMax is smaller because records hold prompts.
	decisionsPageMax = 50
)

// page reads one page of records, and gives the cursor of the next or null.
func page[T any](c *call, name string, most int, read func(context.Context, string, int) ([]statemgr.Listed[T], error), form func(statemgr.Listed[T]) any) (any, error) {
	limit, err := c.count("limit", 50, most)
	if err != nil {
		return nil, err
	}
	records, err := read(c.Context(), c.query.Get("before"), limit+1)
	var next *string
	if len(records) > limit {
		records, next = records[:limit], &records[limit-1].Cursor
	}
	list := make([]any, len(records))
	for i, record := range records {
		list[i] = form(record)
	}
	return map[string]any{name: list, "next": next}, err
}

func trades(c *call, agent *Agent) (any, error) {
	return page(c, "trades", tradesPageMax, agent.Store.TradePage, func(l statemgr.Listed[books.Entry]) any { return show.NewEntryJSON(&l.Record) })
}

func decisions(c *call, agent *Agent) (any, error) {
	return page(c, "decisions", decisionsPageMax, agent.Store.DecisionPage, func(l statemgr.Listed[books.Decision]) any {
		return struct {
			books.Decision
			Cursor string `json:"cursor"`
		}{l.Record, l.Cursor}
	})
}

// story is one decision, from its prompt to its outcome, in the form of
// zqagent replay ID --json.
type story struct {
	books.DecisionRecord
	SetupName    string           `json:"setup_name"`
	InFlight     []string         `json:"in_flight"`
	Transactions []show.EntryJSON `json:"transactions"`
	Outcome      *show.EntryJSON  `json:"outcome"`
	// OpenedBy is the buy that began the round trip, once that has closed.
	OpenedBy string `json:"opened_by,omitempty"`
	Open     bool   `json:"open"`
}

func tell(c *call, agent *Agent, state *books.State) (any, error) {
	var id trade.ID
	if id.UnmarshalText([]byte(c.PathValue("id"))) != nil {
		return nil, refuse(http.StatusBadRequest, "an id is 0x and 64 hex digits; /api/v1/decisions lists them")
	}
	record, err := agent.Store.FindDecision(c.Context(), id, c.query.Get("cursor"))
	if err != nil {
		return nil, err
	}
	if record == nil {
		return nil, refuse(http.StatusNotFound, "no record of that decision was found: it may be older than decision_retention, or need its cursor from /api/v1/decisions")
	}
	s := &story{DecisionRecord: *record, SetupName: record.Setup.String(), InFlight: []string{}, Transactions: []show.EntryJSON{}}
	if !record.Ordered() {
		return s, nil
	}
	s.readState(state)
	return s, agent.Store.TradesFrom(c.Context(), id, func(e *books.Entry) bool {
		s.add(e)
		return !s.Open && s.Outcome == nil
	})
}

// readState adds what the record of trades lacks: whatever is unconfirmed, or no swap.
func (s *story) readState(state *books.State) {
	if position := state.Positions[s.Symbol]; position != nil {
		s.Open = position.ID == s.ID
	}
	for _, e := range state.Ledger.Entries {
		if !e.Confirmed || !e.IsTrade() {
			s.add(&e)
		}
	}
	for _, flight := range state.Unsettled() {
		for _, sent := range flight.Attempts {
			if sent.Order != nil && sent.Order.ID == s.ID {
				s.InFlight = append(s.InFlight, sent.Hash.Hex())
			}
		}
	}
}

func (s *story) add(e *books.Entry) {
	form := show.NewEntryJSON(e)
	// A fill may have been confirmed between the two reads.
	if e.ID == s.ID && !slices.ContainsFunc(s.Transactions, func(t show.EntryJSON) bool { return t.TxHash == form.TxHash && t.Block == form.Block }) {
		s.Transactions = append(s.Transactions, form)
	}
	if trip := e.Closed; trip != nil && (e.ID == s.ID || trip.ID == s.ID) {
		s.Outcome, s.OpenedBy = &form, trip.ID.Hex()
	}
}
