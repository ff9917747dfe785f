package e2e

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testenv"
)

// unreadable lists the text on a report that is cut off, runs into its neighbour, or is too
// faint against what lies behind it.
const unreadable = `{
	const faults = [], pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const rgba = (colour) => {
		pen.clearRect(0, 0, 1, 1);
		pen.fillStyle = colour;
		pen.fillRect(0, 0, 1, 1);
		return [...pen.getImageData(0, 0, 1, 1).data];
	};
	const light = (colour) =>
		[0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * (colour[i] / 255) ** 2.2, 0.05);
	const behind = (e) => {
		const colour = rgba(getComputedStyle(e).backgroundColor);
		return colour[3] === 255 ? colour : behind(e.parentElement);
	};
	const seen = new Set(), range = document.createRange();
	for (const e of document.querySelectorAll("h1, h2, p, li, a, th, td, text, span")) {
		if (!e.textContent.trim() || !e.checkVisibility() || e.closest(".detail > td") === e) continue;
		range.selectNodeContents(e);
		const text = range.getBoundingClientRect(), box = e.getBoundingClientRect(), style = getComputedStyle(e);
		if (text.width === 0) continue;
		if (text.left < 0 || text.right > innerWidth) faults.push("off the page: " + e.textContent);
		if (e.matches("td, th") && (text.left < box.left - 1 || text.right > box.right + 1)) {
			faults.push("out of its cell: " + e.textContent);
		}
		const kind = e.tagName + e.getAttribute("class") + e.parentElement.getAttribute("class");
		if (seen.has(kind)) continue;
		seen.add(kind);
		const ratio = light(rgba(e.matches("text") ? style.fill : style.color)) / light(behind(e));
		if (Math.max(ratio, 1 / ratio) < 4.5) faults.push("faint: " + e.textContent);
	}
	for (const plot of document.querySelectorAll(".plot")) {
		const dates = [...plot.querySelectorAll(".dates")].filter((g) => getComputedStyle(g).display !== "none")
			.flatMap((g) => [...g.querySelectorAll("line + text")].map((e) => e.getBoundingClientRect()));
		if (dates.length < 3) faults.push("a chart with " + dates.length + " dates");
		if (dates.some((box, i) => i > 0 && box.left < dates[i - 1].right)) faults.push("dates that overlap");
	}
	faults
}`

func (b *tab) openReport(args ...string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	succeed(b.t, nil, append(args, "--report", path)...)
	b.do(chromedp.Navigate("file://" + path))
}

// view sets the window's width, the medium, and the colours that the reader prefers.
func (b *tab) view(width int64, medium, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 640))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: medium, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}

// readsEverywhere checks the open report on a phone, on a desk, in the dark and on paper.
func (b *tab) readsEverywhere(name string) {
	b.t.Helper()
	for _, v := range []struct {
		width          int64
		medium, scheme string
		dark           bool
	}{{320, "screen", "light", false}, {320, "screen", "dark", true}, {1024, "screen", "dark", true},
		{700, "print", "dark", false}} {
		b.view(v.width, v.medium, v.scheme)
		where := fmt.Sprintf("%s-%d-%s-%s", name, v.width, v.medium, v.scheme)
		assert.Empty(b.t, evaluate[[]string](b, unreadable), where)
		assert.LessOrEqual(b.t, evaluate[int64](b, `document.documentElement.scrollWidth`), v.width, where)
		red := evaluate[int](b, `+getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]`)
		assert.Equal(b.t, v.dark, red < 64, where)
		b.shoot(where)
	}
}

// printed returns the drawing commands of the PDF that a browser makes by default, which is without backgrounds.
func (b *tab) printed(name string) string {
	b.t.Helper()
	pdf, err := chromedp.Run(b.ctx, chromedp.PrintToPDF())
	require.NoError(b.t, err)
	if *screenshots != "" {
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+".pdf"), pdf, 0o600))
	}
	var commands strings.Builder
	for stream := range bytes.SplitSeq(pdf, []byte(" stream\n")) {
		if inflated, err := zlib.NewReader(bytes.NewReader(stream)); err == nil {
			_, err = io.Copy(&commands, inflated)
			require.NoError(b.t, err)
		}
	}
	return commands.String()
}

