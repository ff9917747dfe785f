package feed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"zqagent/market/candlefile"
)

// preset is a public source that needs no key.
type preset struct {
	url string
	// description gives the unit and names no token, so that a masked prompt can show it.
	description string
	// symbol is the usual market, or empty for a source that has none.
	symbol        string
	delay, maxAge time.Duration
	// request returns the end of the address, and the body if it is a POST, for the values from a time on.
	request        func(symbol string, from int64) (path, body string)
	path, timePath string
	// pageRows is the size of a full page, or 0 where one reply has everything.
	pageRows int
	spacing  time.Duration
}

var presets = map[string]preset{
	"binance_funding": {
		url: "https://fapi.binance.com", symbol: "ETHUSDT", maxAge: 24 * time.Hour,
		description: "Binance's perpetual funding rate, as a fraction per period of usually 8 hours; " +
			"above 0, longs pay",
		request: func(symbol string, from int64) (string, string) {
			return fmt.Sprintf("/fapi/v1/fundingRate?symbol=%s&startTime=%d&limit=1000",
				url.QueryEscape(strings.ToUpper(symbol)), 1000*from), ""
		},
		// Its limit is 500 requests in 5 minutes.
		path: "#.fundingRate", timePath: "#.fundingTime", pageRows: 1000, spacing: 700 * time.Millisecond,
	},
	"hyperliquid_funding": {
		url: "https://api.hyperliquid.xyz", symbol: "ETH", maxAge: 3 * time.Hour,
		description: "Hyperliquid's perpetual funding rate, as a fraction per hour; above 0, longs pay",
		request: func(symbol string, from int64) (string, string) {
			return "/info", fmt.Sprintf(`{"type":"fundingHistory","coin":%q,"startTime":%d}`, symbol, 1000*from)
		},
		// Its limit is a weight of 1200 a minute, and a full page weighs up to 45.
		path: "#.fundingRate", timePath: "#.time", pageRows: 500, spacing: 2500 * time.Millisecond,
	},
	// When a day's value appears is not documented, so it is not taken to be known at its stamp.
	"fear_greed": {
		url: "https://api.alternative.me", delay: time.Hour, maxAge: 3 * 24 * time.Hour,
		description: "alternative.me's daily Crypto Fear & Greed index, from 0 (extreme fear) to 100 (extreme greed)",
		request: func(_ string, from int64) (string, string) {
			return fmt.Sprintf("/fng/?limit=%d", max(0, time.Now().Unix()-from)/(24*60*60)+2), ""
		},
		path: "data.#.value", timePath: "data.#.timestamp", spacing: time.Second,
	},
}

// pagesAtOnce is how many pages may be asked for before their spacing applies.
const pagesAtOnce = 10

// InputPresets returns the presets' names, in order.
func InputPresets() []string { return slices.Sorted(maps.Keys(presets)) }

// PresetSpec returns what a preset's settings are by default.
func PresetSpec(name string) InputSpec {
	p := presets[name]
	return InputSpec{
		Name: name, Preset: name, URL: p.url, Symbol: p.symbol, Description: p.description,
		Delay: p.delay, MaxAge: p.maxAge,
	}
}

func (p preset) fetcher(spec InputSpec) getPoints {
	c, limiter := newInputClient(spec), rate.NewLimiter(rate.Every(p.spacing), pagesAtOnce)
	return func(ctx context.Context, from, _ int64) (points []candlefile.Value, err error) {
		for {
			if limiter.Wait(ctx) != nil {
				return points, errors.New("its history did not all arrive in time; try again to get the rest")
			}
			path, body := p.request(spec.Symbol, from)
			doc, err := c.ask(ctx, strings.TrimRight(spec.URL, "/")+path, body)
			if err != nil {
				return points, err
			}
			if p.pageRows > 0 && !doc.IsArray() {
				return points, fmt.Errorf("its reply %s is no list of rates; check its symbol", c.excerpt(doc.Raw))
			}
			page, err := c.points(doc, p.path, p.timePath)
			points = append(points, page...)
			if err != nil || p.pageRows == 0 || len(page) < p.pageRows {
				return points, err
			}
			newest := slices.MaxFunc(page, byStamp).Time
			if newest < from || len(points) > pointsMax {
				return points, errors.New("its server's pages do not end; check its url")
			}
			from = newest + 1
		}
	}
}
