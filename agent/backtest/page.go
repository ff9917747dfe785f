package backtest

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"zqagent/internal/lists"
	"zqagent/internal/page"
	"zqagent/internal/plain"
	"zqagent/internal/show"
)

const (
	// barsMax bounds the setups that get a bar; the table has them all.
	barsMax = 27
	// tradesShownMax bounds the page's table of trades.
	tradesShownMax = 3000
)

// WriteHTML writes the report as one page, which has no script and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	opening := r.besideHolding()
	opening.Notes = append([]page.Note{r.verdictNote()}, page.Warnings(r.Warnings)...)
	sections := []page.Section{opening}
	if r.Series != nil { // a report that was read from JSON has none
		sections = append(sections, page.Equity(r.Series, r.subject(), r.Base), page.Drawdown(r.Series))
		for i := range r.Tokens {
			sections = append(sections, r.swapsOnPrice(i)...)
		}
	}
	sections = append(sections, r.tables()...)
	if len(r.Patterns.Setups) > 0 {
		sections = append(sections, r.patternBars(), r.patternTable())
	}
	if len(r.trips) > 0 {
		sections = append(sections, r.tradeSection())
	}
	return (&page.Page{Title: "Backtest", Headline: r.headline(), Sections: sections}).WriteHTML(w)
}

// swapsOnPrice draws a token's buys and sales on its price. One that never joined has no chart.
func (r *Report) swapsOnPrice(token int) []page.Section {
	prices := r.Series.Prices[token]
	first := slices.IndexFunc(prices, func(price float64) bool { return price > 0 })
	if first < 0 {
		return nil
	}
	times := r.Series.Times[first:]
	dots := func(name, colour string, buy bool) page.Line {
		values := slices.Repeat([]float64{math.NaN()}, len(times))
		for _, s := range r.swaps {
			if at, _ := slices.BinarySearch(times, s.time); s.token == token && s.buy == buy {
				values[min(at, len(values)-1)] = s.price
			}
		}
		return page.Line{Name: name, Colour: colour, Values: values, Dots: true}
	}
	return []page.Section{{
		Title: "Swaps on the price of " + r.Tokens[token].Name, Caption: "In " + r.Base + ". Where swaps crowd, only some are shown.",
		Chart: &page.Chart{Times: times, Lines: []page.Line{{Name: "Price", Colour: page.Grey, Values: prices[first:]}, dots("Buy", page.Blue, true), dots("Sale", page.Orange, false)}},
	}}
}

func (r *Report) patternBars() page.Section {
	setups := slices.Clone(r.Patterns.Setups[:min(len(r.Patterns.Setups), barsMax)])
	slices.SortStableFunc(setups, func(a, b show.PatternJSON) int { return cmp.Compare(b.Score, a.Score) })
	widest := max(setups[0].Score, -setups[len(setups)-1].Score, 1)
	return page.Section{
		Title:   "Patterns",
		Caption: "Each setup's score, with its number of outcomes. One below 0 points left, and its buys are vetoed unless the veto is off. From 2 it counts as successful.",
		Bars: lists.Map(setups, func(s show.PatternJSON) page.Bar {
			return page.Bar{Label: fmt.Sprintf("%s (%d)", s.Name, s.Outcomes), Text: plain.Fixed(s.Score, 2), Value: s.Score / widest}
		}),
	}
}

func (r *Report) patternTable() page.Section {
	t := &page.Table{Header: []string{"Setup", "Status", " Score", " Outcomes", " Wins", " Mean %", " On paper"}}
	for _, s := range r.Patterns.Setups {
		t.Rows = append(t.Rows, []string{
			s.Name, string(s.Status), plain.Fixed(s.Score, 2), strconv.Itoa(s.Outcomes), strconv.Itoa(s.Wins), plain.Fixed(s.MeanReturnPct, 2), strconv.Itoa(s.Shadows),
		})
	}
	return page.Section{Title: "Every setup", Table: t, Folded: true}
}

func (r *Report) tradeSection() page.Section {
	s := page.Section{
		Title:   fmt.Sprintf("Trades (%d)", len(r.trips)),
		Caption: "Each is a round trip, from no position to none. Its prices are means by quantity, before costs, and its Profit % is of all that it spent.",
		Table:   r.tradeTable(lists.Map(lists.Last(r.trips, tradesShownMax), newTrade)), Folded: true,
	}
	if len(r.trips) > tradesShownMax {
		s.Caption += fmt.Sprintf(" These are the last %d; --json --trades gives them all.", tradesShownMax)
	}
	return s
}
