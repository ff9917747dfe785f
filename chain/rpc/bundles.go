package rpc

import (
	"context"
	"fmt"
	"slices"
)

// BundleCallsMax keeps a bundle of plain reads to about 100 kB and a few million
// gas, which public nodes allow. BundleQuotesMax does the same for quotes, each of
// which runs a swap.
const (
	BundleCallsMax  = 256
	BundleQuotesMax = 32
)

// Bundles cuts calls into groups of at most size.
func Bundles(calls []*Call, size int) [][]*Call { return slices.Collect(slices.Chunk(calls, size)) }

// readWithOthers makes the calls together with those of whoever else reads that
// block now, asking each question once. Calls whose bundle fails stay unanswered,
// so that one vault's broken token costs the others no more than a second try.
func (r Reader) readWithOthers(ctx context.Context, block any, groups [][]*Call) error {
	// Copies, since the reading can outlive this caller.
	var questions []*Call
	for _, c := range slices.Concat(groups...) {
		if c.From == nil {
			questions = append(questions, &Call{To: c.To, Data: c.Data, Costly: c.Costly})
		}
	}
	if len(questions) == 0 {
		return nil
	}
	fetch := func(ctx context.Context, all [][]*Call) (map[Key]*Call, error) {
		distinct := map[Key]*Call{}
		byCost := map[bool][]*Call{}
		for _, c := range slices.Concat(all...) {
			if distinct[c.Key()] == nil {
				distinct[c.Key()], byCost[c.Costly] = c, append(byCost[c.Costly], c)
			}
		}
		_, err := r.Try(ctx, block, nil,
			append(Bundles(byCost[false], BundleCallsMax), Bundles(byCost[true], BundleQuotesMax)...)...)
		return distinct, err
	}
	answers, err := Together(ctx, r.Client, fmt.Sprint("calls at ", block), questions, fetch)
	for _, c := range slices.Concat(groups...) {
		if answer := answers[c.Key()]; answer != nil && c.From == nil {
			c.Adopt(answer)
		}
	}
	return err
}
