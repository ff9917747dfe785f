package feed

import (
	"context"
	"errors"

	"zqagent/internal/errs"
	"zqagent/internal/lists"
	"zqagent/market"
	"zqagent/trade"
)

// OracleHistory describes the oracle as a source: its past costs many requests, and has no volume.
type OracleHistory struct {
	// Requests estimates what it costs to fetch each token's candles since a time.
	Requests    func(ctx context.Context, since map[trade.Token]int64) (int, error)
	RequestsMax int
}

func unfitf(format string, args ...any) error { return errs.Markf(ErrUnfitHistory, format, args...) }

func (s *History) checkVolume() error {
	if s.opts.NeedsVolume && s.opts.Oracle != nil {
		return unfitf("the strategy needs volume, and the oracle's candles have none; " +
			"set market.source to an exchange, such as binance")
	}
	return nil
}

// Check says, in a few requests, why the tokens' first candles cannot be had or would
// cost too many. Such an error matches ErrUnfitHistory; any other may pass by itself.
func (s *History) Check(ctx context.Context, tokens []trade.Token, until int64) error {
	if err := s.checkVolume(); err != nil {
		return err
	}
	since := map[trade.Token]int64{}
	var files []*file
	for _, token := range tokens {
		switch kept := s.stored(ctx, token, until); {
		case len(kept) > 0:
			since[token] = kept[len(kept)-1].Time
		case s.path(token) != "":
			f, err := s.readFile(token, until)
			if err != nil {
				return err
			}
			since[token], files = f.overlapStart(), append(files, f)
		default:
			since[token] = s.start(until)
		}
	}
	if err := s.checkCost(ctx, since, len(files) == len(tokens)); err != nil {
		return err
	}
	return errors.Join(lists.Map(files, func(f *file) error {
		live, err := s.opts.Live.Candles(ctx, f.token, f.overlapStart(), min(until, f.last().Time+2*s.period))
		if err != nil {
			return err
		}
		return s.checkMeets(f, live)
	})...)
}

func (s *History) checkCost(ctx context.Context, since map[trade.Token]int64, fromFiles bool) error {
	oracle := s.opts.Oracle
	if oracle == nil {
		return nil
	}
	requests, err := oracle.Requests(ctx, since)
	switch {
	case err != nil || requests <= oracle.RequestsMax:
		return err
	case fromFiles:
		return unfitf("the oracle would take about %d requests to continue the files of market.history, "+
			"and market.oracle_requests_max is %d; bring them up to date with zqagent data download, "+
			"or set market.source to an exchange, such as binance", requests, oracle.RequestsMax)
	}
	return unfitf("the oracle would take about %d requests for the %d candles of %s that the strategy needs, "+
		"and market.oracle_requests_max is %d; set market.source to an exchange, such as binance, "+
		"or name a file of candles for each token under market.history",
		requests, s.opts.Needed, market.FormatTimeframe(s.opts.Timeframe), oracle.RequestsMax)
}
