package page

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"strconv"
	"time"

	"github.com/go-analyze/charts"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

// Colours that readers with red-green blindness can tell apart.
const (
	Blue   = "#0072b2"
	Grey   = "#8a94a0"
	Green  = "#009e73"
	Orange = "#d55e00"
)

const (
	// pointsMax bounds the points of a line.
	pointsMax = 600
	// logFrom is the ratio of the highest value to the lowest from which the axis is logarithmic.
	logFrom = 8
	// stepsMax bounds the steps between an axis's labels.
	stepsMax = 5
)

// Chart is lines over time.
type Chart struct {
	// Times ascend, and each line has a value for each.
	Times []int64
	Lines []Line
	// Lows keeps the lowest value of each stretch that a point stands for, and not the last.
	Lows bool
}

// Line is a chart's values. NaN is none.
type Line struct {
	Name, Colour string
	Values       []float64
	// Dots draws the values without joining them.
	Dots bool
}

// image is a chart drawn for windows from some width on. Nothing in an image can run.
type image struct {
	FromWidth int
	Source    template.URL
	Set       template.Srcset
}

// images draws the chart at three widths, so that its text is never scaled down by much.
func (c *Chart) images() ([]image, error) {
	var images []image
	for _, size := range []struct{ fromWidth, width, height, labels int }{{940, 1000, 340, 6}, {560, 600, 300, 4}, {0, 340, 270, 2}} {
		painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: size.width, Height: size.height})
		if err := painter.LineChart(c.option(size.labels)); err != nil {
			return nil, fmt.Errorf("drawing a chart: %w", err)
		}
		svg, err := painter.Bytes()
		if err != nil {
			return nil, err
		}
		source := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg)
		images = append(images, image{size.fromWidth, template.URL(source), template.Srcset(source)})
	}
	return images, nil
}

func (c *Chart) option(labels int) charts.LineChartOption {
	stride := len(c.Times)/pointsMax + 1
	lines := lists.Map(c.Lines, func(l Line) []float64 { return c.thin(l.Values, stride) })
	axis, scale := newAxis(lines)
	var series charts.LineSeriesList
	for i, l := range c.Lines {
		// A line without a symbol would have no colour in the legend, so it gets one too small to see.
		drawn := charts.LineSeries{Name: l.Name, Values: lists.Map(lines[i], scale), Symbol: charts.Symbol{Shape: charts.SymbolDot, Size: 0.01}}
		if l.Dots {
			drawn.Symbol.Size = 2.5
			for k := 1; k < len(drawn.Values); k++ {
				if drawn.Values[k-1] != charts.GetNullValue() {
					drawn.Values[k] = charts.GetNullValue() // neighbours would be joined
				}
			}
		}
		series = append(series, drawn)
	}
	option, font := charts.NewLineChartOptionWithSeries(series), charts.FontStyle{FontSize: 10}
	option.Theme = charts.GetTheme(charts.ThemeLight).WithSeriesColors(lists.Map(c.Lines, func(l Line) charts.Color { return charts.ColorFromHex(l.Colour) }))
	// A browser may lack the font that the labels were measured in, so the last gets room to spare.
	option.LineStrokeWidth, option.Padding, option.Legend.FontStyle, axis.LabelFontStyle = 1.5, charts.NewBox(0, 8, 12, 0), font, font
	option.YAxis = []charts.YAxisOption{axis}
	option.XAxis = charts.XAxisOption{LabelCount: labels, BoundaryGap: new(false), LabelFontStyle: font, Labels: c.dates(stride)}
	return option
}

func (c *Chart) dates(stride int) (dates []string) {
	layout := time.DateOnly
	if c.Times[len(c.Times)-1]-c.Times[0] < 10*24*60*60 {
		layout = "01-02 15:04"
	}
	for end := stride; end < len(c.Times)+stride; end += stride {
		dates = append(dates, time.Unix(c.Times[min(end, len(c.Times))-1], 0).UTC().Format(layout))
	}
	return dates
}

// thin keeps one value of each stride.
func (c *Chart) thin(values []float64, stride int) (kept []float64) {
	for i, value := range values {
		if i%stride == 0 {
			kept = append(kept, value)
		} else if last := &kept[len(kept)-1]; !math.IsNaN(value) && (!c.Lows || value < *last) {
			*last = value
		}
	}
	return kept
}

// newAxis returns an axis with round labels, and what places a value on it. It doubles
// at each step where the values are too far apart to be read on an even one.
func newAxis(lines [][]float64) (axis charts.YAxisOption, scale func(float64) float64) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, line := range lines {
		for _, value := range line {
			if !math.IsNaN(value) {
				low, high = min(low, value), max(high, value)
			}
		}
	}
	place, label := func(x float64) float64 { return x }, func(x float64) float64 { return x }
	step := roundStep(max(high-low, math.Abs(high)/1000, 1e-300) / (stepsMax - 1))
	if low == 0 && high == 0 {
		low, step = -1, 1
	}
	if low > 0 && high/low >= logFrom {
		unit := math.Pow(10, math.Floor(math.Log10(low)))
		place, label = func(x float64) float64 { return math.Log2(x / unit) }, func(x float64) float64 { return unit * math.Exp2(x) }
		step = math.Ceil(math.Log2(high/low) / stepsMax)
	}
	first, last := math.Floor(place(low)/step), math.Ceil(place(high)/step)
	last = max(last, first+1)
	axis = charts.YAxisOption{
		Min: new(0.0), Max: new(last - first), LabelCount: int(last-first) + 1,
		ValueFormatter: func(x float64) string { return shortNumber(label((first + math.Round(x)) * step)) },
	}
	return axis, func(x float64) float64 {
		if math.IsNaN(x) {
			return charts.GetNullValue()
		}
		return place(x)/step - first
	}
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that reaches x.
func roundStep(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digit := range [...]float64{1, 2, 5} {
		if digit*power >= x {
			return digit * power
		}
	}
	return 10 * power
}

func shortNumber(x float64) string {
	if size := math.Abs(x); size >= 1e7 || size > 0 && size < 1e-5 {
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	return plain.Number(x)
}
