package oracle

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"zqagent/chain/rpc"
	"zqagent/internal/lists"
)

const (
	// roundsKeptMax bounds a feed's history, at 32 bytes a round. A month of the
	// busiest feeds is well under it.
	roundsKeptMax = 200_000
	// A walk's batches start small, because most walks are short.
	roundsBatchMin = 16
	roundsBatchMax = 512
	// backfillPatience multiplies the passes of a client that retries at all.
	backfillPatience = 2
	// phaseIndexBits bounds the search for a phase's last round.
	phaseIndexBits = 32
	phaseProbes    = 16
)

// tick is a feed's price from one moment on.
type tick struct {
	time    int64
	dollars float64
	id      roundID
}

// feedHistory is an unbroken run of one feed's rounds. It grows at both ends and
// keeps whatever it has fetched, so a walk that fails resumes where it stopped.
type feedHistory struct {
	feed   Feed
	reader rpc.Reader
	lock   chan struct{} // a lock that a caller can stop waiting for

	ticks     []tick  // oldest first; never overwritten, so callers may keep a slice
	newest    Round   // the last round fetched, priced or not
	oldest    roundID // the first round fetched, priced or not
	exhausted bool    // nothing comes before oldest
	// complete is a block time: every round before it has been fetched.
	complete int64
}

func (h *feedHistory) fetch(ctx context.Context, ids []roundID) ([]Round, error) {
	calls := lists.Map(ids, func(id roundID) *rpc.Call { return rpc.NewCall(h.feed.Address, "getRoundData", id.big()) })
	// A round never changes, and a long walk would outlive a pinned block's state.
	err := h.reader.Read(ctx, rpc.Latest, nil, calls)
	rounds := make([]Round, 0, len(ids))
	for i, c := range calls {
		if !c.Answered {
			break
		}
		a := ReadRound(c)
		a.id = ids[i]
		rounds = append(rounds, a)
	}
	return rounds, err
}

// fetchConfirmed is fetch for rounds that should exist. A node that lags shows them
// as missing, just like the holes that real feeds have, so a hole counts only
// from a node that has the witness, a later round.
func (h *feedHistory) fetchConfirmed(ctx context.Context, ids []roundID, witness roundID) ([]Round, error) {
	rounds, err := h.fetch(ctx, ids)
	hole := slices.IndexFunc(rounds, func(a Round) bool { return !a.exists() })
	if hole < 0 {
		return rounds, err
	}
	rounds = rounds[:hole]
	if err != nil {
		return rounds, err
	}
	again, err := h.fetchWitnessed(ctx, ids[hole:], witness)
	return append(rounds, again...), err
}

func (h *feedHistory) fetchWitnessed(ctx context.Context, ids []roundID, witness roundID) ([]Round, error) {
	rounds, err := h.fetch(ctx, append([]roundID{witness}, ids...))
	if len(rounds) == 0 {
		return nil, err
	}
	if !rounds[0].exists() {
		return nil, fmt.Errorf("%w: it lacks round %s of the %s price feed, or the feed keeps no history; "+
			"wait, or take candles from an exchange with market.source",
			rpc.ErrNodeBehind, witness.big(), h.feed.Symbol)
	}
	return rounds[1:], err
}

func (h *feedHistory) restart(latest Round, now int64) {
	h.ticks, h.oldest, h.exhausted, h.complete = nil, latest.id, false, 0
	h.push(latest, now)
}

func (h *feedHistory) push(a Round, now int64) {
	h.newest = a
	if !a.Priced(now) {
		return
	}
	t := tick{a.UpdatedAt, h.feed.Dollars(a), a.id}
	if len(h.ticks) > 0 {
		t.time = max(t.time, h.ticks[len(h.ticks)-1].time)
	}
	h.ticks = append(h.ticks, t)
}

func sameRound(a, b Round) bool {
	return a.id == b.id && a.UpdatedAt == b.UpdatedAt && a.exists() == b.exists() &&
		(!a.exists() || a.Value.Cmp(b.Value) == 0)
}

