package backtest

import (
	_ "embed" // for the page's template
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strconv"
	"strings"
)

//go:embed page.html
var pageTemplate string

// figure is a chart on the page. It is an image, so nothing in it can run.
type figure struct {
	Title, Caption string
	Source         template.URL
}

// WriteHTML writes the report as one page, which has no script and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"numeric": func(heading string) bool { return strings.HasPrefix(heading, " ") },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	var figures []figure
	for _, c := range r.charts() {
		svg, err := c.svg()
		if err != nil {
			return fmt.Errorf("drawing %s: %w", c.title, err)
		}
		figures = append(figures, figure{c.title, c.caption, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))})
	}
	tables := r.tables()
	if len(r.Patterns.Setups) > 0 {
		tables = append(tables, r.patternTable())
	}
	return page.Execute(w, map[string]any{"Headline": r.headline(), "Verdict": r.Verdict, "Warnings": r.Warnings, "Figures": figures, "Tables": tables})
}

func (r *Report) patternTable() table {
	t := table{Header: []string{"Setup", "Status", " Score", " Outcomes", " Wins", " Mean %", " On paper"}}
	for _, s := range r.Patterns.Setups {
		t.Rows = append(t.Rows, []string{
			s.Name, string(s.Status), fmt.Sprintf("%.2f", s.Score), strconv.Itoa(s.Outcomes), strconv.Itoa(s.Wins),
			fmt.Sprintf("%.2f", s.MeanReturnPct), strconv.Itoa(s.Shadows),
		})
	}
	return t
}
