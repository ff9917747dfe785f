package page

import (
	"math"
	"strconv"
	"time"

	"zqagent/internal/holding"
	"zqagent/internal/plain"
)

// HoldingCaption explains the rows of a comparison with holding.
const HoldingCaption = "Each starts with the same wallet, over the same days. Exposure is the mean share of the wallet that was in tokens. " +
	"Holding at the same exposure returns to that share each day, so it can gain where the whole wallet loses. Holding pays no costs."

// Equity draws a wallet beside holding. name is the strategy's in the legend.
func Equity(series *holding.Series, name, base string) Section {
	whole, same := series.Holdings()
	return Section{
		Title: "Equity beside holding", Caption: "In " + base + ". Green is holding at the same exposure, and grey is holding with the whole wallet.",
		Chart: &Chart{Times: series.Times, Lines: []Line{
			{Name: name, Colour: Blue, Values: series.Equity},
			{Name: "Same", Colour: Green, Values: same.Values},
			{Name: "Whole", Colour: Grey, Values: whole.Values},
		}},
	}
}

// Drawdown draws how far a wallet was below its peak.
func Drawdown(series *holding.Series) Section {
	depths, peak := make([]float64, len(series.Equity)), series.Wallet
	for i, equity := range series.Equity {
		peak = max(peak, equity)
		depths[i] = 100 * holding.Return(peak, equity)
	}
	return Section{
		Title: "Drawdown", Caption: "Percent below the peak of equity, with open positions valued at every close.",
		Chart: &Chart{Times: series.Times, Lines: []Line{{Colour: Orange, Values: depths}}, Lows: true},
	}
}

// Years sets each year's return beside holding's.
func Years(c *holding.Comparison, name string) Section {
	t := &Table{Header: []string{"Year", " " + name, " Holding, same exposure", " Holding, whole wallet", " Exposure"}}
	for _, y := range c.Years {
		t.Rows = append(t.Rows, []string{y.Name, plain.Change(y.StrategyPct), plain.Change(y.SameExposurePct), plain.Change(y.WholeWalletPct), holding.Share(y.ExposurePct)})
	}
	return Section{Title: "By year", Caption: "The first and the last may be parts of a year.", Table: t}
}

// Months has a row for each year, with the strategy's return in each month.
func Months(c *holding.Comparison) Section {
	t, largest := &Table{Header: []string{"Month %"}}, 1e-9
	for month := time.January; month <= time.December; month++ {
		t.Header = append(t.Header, " "+month.String()[:3])
	}
	for _, m := range c.Months {
		largest = max(largest, math.Abs(m.StrategyPct))
	}
	for _, m := range c.Months {
		year := m.Name[:len(m.Name)-len("-01")]
		month, _ := strconv.Atoi(m.Name[len(year)+1:]) // a period's name ends in it
		if len(t.Rows) == 0 || t.Rows[len(t.Rows)-1][0] != year {
			t.Rows, t.Shades = append(t.Rows, make([]string, len(t.Header))), append(t.Shades, make([]float64, len(t.Header)))
		}
		row := len(t.Rows) - 1
		// The root keeps one great month from leaving the rest without colour.
		t.Rows[row][0], t.Rows[row][month], t.Shades[row][month] = year, plain.Fixed(m.StrategyPct, 1), math.Copysign(math.Sqrt(math.Abs(m.StrategyPct)/largest), m.StrategyPct)
	}
	return Section{Title: "By month", Caption: "The return on the whole wallet, in percent.", Table: t}
}
