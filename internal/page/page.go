// Package page writes a report for a terminal, or as one HTML page that has no
// script, loads nothing, and can be read on a phone.
package page

import (
	_ "embed" // for the template
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"zqagent/internal/show"
)

const (
	lineWidth = 110
	// narrowColumnsMax is how many columns fit on a phone. A wider table shows each row as a card there.
	narrowColumnsMax = 5
)

//go:embed page.html
var layout string

// Page is a report.
type Page struct {
	Title, Headline string
	Sections        []Section
}

// Section is a part of a report. What it has is shown in the order of its fields.
type Section struct {
	Title, Caption string
	Table          *Table
	// Chart and Bars are left out on a terminal.
	Chart *Chart
	Bars  []Bar
	Notes []Note
	// Folded is closed until the reader opens it.
	Folded bool
}

// Note is a paragraph that stands out.
type Note struct {
	// Kind is "warning", a verdict's finding, or empty.
	Kind string
	// Label, if set, leads the text.
	Label, Text string
}

// Warnings makes a note of each.
func Warnings(texts []string) (notes []Note) {
	for _, warning := range texts {
		notes = append(notes, Note{Kind: "warning", Text: warning})
	}
	return notes
}

// Table is rows under a header. A heading that starts with a space is of a column of numbers.
type Table struct {
	Header []string
	Rows   [][]string
	// Shades, if set, colours each cell of Rows, from -1 for the worst to 1 for the best.
	Shades [][]float64
	// Map keeps the table's shape on a phone, as a heat map needs. Marked is then
	// the row and column of the cell to point out.
	Map    bool
	Marked [2]int
}

// Bar is a value from -1 to 1, which points left or right from the middle.
type Bar struct {
	Label, Text string
	Value       float64
}

// Write writes the page for a terminal.
func (p *Page) Write(w io.Writer) {
	paragraph(w, p.Title+" of "+p.Headline)
	for _, s := range p.Sections {
		fmt.Fprintln(w)
		if s.Table != nil {
			show.Table(w, s.Table.Header, s.Table.Rows)
		}
		if s.Table != nil && len(s.Notes) > 0 {
			fmt.Fprintln(w)
		}
		for _, note := range s.Notes {
			if note.Label != "" {
				note.Text = note.Label + ": " + note.Text
			}
			paragraph(w, note.Text)
		}
	}
}

func paragraph(w io.Writer, s string) {
	for line := range strings.Lines(text.WrapSoft(show.Text(s), lineWidth)) {
		fmt.Fprintln(w, strings.TrimSpace(line))
	}
}

// WriteHTML writes the page for a browser.
func (p *Page) WriteHTML(w io.Writer) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"numeric": func(heading string) bool { return strings.HasPrefix(heading, " ") },
		"trim":    strings.TrimSpace,
		"wide":    func(t *Table) bool { return !t.Map && len(t.Header) > narrowColumnsMax },
		"shade":   shade,
		"half":    func(x float64) string { return fmt.Sprintf("%.1f", 50*min(math.Abs(x), 1)) },
		"images":  (*Chart).images,
	}).Parse(layout)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

// shade names one of nine classes of colour.
func shade(t *Table, row, column int) string {
	if t.Shades == nil {
		return ""
	}
	return fmt.Sprint("shade", 4+int(math.Round(4*min(max(t.Shades[row][column], -1), 1))))
}
