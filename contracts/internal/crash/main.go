// Command crash replays 2021-05-19 from a file of ether's one-minute candles,
// and reports how the vault's oracle floor would have delayed stop-losses.
package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"zqagent/market"
	"zqagent/market/candlefile"
)

var (
	day        = time.Date(2021, 5, 19, 0, 0, 0, 0, time.UTC)
	tolerances = []int{100, 150, 200, 300, 500}
	// ETH/USD's published settings. Latency is not published, so it is tried both ways.
	feeds = []feed{
		{"Ethereum", 0.005, 3600, 0},
		{"Base", 0.0015, 1200, 0},
		{"Ethereum", 0.005, 3600, 15},
		{"Base", 0.0015, 1200, 15},
		{"Ethereum", 0.005, 3600, 60},
	}
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: crash FILE, where FILE has ether's one-minute candles for "+
			"2021-05-19 and the day after")
		os.Exit(2)
	}
	prices, err := load(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "crash:", err)
		os.Exit(1)
	}
	fmt.Println("| Feed | Latency | Tolerance, bps | Stops delayed | Mean delay | Longest | Worst fall " +
		"meanwhile |\n|-|-|-|-|-|-|-|")
	for _, f := range feeds {
		answers := f.answers(prices)
		for _, bps := range tolerances {
			o := replay(prices, answers, bps)
			fmt.Printf("| %s | %d s | %d | %d of %d (%.1f%%) | %d s | %d s | %.1f%% |\n", f.name, f.latency, bps,
				o.delayed, o.stops, 100*o.delayedShare(), o.totalSeconds/max(o.delayed, 1),
				o.longestSeconds, 100*o.worstCost)
		}
	}
}

// load returns a price a second for the day and the next, in which the last positions close.
func load(path string) ([]float64, error) {
	file, err := candlefile.Read(path, candlefile.Options{})
	if err != nil {
		return nil, err
	}
	minutes := slices.DeleteFunc(file.Candles, func(c market.Candle) bool {
		return c.Time < day.Unix() || c.Time >= day.Unix()+2*daySeconds
	})
	if file.Timeframe != time.Minute || len(minutes) != 2*daySeconds/60 {
		return nil, fmt.Errorf("%s must have every one-minute candle of %s and the day after", path,
			day.Format(time.DateOnly))
	}
	return perSecond(minutes), nil
}
