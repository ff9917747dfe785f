package tools

import (
	"math"
	"strconv"
	"strings"
	"time"

	"zqagent/internal/plain"
	"zqagent/market"
)

// ChartRow is a candle as a model reads it: how many periods before the newest it is, its
// open, high, low and close, and its volume as a multiple of its table's mean.
// Sources count volume in tokens or in dollars, and only that multiple is true of all.
type ChartRow [6]float64

// ChartRows returns a row for each candle, with its prices multiplied by scale.
func ChartRows(candles []market.Candle, length time.Duration, scale float64) []ChartRow {
	mean := 0.0
	for _, c := range candles {
		mean += c.Volume / float64(len(candles))
	}
	rows := make([]ChartRow, len(candles))
	for i, c := range candles {
		ago := (candles[len(candles)-1].Time - c.Time) / int64(length/time.Second)
		rows[i] = ChartRow{float64(ago), c.Open * scale, c.High * scale, c.Low * scale, c.Close * scale}
		if mean > 0 {
			rows[i][5] = math.Round(10*c.Volume/mean) / 10
		}
	}
	return rows
}

// ChartTable writes rows under a line that names their columns.
func ChartTable(rows []ChartRow) string {
	columns, heading := 5, "Columns: candles ago, open, high, low, close (the source has no volume)"
	for _, row := range rows {
		if row[5] > 0 {
			columns, heading = 6, "Columns: candles ago, open, high, low, close, volume (1 = the mean of these rows)"
		}
	}
	var table strings.Builder
	table.WriteString(heading)
	for _, row := range rows {
		table.WriteString("\n" + strconv.Itoa(int(row[0])))
		for _, x := range row[1:columns] {
			table.WriteString(" " + plain.Number(x))
		}
	}
	return table.String()
}
