package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"zqagent/chain/devnet"
	"zqagent/internal/app"
	"zqagent/internal/app/demo"
	"zqagent/market/candlefile"
)

const shortestStep = 10 * time.Millisecond

func init() { register(newDevnet) }

func newDevnet(c *cli) *cobra.Command {
	var (
		dir, base string
		candles   []string
		reading   candlefile.Options
		port      int
		seed      int64
		step      time.Duration
	)
	cmd := &cobra.Command{
		Use:   "devnet",
		Short: "Serve the demo's chain on loopback, for zqagent run and other programs",
		Long: "The devnet has USDC, WETH and WBTC, their pools and feeds, and a funded vault with a session.\n" +
			"Once ready it writes DIR/config.yaml, which trades at once, and DIR/devnet.env.\n" +
			"With a strategy it has that strategy's timeframe and history, and config.yaml trades by it.",
		Example: "  zqagent devnet --dir devnet &\n  zqagent run --config devnet/config.yaml",
	}
	cmd.Flags().StringVar(&dir, "dir", "", "the `folder` for config.yaml and devnet.env")
	cmd.Flags().IntVar(&port, "port", 0, "the JSON-RPC port; by default a free one")
	cmd.Flags().StringVar(&base, "base", "", "USDC or WETH; by default trading.base")
	cmd.Flags().StringArrayVar(&candles, "candles", nil, "`SYMBOL=FILE`: dollar candles for WETH or WBTC, in place of a synthetic market")
	cmd.Flags().DurationVar(&step, "step", time.Second, "the wall time that one candle takes")
	cmd.Flags().Int64Var(&seed, "seed", 1, "of the synthetic market")
	readingFlags(cmd, &reading)
	c.strategyFlag(cmd)
	_ = cmd.MarkFlagRequired("dir")
	return c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		if err := errors.Join(checkDevnetFlags(step, port), demo.SetDevnetBase(&a.Config.Trading, base)); err != nil {
			return app.BadInput(err)
		}
		series, err := a.ReadCandles(candles, reading)
		if err != nil {
			return err
		}
		if err := demo.ClearDevnetDir(dir); err != nil {
			return err
		}
		if port == 0 {
			port = devnet.FreePort
		}
		chain, err := demo.StartDevnet(a, series, devnet.Options{Seed: seed, Port: port, AutoMine: true, OnDisk: true})
		if err != nil {
			return err
		}
		if err := demo.WriteDevnetFiles(a, dir, chain, step); err != nil {
			return err
		}
		fmt.Fprintf(c.stdout, "The devnet is at %s, with vault %s. Its market is %s, a candle every %s.\nTrade on it with: zqagent run --config %s\n",
			chain.URL(), chain.Info().Vault, describeMarket(series, seed), step, filepath.Join(dir, "config.yaml"))
		return demo.PlayDevnet(ctx, a, chain, step)
	})
}

func checkDevnetFlags(step time.Duration, port int) error {
	switch {
	case step < shortestStep:
		return errors.New("--step must be at least 10ms")
	case port < 0 || port > 65535:
		return errors.New("--port must be from 1 to 65535")
	}
	return nil
}
