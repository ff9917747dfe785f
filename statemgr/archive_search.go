package statemgr

import (
	"slices"
	"strings"

	"zqagent/trade"
)

// ArchiveQuery says which records are wanted. A zero field leaves them all in.
type ArchiveQuery struct {
	Token  string
	Action trade.Action
	// From is the first second of block time that is wanted, and Until the first that is not.
	From, Until int64
	// The page has the rows just older than Before, or else those just newer than After.
	Before, After string
	Limit         int
	// Fold makes one row of a run of HOLDs.
	Fold bool
}

// Heading is as much of a record as an ArchiveQuery reads.
type Heading struct {
	Cursor string
	Time   int64
	Token  string
	Action trade.Action
	// Provider is who decided. A model's HOLD never folds with a strategy's.
	Provider string
	// Declined marks a model's HOLD of a buy that the strategy proposed. It never folds.
	Declined bool
	// Unanswered marks a HOLD for want of a valid answer. It never folds with a chosen one.
	Unanswered bool
}

// ArchiveRun describes the HOLDs that one row stands for.
type ArchiveRun struct {
	Count  int      `json:"count"`
	Since  int64    `json:"since"` // block time of the oldest
	Tokens []string `json:"tokens"`
}

// ArchiveRow is one record, or the newest of a run.
type ArchiveRow struct {
	Cursor string
	Run    ArchiveRun
	// oldest is the cursor of the run's other end.
	oldest string
}

// ArchivePage is some rows, newest first. Newer is the After of the page before it, and
// Older the Before of the page after it; each is empty where there is none.
type ArchivePage struct {
	Rows         []ArchiveRow
	Newer, Older string
}

// Unfiltered reports whether the page is simply the records before a cursor.
func (q *ArchiveQuery) Unfiltered() bool { return *q == ArchiveQuery{Before: q.Before, Limit: q.Limit} }

func (q *ArchiveQuery) matches(h *Heading) bool {
	return (q.Action == "" || h.Action == q.Action) && h.Time >= q.From && (q.Until == 0 || h.Time < q.Until) &&
		(q.Token == "" || strings.EqualFold(h.Token, q.Token))
}

func (q *ArchiveQuery) folds(a, b *Heading) bool {
	return q.Fold && a.Action == trade.Hold && b.Action == trade.Hold &&
		a.Provider == b.Provider && a.Unanswered == b.Unanswered && !a.Declined && !b.Declined
}

// Select picks a page from headings that are oldest first. locate returns how many
// of them are older than a cursor, and whether the next one is the cursor's own.
func (q *ArchiveQuery) Select(headings []Heading, locate func(cursor string) (older int, found bool)) ArchivePage {
	start, step := len(headings)-1, -1
	if q.Before != "" {
		older, _ := locate(q.Before)
		start = older - 1
	} else if q.After != "" {
		older, found := locate(q.After)
		start, step = older, +1
		if found {
			start++
		}
	}
	rows, more := q.walk(headings, start, step)
	if len(rows) == 0 {
		return ArchivePage{}
	}
	hasNewer, hasOlder := q.anyMatch(headings[start+1:]), more
	if step > 0 {
		slices.Reverse(rows)
		hasNewer, hasOlder = more, q.anyMatch(headings[:start])
	}
	page := ArchivePage{Rows: rows}
	if hasNewer {
		page.Newer = rows[0].Cursor
	}
	if hasOlder {
		page.Older = rows[len(rows)-1].oldest
	}
	return page
}

func (q *ArchiveQuery) anyMatch(headings []Heading) bool {
	return slices.ContainsFunc(headings, func(h Heading) bool { return q.matches(&h) })
}

// walk gathers rows in one direction, and reports whether more follow.
func (q *ArchiveQuery) walk(headings []Heading, start, step int) (rows []ArchiveRow, more bool) {
	var last *Heading
	for i := start; i >= 0 && i < len(headings); i += step {
		h := &headings[i]
		if !q.matches(h) {
			continue
		}
		if last == nil || !q.folds(last, h) {
			if len(rows) == q.Limit {
				return rows, true
			}
			rows = append(rows, ArchiveRow{Cursor: h.Cursor, oldest: h.Cursor, Run: ArchiveRun{Since: h.Time}})
		}
		rows[len(rows)-1].add(h, step)
		last = h
	}
	return rows, false
}

func (r *ArchiveRow) add(h *Heading, step int) {
	if step > 0 {
		r.Cursor = h.Cursor
	} else {
		r.oldest, r.Run.Since = h.Cursor, h.Time
	}
	r.Run.Count++
	if at, listed := slices.BinarySearch(r.Run.Tokens, h.Token); !listed {
		r.Run.Tokens = slices.Insert(r.Run.Tokens, at, h.Token)
	}
}

// Found is a page and its records, by their cursors. One that was dropped since the
// page was picked is missing.
type Found[T any] struct {
	ArchivePage
	Records map[string]*T
}