// advance fetches the rounds up to top, which was the latest at block time now.
// It starts afresh after a new phase, a reorganisation or a gap that reaches
// back before horizon; the walk back then fetches what is needed.
func (h *feedHistory) advance(ctx context.Context, latest Round, now, horizon int64) error {
	for !sameRound(h.newest, latest) {
		last := h.newest.id
		if last.phase != latest.id.phase || last.index >= latest.id.index || last.index == 0 ||
			latest.id.index-last.index > roundsKeptMax || h.newest.exists() && h.newest.UpdatedAt < horizon {
			h.restart(latest, now)
			break
		}
		// The last known round comes again, to show that it still stands.
		ids := make([]roundID, min(latest.id.index-last.index, roundsBatchMax))
		for i := range ids {
			ids[i] = roundID{last.phase, last.index + uint64(i)}
		}
		rounds, err := h.fetchConfirmed(ctx, ids, latest.id)
		if len(rounds) > 0 && !sameRound(rounds[0], h.newest) {
			h.restart(latest, now)
			break
		}
		for _, a := range rounds[min(1, len(rounds)):] {
			h.push(a, now)
		}
		if err != nil {
			return err
		}
		if h.newest.id.index+1 == latest.id.index {
			h.push(latest, now)
		}
	}
	h.complete = now
	return nil
}

// reachBack fetches older rounds until the price at start is known, or the feed
// or the room for it ends. It reports the time reached after each batch.
func (h *feedHistory) reachBack(ctx context.Context, start int64, reached func(int64)) error {
	var ticks []tick // newest first
	defer func() {
		if len(ticks) > 0 {
			slices.Reverse(ticks)
			h.ticks = append(ticks, h.ticks...)
		}
	}()
	edge := h.complete
	if len(h.ticks) > 0 {
		edge = h.ticks[0].time
	}
	hasRoom := func() bool { return len(h.ticks)+len(ticks) < roundsKeptMax }
	for size := roundsBatchMin; edge > start && !h.exhausted && hasRoom(); size = min(2*size, roundsBatchMax) {
		reached(edge)
		rounds, err := h.fetchOlder(ctx, size, edge)
		for _, a := range rounds {
			h.oldest = a.id
			if a.Priced(h.complete) {
				edge = min(edge, a.UpdatedAt)
				ticks = append(ticks, tick{edge, h.feed.Dollars(a), a.id})
			}
		}
		if err != nil {
			return err
		}
		anyPriced := slices.ContainsFunc(rounds, func(a Round) bool { return a.Priced(h.complete) })
		// A feed that keeps only its recent rounds must not be walked to round 1.
		if len(rounds) == roundsBatchMax && !anyPriced {
			h.exhausted = true
		}
	}
	return nil
}

// fetchOlder returns up to size rounds before the oldest known, newest first.
func (h *feedHistory) fetchOlder(ctx context.Context, size int, edge int64) ([]Round, error) {
	next := roundID{h.oldest.phase, max(h.oldest.index, 1) - 1}
	for next.index == 0 {
		if next.phase <= 1 {
			h.exhausted = true
			return nil, nil
		}
		next.phase--
		var err error
		if next.index, err = h.lastBefore(ctx, next.phase, edge); err != nil {
			return nil, err
		}
	}
	ids := make([]roundID, min(uint64(size), next.index))
	for i := range ids {
		ids[i] = roundID{next.phase, next.index - uint64(i)}
	}
	witness := h.newest.id
	if len(h.ticks) > 0 {
		witness = h.ticks[len(h.ticks)-1].id
	}
	return h.fetchConfirmed(ctx, ids, witness)
}

// lastBefore finds a phase's last round before a time, or 0. It goes by time
// because a replaced aggregator often runs on beside its successor.
func (h *feedHistory) lastBefore(ctx context.Context, phase uint16, edge int64) (uint64, error) {
	low, high := uint64(0), uint64(1)<<phaseIndexBits // low is before the edge, high is not
	probes := make([]roundID, phaseIndexBits)
	for bit := range probes {
		probes[bit] = roundID{phase, 1 << bit}
	}
	for len(probes) > 0 {
		rounds, err := h.fetch(ctx, probes)
		if err != nil {
			return 0, err
		}
		for _, a := range slices.Backward(rounds) {
			if a.exists() && a.UpdatedAt < edge {
				low = a.id.index
				break
			}
			high = a.id.index
		}
		probes = probes[:0]
		step := (high-low)/phaseProbes + 1
		for index := low + step; index < high; index += step {
			probes = append(probes, roundID{phase, index})
		}
	}
	return low, nil
}

// inForce returns the index of the tick that sets the price just before a time, or 0.
func (h *feedHistory) inForce(time int64) int {
	return max(0, sort.Search(len(h.ticks), func(i int) bool { return h.ticks[i].time >= time })-1)
}

// forget drops the rounds that no candle from that time on needs.
func (h *feedHistory) forget(before int64) {
	if n := max(h.inForce(before), len(h.ticks)-roundsKeptMax); n > 0 {
		h.ticks, h.oldest, h.exhausted = h.ticks[n:], h.ticks[n].id, false
	}
}
