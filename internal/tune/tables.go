package tune

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"zqagent/internal/holding"
	"zqagent/internal/lists"
	"zqagent/internal/page"
	"zqagent/internal/plain"
	"zqagent/internal/show"
)

// Write writes the report for a terminal. It opens with the result out of sample, and ends with the verdict.
func (r *Report) Write(w io.Writer) {
	sections := r.tables()
	for i := range sections {
		if s := &sections[i]; s.Caption != "" {
			s.Notes = append([]page.Note{{Text: s.Caption}}, s.Notes...)
		}
	}
	sections = append(sections, page.Section{Notes: append(page.Warnings(r.Warnings), r.verdictNote())})
	(&page.Page{Title: "Search", Headline: r.headline(), Sections: sections}).Write(w)
}

// WriteHTML writes the report as one page, with its charts and heat maps.
func (r *Report) WriteHTML(w io.Writer) error {
	tables := r.tables()
	opening := tables[0]
	opening.Notes = append(append([]page.Note{r.verdictNote()}, opening.Notes...), page.Warnings(r.Warnings)...)
	sections := []page.Section{opening}
	if r.OutOfSample != nil {
		sections = append(sections, page.Equity(r.series, "Walk forward", r.Base), page.Years(&r.OutOfSample.BesideHolding, "Walk forward"))
	}
	sections = append(sections, tables[1:]...)
	if r.InSample != nil {
		sections = slices.Insert(sections, len(sections)-1, r.heatMaps()...) // before the list of the best
	}
	return (&page.Page{Title: "Search", Headline: r.headline(), Sections: sections}).WriteHTML(w)
}

func (r *Report) headline() string {
	tried := fmt.Sprintf("%d settings", r.SettingsTried)
	if r.Sampled {
		tried += fmt.Sprintf(", drawn from %.7g with seed %d,", r.SettingsPossible, r.Seed)
	}
	return fmt.Sprintf("%s of the strategy %s, ranked by %s, over %d candles of %s from %s to %s. %s",
		tried, r.Strategy, strings.TrimSuffix(r.Objective.title(), " %"), r.Candles-r.WarmupCandles, r.Timeframe,
		show.Time(r.From.Unix()), show.UTC(r.To.Unix()), r.Sentence())
}

func (r *Report) verdictNote() page.Note {
	if r.OutOfSample == nil {
		return page.Note{Kind: r.Finding, Label: "Verdict", Text: r.Verdict.Text}
	}
	return page.Note{Kind: r.Finding, Label: "Verdict, out of sample", Text: r.Verdict.Text}
}

func (r *Report) tables() (sections []page.Section) {
	if r.OutOfSample != nil {
		sections = append(sections, r.outOfSample(), r.folds())
	}
	if r.InSample != nil {
		return append(sections, r.inSample(), r.top())
	}
	if r.OutOfSample == nil {
		return []page.Section{{Title: "In sample", Table: resultTable("In sample", r.ownRow())}}
	}
	return sections
}

func resultTable(title string, rows ...[]string) *page.Table {
	header := holding.Header()
	header[0] = title
	return &page.Table{Header: header, Rows: rows}
}

func (r *Report) ownRow() []string { return r.Own.Row("The file's own settings") }

func day(t time.Time) string { return t.Format(time.DateOnly) }

func (r *Report) outOfSample() page.Section {
	o := r.OutOfSample
	table := resultTable("Out of sample", append(o.BesideHolding.Rows("Walk forward"), r.ownRow())...)
	if r.Hindsight != nil {
		table.Rows = append(table.Rows, r.Hindsight.Row("In-sample best, with hindsight"))
	}
	return page.Section{Title: "Out of sample", Table: table, Caption: fmt.Sprintf(
		"Each starts with the same wallet, from %s to %s. The walk forward trades each stretch with the setting that led before it, and made %d round trips. "+
			"The in-sample best was chosen with these days in view, so nobody could have had its result. Holding pays no costs.", day(o.From), day(o.To), o.Trades)}
}

func (r *Report) folds() page.Section {
	t := &page.Table{Header: []string{"Fold", "Chosen before it", " " + r.Objective.title() + " before", " Return", " Holding", " Sharpe", " Trades"}}
	for _, f := range r.Folds {
		chosen, score := "none", "n/a"
		if f.Params != nil {
			chosen, score = r.grid.describe(f.Params), scoreText(f.score, 2)
		}
		t.Rows = append(t.Rows, []string{
			day(f.From) + " to " + day(f.To), chosen, score, plain.Change(f.ReturnPct), plain.Change(f.HoldingPct), plain.Ratio(f.Sharpe), strconv.Itoa(f.Trades),
		})
	}
	return page.Section{Title: "By fold", Caption: "Holding is at the same exposure as the fold.", Table: t}
}

func (r *Report) inSample() page.Section {
	s := r.InSample
	table := resultTable("In sample", s.BesideHolding.Rows("The best setting")...)
	if r.OutOfSample == nil {
		table.Rows = append(table.Rows, r.ownRow())
	}
	text := fmt.Sprintf("%s, with %d round trips over all the candles. Its probabilistic Sharpe ratio is %.1f%%, and %.1f%% once deflated for %d settings. The verdict takes no account of either.",
		r.grid.describe(r.Best), s.Trades, 100*s.Probabilistic, 100*s.Deflated, r.SettingsTried)
	section := page.Section{Title: "In sample", Table: table, Notes: []page.Note{{Label: "Best", Text: text}}}
	if r.Shape != nil {
		section.Notes = append(section.Notes, page.Note{Text: r.Shape.sentence()})
	}
	return section
}

func (r *Report) top() page.Section {
	t := &page.Table{Header: slices.Concat([]string{"Rank"}, lists.Map(r.grid, func(a axis) string { return " " + a.name }), []string{" " + r.Objective.title(), " Return", " Trades"})}
	for i, ranked := range r.Top {
		values := lists.Map(r.grid, func(a axis) string { return number(ranked.Params[a.name]) })
		t.Rows = append(t.Rows, slices.Concat([]string{strconv.Itoa(i + 1)}, values, []string{scoreText(r.trials[i].score, 2), plain.Change(ranked.ReturnPct), strconv.Itoa(ranked.Trades)}))
	}
	return page.Section{Title: "The best in sample", Table: t}
}