// spanOnChart returns the times between which an element lies on a chart of a span of time.
func (b *tab) spanOnChart(selector string, from, to time.Time) (first, last time.Time) {
	b.t.Helper()
	shares := evaluate[[]float64](b, fmt.Sprintf(`{
		const e = document.querySelector(%q), box = e.getBoundingClientRect();
		const plot = e.closest(".plot").getBoundingClientRect();
		[box.left, box.right].map((x) => (x - plot.left) / plot.width)
	}`, selector))
	at := func(share float64) time.Time { return from.Add(time.Duration(share * float64(to.Sub(from)))) }
	return at(shares[0]), at(shares[1])
}

func TestReportsReadOnAPhoneInTheDarkAndOnPaper(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	ether := "--candles=WETH=" + testenv.Shared(t, "data/clean/eth-usd-1d.csv")
	args := []string{"backtest", "--strategy=trend", ether, "--timerange=20210101-"}
	report := succeedJSON[backtestJSON](t, nil, append(args, "--json", "--trades")...)
	b.openReport(append(args, "--compare")...)
	b.readsEverywhere("backtest")

	const visible = `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).length`
	assert.Equal(t, report.Trades, evaluate[int](b, fmt.Sprintf(visible, "#trades tbody[id] > tr:first-child")),
		"every trade is printed")
	assert.Equal(t, report.Swaps, evaluate[int](b, `document.querySelectorAll(".marks:not(.ring) path").length`),
		"every swap is drawn")
	commands := b.printed("backtest")
	assert.Regexp(t, `\.345\d* \.639\d* \.843\d* rg`, commands, "the best month keeps its blue")
	assert.Regexp(t, `\.780\d* \.329\d* 0 rg`, commands, "the sales keep their orange")

	// A pixel of a phone's chart is about a week here.
	const twoPixels = 16 * 24 * time.Hour
	b.view(320, "screen", "dark")
	b.do(chromedp.Click(`.note a[href="#drawdown"]`))
	b.seesOnScreen("#drawdown", report.DeepestFall.Bottom.Format(time.DateOnly))
	peak, _ := b.spanOnChart("#drawdown .plot .band", report.From, report.To)
	left, right := b.spanOnChart("#drawdown .plot .ring path", report.From, report.To)
	assert.WithinDuration(t, report.DeepestFall.Start, peak, twoPixels)
	assert.WithinDuration(t, report.DeepestFall.Bottom, left.Add(right.Sub(left)/2), twoPixels)

	for _, trade := range []roundTripJSON{report.TradeList[0], report.TradeList[report.WorstTrade.Number-1],
		report.TradeList[report.Trades-1]} {
		row, place := fmt.Sprint("#trade-", trade.Number), fmt.Sprint("#chart-", trade.Number)
		assert.Zero(t, evaluate[int](b, fmt.Sprintf(visible, row+" .detail, "+place)))
		b.do(chromedp.Click(chromedp.CSS(fmt.Sprintf(`%s a[href=%q]`, row, place))))
		b.seesOnScreen(place, fmt.Sprintf("Trade #%d", trade.Number))
		b.seesOnScreen(place+" a", trade.OpenedAt.Format(time.DateOnly))
		opened, closed := b.spanOnChart(place+" i", report.From, report.To)
		assert.WithinDuration(t, trade.OpenedAt, opened, twoPixels)
		assert.WithinDuration(t, trade.ClosedAt, closed, twoPixels)
		b.shootWindow(fmt.Sprint("chart-", trade.Number))

		b.do(chromedp.Click(chromedp.CSS(place + " a")))
		b.seesOnScreen(row+" .detail tbody tr", trade.OpenedAt.Format(time.DateOnly))
		assert.Len(t, b.texts(row+" .detail tbody tr"), trade.Buys+trade.Sales)
		b.shootWindow(fmt.Sprint("trade-", trade.Number))
	}
	assert.Empty(t, evaluate[[]string](b, unreadable), "with a trade open")

	// Long names and huge figures must not push a column off the page.
	b.openReport("backtest", "--candles=ATOKENWITHALONGNAME1="+testenv.Shared(t, "data/cases/jump.csv"),
		"--compare", "trading.stop_loss_pct=5,trading.take_profit_pct=90000,trading.max_hold=4800h")
	b.readsEverywhere("odd")

	b.openReport("tune", "--strategy=breakout", ether, "--timerange=20210101-", "--max-settings=300")
	b.readsEverywhere("search")
	assert.Regexp(t, `\.345\d* \.639\d* \.843\d* rg`, b.printed("search"), "the heat maps keep their colours")
	b.view(320, "screen", "light")
	b.seesOnScreen(".note", "Best.")
}

func (b *tab) shootWindow(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}
