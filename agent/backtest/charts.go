package backtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-analyze/charts"

	"zqagent/internal/lists"
	"zqagent/internal/show"
)

const (
	chartWidth    = 1040
	chartHeight   = 340
	barHeight     = 24
	drawdownSteps = 4
	// barsMax bounds the setups in the chart; the table has them all.
	barsMax = 27
)

// chart is a drawing that is yet to be made.
type chart struct {
	title, caption string
	height         int
	draw           func(*charts.Painter) error
}

func (c chart) svg() ([]byte, error) {
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: chartWidth, Height: cmp.Or(c.height, chartHeight)})
	if err := c.draw(painter); err != nil {
		return nil, err
	}
	return painter.Bytes()
}

// Colours that readers with red-green blindness can tell apart.
const (
	blue   = "#0072b2"
	grey   = "#8a94a0"
	green  = "#009e73"
	orange = "#d55e00"
)

func theme(colours ...string) charts.ColorPalette {
	return charts.GetTheme(charts.ThemeLight).WithSeriesColors(lists.Map(colours, charts.ColorFromHex))
}

func (r *Report) charts() []chart {
	equity := charts.LineSeriesList{r.line("Agent", func(p *point) float64 { return p.equity }), r.line("Buy and hold", func(p *point) float64 { return p.holding })}
	depth := charts.LineSeriesList{r.line("", func(p *point) float64 { return -p.drawdownPct })}
	drawdown := r.overTime(depth, orange)
	axis, step := &drawdown.YAxis[0], roundStep(r.MaxDrawdownPct/drawdownSteps)
	axis.Min, axis.Max, axis.LabelCount = new(-drawdownSteps*step), new(0.0), drawdownSteps+1
	list := []chart{
		{"Equity beside buy-and-hold", "In " + r.Base + ". Buy-and-hold keeps one stake in each token throughout, and pays no costs.", 0, lines(r.overTime(equity, blue, grey))},
		{"Drawdown", "Percent below the peak of equity, with open positions valued at every close.", chartHeight * 2 / 3, lines(drawdown)},
	}
	for i, token := range r.Tokens {
		list = append(list, chart{
			"Trades on the price of " + token.Name,
			"In " + r.Base + ". Each dot is an entry, coloured by how the trade ended. Where entries crowd, the last winner and the last loser of each stretch are shown.",
			0, lines(r.overTime(r.tradesOnPrice(i), grey, green, orange)),
		})
	}
	if len(r.Patterns.Setups) > 0 {
		list = append(list, r.patternChart())
	}
	return list
}

// roundStep returns the least of 0.01, 0.02, 0.05, 0.1… that reaches x.
func roundStep(x float64) float64 {
	for power := 0.01; ; power *= 10 {
		for _, digit := range [...]float64{1, 2, 5} {
			if digit*power >= x {
				return digit * power
			}
		}
	}
}

func lines(option charts.LineChartOption) func(*charts.Painter) error {
	return func(p *charts.Painter) error { return p.LineChart(option) }
}

func (r *Report) line(name string, value func(*point) float64) charts.LineSeries {
	// A line without a symbol would have no colour in the legend, so it gets one too small to see.
	series := charts.LineSeries{Name: name, Symbol: charts.Symbol{Shape: charts.SymbolDot, Size: 0.01}}
	for i := range r.points {
		series.Values = append(series.Values, value(&r.points[i]))
	}
	return series
}

func (r *Report) overTime(series charts.LineSeriesList, colours ...string) charts.LineChartOption {
	layout := time.DateOnly
	if r.To.Sub(r.From) < 10*day*time.Second {
		layout = "01-02 15:04"
	}
	option := charts.NewLineChartOptionWithSeries(series)
	option.Theme, option.LineStrokeWidth = theme(colours...), 1.5
	option.XAxis.LabelCount, option.XAxis.BoundaryGap, option.XAxis.Labels = 5, new(false), nil
	option.YAxis = []charts.YAxisOption{{ValueFormatter: show.Number, PreferNiceIntervals: new(true)}}
	for _, p := range r.points {
		option.XAxis.Labels = append(option.XAxis.Labels, utc(p.time).Format(layout))
	}
	return option
}

// tradesOnPrice returns a token's price, and its winning and losing entries.
func (r *Report) tradesOnPrice(token int) charts.LineSeriesList {
	dots := func(name string, won bool) charts.LineSeries {
		series := r.line(name, func(*point) float64 { return charts.GetNullValue() })
		series.Symbol = charts.Symbol{Shape: charts.SymbolDot, Size: 2.5}
		for i := range r.trips {
			if t := &r.trips[i]; t.token == token && (t.Profit.Sign() > 0) == won {
				at, _ := slices.BinarySearchFunc(r.points, t.OpenedAt, func(p point, at int64) int { return cmp.Compare(p.time, at) })
				series.Values[at] = t.entry
			}
		}
		return series
	}
	return charts.LineSeriesList{r.line("Price", func(p *point) float64 { return p.prices[token] }), dots("Won", true), dots("Lost", false)}
}

func (r *Report) patternChart() chart {
	setups := slices.Clone(r.Patterns.Setups[:min(len(r.Patterns.Setups), barsMax)])
	slices.SortStableFunc(setups, func(a, b show.PatternJSON) int { return cmp.Compare(a.Score, b.Score) })
	below, above := charts.BarSeries{Name: "Below 0"}, charts.BarSeries{Name: "Above 0"}
	var labels []string
	for _, s := range setups {
		labels = append(labels, fmt.Sprintf("%s (%d)", s.Name, s.Outcomes))
		below.Values, above.Values = append(below.Values, math.Max(-s.Score, 0)), append(above.Values, math.Max(s.Score, 0))
	}
	option := charts.NewBarChartOptionWithSeries(charts.BarSeriesList{above, below})
	option.Theme, option.Horizontal, option.StackSeries, option.CategoryAxis.Labels = theme(green, orange), true, new(true), labels
	option.CategoryAxis.LabelCount = len(labels)
	return chart{
		"Patterns", "How far each setup's score ended from 0, with its number of outcomes. Learning vetoes buys below 0, and calls a setup successful from 2.",
		120 + barHeight*len(labels), func(p *charts.Painter) error { return p.BarChart(option) },
	}
}
