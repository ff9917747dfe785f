package web

import (
	"context"
	"net/http"

	"zqagent/agent/risk"
	"zqagent/operator/report"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	tradesPageMax = 500
	// decisionsPageMax is smaller because records hold prompts.
	decisionsPageMax = 50
	// waitedPagesMax bounds the pages of a token's buys that are searched for the end of one's
	// wait.
	waitedPagesMax = 10
)

// page reads one page of records, and gives the cursors of its neighbours or null.
func page[T any](c *call, agent *Agent, name string, most int,
	search func(context.Context, statemgr.Store, *statemgr.ArchiveQuery) (statemgr.Found[T], error),
	form func(*T, statemgr.ArchiveRow) any,
) (any, error) {
	q, err := c.search(most)
	if err != nil {
		return nil, err
	}
	found, err := search(c.Context(), agent.Store, q)
	if err != nil {
		return nil, err
	}
	list := []any{}
	for _, row := range found.Rows {
		if record := found.Records[row.Cursor]; record != nil {
			list = append(list, form(record, row))
		}
	}
	return map[string]any{name: list, "next": orNull(found.Older), "previous": orNull(found.Newer)}, nil
}

func orNull(cursor string) *string {
	if cursor == "" {
		return nil
	}
	return &cursor
}

func trades(c *call, agent *Agent) (any, error) {
	return page(c, agent, "trades", tradesPageMax, searchTrades, func(e *books.Entry, _ statemgr.ArchiveRow) any {
		return report.NewEntryJSON(e)
	})
}

type listedDecision struct {
	books.Decision
	Cursor string `json:"cursor"`
	// Run is set on a row that stands for several HOLDs. It is the newest of them.
	Run *statemgr.ArchiveRun `json:"run,omitempty"`
}

func decisions(c *call, agent *Agent) (any, error) {
	form := func(d *books.Decision, row statemgr.ArchiveRow) any {
		listed := listedDecision{Decision: *d, Cursor: row.Cursor}
		if row.Run.Count > 1 {
			listed.Run = &row.Run
		}
		return listed
	}
	return page(c, agent, "decisions", decisionsPageMax, searchDecisions, form)
}

func loadStory(c *call, agent *Agent, state *books.State) (any, error) {
	var id trade.ID
	if id.UnmarshalText([]byte(c.PathValue("id"))) != nil {
		return nil, badRequest("an id is 0x and 64 hex digits; /api/v1/decisions lists them")
	}
	record, err := agent.Store.FindDecision(c.Context(), id, c.query.Get("cursor"))
	if err == nil && record != nil && record.Gate == risk.GateApproval {
		record, err = afterWaiting(c.Context(), agent.Store, record, c.query.Get("cursor"))
	}
	if err != nil {
		return nil, err
	}
	if record != nil {
		return report.LoadStory(c.Context(), agent.Store, state, record)
	}
	told, found, err := report.StoryFromFill(c.Context(), agent.Store, state, id)
	if err == nil && !found {
		err = refuse(http.StatusNotFound, "no record of that decision was found: "+
			"it may be older than decision_retention, or need its cursor from /api/v1/decisions")
	}
	return told, err
}

// afterWaiting returns the record of what became of a buy that waited for approval: a
// later one with the same id. While there is none it returns the one that it was given.
func afterWaiting(
	ctx context.Context, store statemgr.Store, waiting *books.DecisionRecord, cursor string,
) (*books.DecisionRecord, error) {
	for pages := 0; cursor != "" && pages < waitedPagesMax; pages++ {
		later, err := searchDecisions(ctx, store, &statemgr.ArchiveQuery{
			Token: waiting.Symbol, Action: waiting.Action, After: cursor, Limit: decisionsPageMax,
		})
		if err != nil {
			return nil, err
		}
		for _, row := range later.Rows {
			if d := later.Records[row.Cursor]; d != nil && d.ID == waiting.ID {
				return store.FindDecision(ctx, d.ID, row.Cursor)
			}
		}
		cursor = later.Newer
	}
	return waiting, nil
}
