package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"zqagent/internal/lists"
)

// Colour is one that readers with red-green blindness can tell from the others. The page has a
// shade of each for a light background and for a dark one.
type Colour string

// The colours.
const (
	Blue   Colour = "blue"
	Grey   Colour = "grey"
	Green  Colour = "green"
	Orange Colour = "orange"
)

// Symbol is the shape and the colour of a mark.
type Symbol string

// The symbols.
const (
	Up     Symbol = "up"
	Down   Symbol = "down"
	Square Symbol = "square"
	Ring   Symbol = "ring"
)

var outlines = map[Symbol]string{
	Up: "M0-5 5 4H-5z", Down: "M0 5 5-4H-5z", Square: "M-4-4h8v8h-8z", Ring: "M-5 0a5 5 0 0 0 10 0a5 5 0 0 0-10 0z",
}

const (
	// stretchesMax is how many stretches a long line is thinned to.
	stretchesMax = 500
	// Up to marksMax marks are all drawn. Of more, one is left out where another of its kind lies
	// within the same cell of a grid, which is finer than a mark is large.
	marksMax              = 1500
	gridColumns, gridRows = 300, 80
	// A wide window and a phone have room for so many gaps between dates.
	wideGaps, narrowGaps = 10, 6
)

// Chart is lines over time.
type Chart struct {
	// Times ascend, and each line has a value for each.
	Times []int64
	Lines []Line
	// Unit follows each number on the axis.
	Unit  string
	Marks []Marks
	// Band, if set, shades a span of time.
	Band *Band
	// Places are hidden until a link leads to one.
	Places []Place
}

// Line is a chart's values.
type Line struct {
	Name   string
	Colour Colour
	Values []float64
}

// Point is a value at a time.
type Point struct {
	Time  int64
	Value float64
}

// Marks are points of one kind.
type Marks struct {
	Name   string
	Symbol Symbol
	Points []Point
}

// Band is a span of time.
type Band struct {
	Name     string
	From, To int64
}

// Place is the part of a chart between two points. Its label leads on to more about it.
type Place struct {
	ID       string
	From, To Point
	Label    Link
}

// drawing is a chart laid out in percentages of its plot, so that it fits any width and its
// text is never scaled.
type drawing struct {
	Values                 valueAxis
	WideDates, NarrowDates []tick
	// LabelWidth is that of the longest label of a value, in characters.
	LabelWidth int
	Lines      []drawnLine
	Marks      []drawnMarks
	Band       *drawnBand
	Places     []drawnPlace
	// LeftOut counts the marks that had no room.
	LeftOut int
}

type spot struct{ X, Y float64 }

type drawnLine struct {
	Line
	Path string
}

type drawnMarks struct {
	Marks
	Outline string
	Spots   []spot
}

type drawnBand struct {
	Name     string
	X, Width float64
}

type drawnPlace struct {
	Place
	First, Last spot
	Width       float64
}

func (c *Chart) draw() drawing {
	low, high := c.extremes()
	times := timeAxis{c.Times[0], max(c.Times[len(c.Times)-1], c.Times[0]+1)}
	d := drawing{Values: newValueAxis(low, high, c.Unit), WideDates: times.ticks(wideGaps),
		NarrowDates: times.ticks(narrowGaps)}
	d.LabelWidth = slices.Max(lists.Map(d.Values.Ticks, func(t tick) int { return len(t.Text) }))
	place := func(p Point) spot { return spot{times.x(p.Time), d.Values.y(p.Value)} }
	for _, line := range c.Lines {
		var path strings.Builder
		for _, i := range thin(line.Values) {
			s := place(Point{c.Times[i], line.Values[i]})
			fmt.Fprintf(&path, "%.2f,%.2f ", s.X, s.Y)
		}
		d.Lines = append(d.Lines, drawnLine{line, path.String()})
	}
	for _, marks := range c.Marks {
		if spots := withRoom(lists.Map(marks.Points, place)); len(spots) > 0 {
			d.Marks = append(d.Marks, drawnMarks{marks, outlines[marks.Symbol], spots})
			d.LeftOut += len(marks.Points) - len(spots)
		}
	}
	if b := c.Band; b != nil {
		d.Band = &drawnBand{b.Name, times.x(b.From), times.x(b.To) - times.x(b.From)}
	}
	for _, p := range c.Places {
		first, last := place(p.From), place(p.To)
		d.Places = append(d.Places, drawnPlace{p, first, last, last.X - first.X})
	}
	return d
}

func (c *Chart) extremes() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, line := range c.Lines {
		low, high = min(low, slices.Min(line.Values)), max(high, slices.Max(line.Values))
	}
	for _, marks := range c.Marks {
		for _, p := range marks.Points {
			low, high = min(low, p.Value), max(high, p.Value)
		}
	}
	return low, high
}

// thin returns the indexes of the values to draw: the first, the lowest, the highest and the
// last of each stretch, in their order. No peak, bottom or recovery is lost or moved.
func thin(values []float64) (kept []int) {
	stride := len(values)/stretchesMax + 1
	for first := 0; first < len(values); first += stride {
		stretch := values[first:min(first+stride, len(values))]
		low, high := slices.Index(stretch, slices.Min(stretch)), slices.Index(stretch, slices.Max(stretch))
		kept = append(kept, first, first+min(low, high), first+max(low, high), first+len(stretch)-1)
	}
	return slices.Compact(kept)
}

func withRoom(spots []spot) []spot {
	if len(spots) <= marksMax {
		return spots
	}
	taken := map[[2]int]bool{}
	return slices.DeleteFunc(spots, func(s spot) bool {
		cell := [2]int{int(s.X * gridColumns / 100), int(s.Y * gridRows / 100)}
		covered := taken[cell]
		taken[cell] = true
		return covered
	})
}
