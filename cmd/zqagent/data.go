package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/market/candlefile"
	"zqagent/market/feed"
)

func init() { register(newData) }

func newData(c *cli) *cobra.Command {
	return group("data", "Inspect and download files of candles and inputs", newDataInspect(c), newDataDownload(c))
}

// readingFlags gives a command that reads files of candles or inputs the flags that their errors name.
func readingFlags(cmd *cobra.Command, options *candlefile.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Columns, "columns", "", "what each column holds, as in time,-,open,high,low,close,volume or close=5, or for an input value=3")
	flags.StringVar(&options.DateOrder, "date-order", "", "dmy, mdy or ymd, where the dates leave it open")
	flags.StringVar(&options.Timezone, "timezone", "", "of times that name none, as in Europe/Berlin or +02:00; by default UTC")
	flags.StringVar(&options.Decimal, "decimal", "", "point or comma, where the numbers leave it open")
	flags.StringVar(&options.Stamp, "stamp", "", "open or close: which end of its candle a time marks")
	flags.StringVar(&options.Symbol, "symbol", "", "whose rows to read from a file of several markets")
	flags.StringVar(&options.Entry, "entry", "", "which file of a zip, sheet of a workbook or list of a JSON document to read")
}

// downloadFlags are as their user typed them.
type downloadFlags struct{ exchange, pair, timeframe, from, until, out, input string }

func newDataDownload(c *cli) *cobra.Command {
	var flags downloadFlags
	cmd := &cobra.Command{
		Use: "download [SYMBOL]", Short: "Download a token's dollar candles, or an input's values, to a CSV file, or bring one up to date",
		Long: "The token is by default the first of trading.tokens. Run the same command again to resume.",
		Example: "  zqagent data download WETH --from 2024-01-01\n  zqagent data download WBTC --exchange coinbase --timeframe 4h --out btc.csv\n" +
			"  zqagent data download --input binance_funding --from 2024-01-01",
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&flags.exchange, "exchange", "", "binance, coinbase, kraken or geckoterminal; by default market.source, or else binance")
	cmd.Flags().StringVar(&flags.input, "input", "", "download this input's past values instead: a `name` from the settings, or a preset")
	cmd.Flags().StringVar(&flags.pair, "pair", "", "the exchange's name for the market, or GeckoTerminal's pool")
	cmd.Flags().StringVar(&flags.timeframe, "timeframe", "", "as in 1m, 4h, 1d or 1w; by default trading.timeframe")
	cmd.Flags().StringVar(&flags.from, "from", "", "the first `date`, in UTC; by default a year before the end")
	cmd.Flags().StringVar(&flags.until, "until", "", "the `date` to stop before; by default now")
	cmd.Flags().StringVarP(&flags.out, "out", "o", "", "the `file`; by default SYMBOL-EXCHANGE-TIMEFRAME.csv")
	return c.reporting(c.configured(cmd, func(ctx context.Context, a *app.App, args []string) error {
		if flags.input != "" && len(args) > 0 {
			return app.BadInput(errors.New("--input downloads no token's candles; leave the symbol out, and name a funding rate's market with --pair"))
		} else if flags.input != "" {
			return c.downloadInput(ctx, a, flags)
		}
		symbol := append(args, a.Config.Trading.Tokens...)[0]
		source, job, err := flags.plan(a, symbol)
		if err != nil {
			return app.BadInput(err)
		}
		progress := a.Progress("downloading %s")
		job.Progress = func(done, total int64) { progress(symbol, int(done), int(total)) }
		result, err := source.Download(ctx, job)
		switch {
		case errors.Is(err, feed.ErrDownload):
			return app.BadInput(err)
		case err != nil && result.Added > 0:
			return fmt.Errorf("%w; %d candles were saved, and the same command resumes", err, result.Added)
		case err != nil:
			return err
		case result.Resumed && flags.from != "":
			a.Log.Info("the file was continued from its end; to reach further back, download to a new one")
		}
		return c.report(map[string]any{"file": job.Path, "added": result.Added, "resumed": result.Resumed}, func(w io.Writer) {
			fmt.Fprintf(w, "Added %d candles to %s.\n", result.Added, plain.Flat(job.Path))
		})
	}))
}

var errBackwardSpan = errors.New("--from is not before --until, or is in the future; give an earlier date")

func (f downloadFlags) plan(a *app.App, symbol string) (source *feed.Exchange, job feed.CandleDownload, err error) {
	length := a.Config.Trading.Timeframe
	if f.timeframe != "" {
		if length, err = market.ParseTimeframe(f.timeframe); err != nil {
			length, err = time.ParseDuration(f.timeframe) // such as 1h30m
		}
		if err != nil {
			return nil, job, fmt.Errorf("--timeframe %.20q is not one; write one such as 5m, 1h, 1d or 1w", f.timeframe)
		}
	}
	if source, job, err = a.Download(symbol, strings.ToLower(f.exchange), f.pair, length); err != nil {
		return nil, job, err
	}
	job.Path = cmp.Or(f.out, job.Path)
	if job.From, err = parseDayFlag("--from", f.from); err != nil {
		return nil, job, err
	}
	if job.Until, err = parseDayFlag("--until", f.until); err != nil {
		return nil, job, err
	}
	if job.From >= cmp.Or(job.Until, time.Now().Unix()) {
		return nil, job, errBackwardSpan
	}
	return source, job, source.Check(job.Token)
}

// parseDayFlag returns Unix seconds, or 0 for a flag that was not given.
func parseDayFlag(flag, text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	for _, layout := range []string{time.DateOnly, "20060102", time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil && at.Year() >= 2009 {
			return at.Unix(), nil
		}
	}
	return 0, fmt.Errorf("%s %.40q is not a date since 2009; write one such as 2024-01-31", flag, text)
}
