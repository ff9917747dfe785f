package report

import (
	"bufio"
	"cmp"
	_ "embed" // for the template
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

const (
	lineWidth = 110
	// narrowColumnsMax is how many columns fit on a phone. A wider table shows each row as a card
	// there.
	narrowColumnsMax = 5
	// wordMax is the longest word that a cell keeps on one line. Text beyond phraseMax gets the
	// whole width of a card.
	wordMax, phraseMax = 18, 24
)

//go:embed page.html
var markup string

//go:embed page.css
var style string

// Page is a report for a terminal, or one HTML file that has no script and loads nothing.
type Page struct {
	Title, Headline string
	Sections        []Section
}

// Section is a part of a report. What it has is shown in the order of its fields.
type Section struct {
	// ID, if set, lets a link lead to it.
	ID             string
	Title, Caption string
	Table          *Table
	// Chart and Bars are left out on a terminal.
	Chart *Chart
	Bars  []Bar
	Notes []Note
}

// Note is a paragraph that stands out.
type Note struct {
	// Kind is "warning", a verdict's finding, or empty.
	Kind string
	// Label, if set, leads the text.
	Label, Text string
	// Points are listed under the text.
	Points []string
	// Links are left out on a terminal.
	Links []Link
}

// Link leads to the part of the page that has an ID.
type Link struct{ Text, To string }

// Warnings makes a note of each.
func Warnings(texts []string) []Note {
	return lists.Map(texts, func(text string) Note { return Note{Kind: "warning", Text: text} })
}

// Table is rows under a header. A heading that starts with a space is of a column of numbers.
type Table struct {
	Header []string
	Rows   [][]string
	// Shades, if set, colours each cell of Rows, from -1 for the deepest loss to 1 for the greatest
	// gain.
	Shades [][]float64
	// Map keeps the table's shape on a phone, as a heat map needs. Marked is then
	// the row and column of the cell to point out.
	Map    bool
	Marked [2]int
	// Details, if set, has one for each row. They are left out on a terminal.
	Details []Detail
}

// Detail is a table that opens under a row when a link leads to the row.
type Detail struct {
	ID string
	// Links end the row.
	Links []Link
	Table *Table
	// Printed has it open on paper.
	Printed bool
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
			plain.WriteTable(w, s.Table.Header, s.Table.Rows)
		}
		if s.Table != nil && len(s.Notes) > 0 {
			fmt.Fprintln(w)
		}
		for _, note := range s.Notes {
			if note.Label != "" {
				note.Text = note.Label + ": " + note.Text
			}
			paragraph(w, note.Text)
			for _, point := range note.Points {
				paragraph(w, "- "+point)
			}
		}
	}
}

func paragraph(w io.Writer, s string) {
	for line := range strings.Lines(text.WrapSoft(plain.Flat(s), lineWidth)) {
		fmt.Fprintln(w, strings.TrimSpace(line))
	}
}

// WriteHTML writes the page for a browser.
func (p *Page) WriteHTML(w io.Writer) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"numeric": func(heading string) bool { return strings.HasPrefix(heading, " ") },
		"trim":    strings.TrimSpace,
		"style":   func() template.CSS { return template.CSS(style) },
		"layout":  (*Table).layout,
		"classes": (*Table).classes,
		"draw":    (*Chart).draw,
		"short":   func(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) },
		"half":    func(x float64) string { return fmt.Sprintf("%.1f", 50*min(math.Abs(x), 1)) },
	}).Parse(markup)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	return errors.Join(page.Execute(buffered, p), buffered.Flush())
}

// layout names the class that fits the table to a narrow window.
func (t *Table) layout() string {
	switch columns := len(t.Header); {
	case t.Map:
		return "map"
	case columns > narrowColumnsMax:
		return "wide"
	case columns > 2:
		return "stacked"
	}
	return "pairs"
}

// classes styles a cell.
func (t *Table) classes(row, column int) string {
	var classes []string
	if strings.HasPrefix(t.Header[column], " ") {
		classes = append(classes, "number")
	}
	if slices.ContainsFunc(strings.Fields(t.Rows[row][column]), func(word string) bool { return len(word) > wordMax }) {
		classes = append(classes, "long")
	}
	if len(t.Rows[row][column]) > phraseMax {
		classes = append(classes, "prose")
	}
	if t.Shades != nil && t.Shades[row][column] != 0 {
		shade, tint := t.Shades[row][column], "gain"
		if shade < 0 {
			tint = "loss"
		}
		classes = append(classes, tint, fmt.Sprint("depth", math.Ceil(4*min(math.Abs(shade), 1))))
	}
	if t.Map && t.Marked == [2]int{row, column} {
		classes = append(classes, "marked")
	}
	return strings.Join(classes, " ")
}

// Roles says what a run did with the tokens that it was given.
type Roles struct {
	Traded   []string `json:"traded_tokens"`
	OnlyRead []string `json:"read_only_tokens"`
}

// Sentence names both kinds, for a headline.
func (r Roles) Sentence() string {
	text := "Traded: " + cmp.Or(strings.Join(r.Traded, ", "), "nothing") + "."
	if len(r.OnlyRead) > 0 {
		text += " Only read, and never bought: " + strings.Join(r.OnlyRead, ", ") + "."
	}
	return text
}
