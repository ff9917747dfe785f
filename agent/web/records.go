package web

import (
	"context"
	"net/http"

	"zqagent/internal/books"
	"zqagent/internal/show"
	"zqagent/internal/story"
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

func loadStory(c *call, agent *Agent, state *books.State) (any, error) {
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
	return story.Load(c.Context(), agent.Store, state, record)
}
