package rpc

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// A node that is refusing calls is tried with one at a time, at gaps between these.
	shortestProbeGap = 250 * time.Millisecond
	longestProbeGap  = 3 * time.Second
	// learnedKept is how long a learned limit holds without another refusal.
	learnedKept = 10 * time.Minute
)

// budget lets calls through to one node, the most urgent first, at the pace that
// was set or that the node's refusals have taught.
type budget struct {
	users int // under budgets' lock

	mu           sync.Mutex
	set, learned limit
	sent, served callLog
	inFlight     int
	queue        []*ticket // the most urgent first
	timer        *time.Timer

	// refusedAt is when the node began to refuse calls, and zero while it serves them.
	refusedAt, probeAt time.Time
	probing            bool
	resumedAt, grownAt time.Time
}

// ticket is a place in the queue, and then the right to make some calls.
type ticket struct {
	urgency
	calls     int // wanted, and once ready, granted
	ready     chan struct{}
	grantedAt time.Time
	probe     bool
}

// budgets has one for each URL in use. A node counts the calls of the whole
// process, however many clients list it.
var budgets = struct {
	sync.Mutex
	byURL map[string]*budget
}{byURL: map[string]*budget{}}

// joinBudget returns a URL's budget. Where clients set different bounds the lowest holds.
func joinBudget(url string, callsPerSecond float64) (b *budget, leave func()) {
	budgets.Lock()
	defer budgets.Unlock()
	if budgets.byURL[url] == nil {
		budgets.byURL[url] = new(budget)
	}
	b = budgets.byURL[url]
	b.users++
	b.mu.Lock()
	defer b.mu.Unlock()
	if bound := perSecond(callsPerSecond); bound.rate() < b.set.rate() {
		b.set = bound
	}
	return b, sync.OnceFunc(func() {
		budgets.Lock()
		defer budgets.Unlock()
		b.users--
		if b.users == 0 {
			delete(budgets.byURL, url)
		}
	})
}

// take waits for the right to make between one and so many calls. It returns
// false if that takes longer than waitMax. Every ticket must go to finish.
func (b *budget) take(ctx context.Context, calls int, waitMax time.Duration) (*ticket, bool) {
	defer markQueued(ctx)()
	t := &ticket{urgency: urgencyOf(ctx), calls: calls, ready: make(chan struct{})}
	b.mu.Lock()
	place := len(b.queue)
	for place > 0 && t.before(b.queue[place-1].urgency) {
		place--
	}
	b.queue = slices.Insert(b.queue, place, t)
	b.dispatch()
	b.mu.Unlock()

	select {
	case <-t.ready:
	case <-ctx.Done():
	case <-time.After(waitMax):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = slices.DeleteFunc(b.queue, func(other *ticket) bool { return other == t })
	return t, !t.grantedAt.IsZero()
}

// finish notes how many of a ticket's calls the node refused for their rate.
func (b *budget) finish(t *ticket, refused int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	switch {
	case t.probe && refused == 0:
		// The calls that used the limit up came before the refusals, which last at most its window.
		lookback := max(now.Sub(b.resumedAt), now.Sub(b.refusedAt)*3/2, time.Second)
		b.learned = b.served.estimate(now.Add(-min(lookback, callsKeptFor)), now)
		b.refusedAt, b.probing, b.resumedAt, b.grownAt = time.Time{}, false, now, now
	case t.probe:
		b.probing, b.probeAt = false, now.Add(min(max(now.Sub(b.refusedAt)/2, shortestProbeGap), longestProbeGap))
	case refused > 0 && b.refusedAt.IsZero() && !t.grantedAt.Before(b.resumedAt):
		b.refusedAt, b.probeAt = now, now.Add(shortestProbeGap)
	}
	b.inFlight -= t.calls
	b.sent, b.served = b.sent.add(t.calls, now), b.served.add(t.calls-refused, now)
	b.dispatch()
}

// refusing returns for how long the node has served no call.
func (b *budget) refusing() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.refusedAt.IsZero() {
		return 0
	}
	return time.Since(b.refusedAt)
}

// dispatch grants what there is room for, and arranges to run again when there may be more.
func (b *budget) dispatch() {
	now := time.Now()
	for len(b.queue) > 0 {
		t := b.queue[0]
		b.reviseLearned(t.priority, now)
		room, wait := b.room(t.priority, now)
		if room <= 0 {
			b.dispatchAfter(wait)
			return
		}
		t.calls, t.grantedAt, t.probe = min(t.calls, room), now, !b.refusedAt.IsZero()
		b.queue, b.inFlight, b.probing = b.queue[1:], b.inFlight+t.calls, t.probe
		close(t.ready)
	}
}

func (b *budget) dispatchAfter(wait time.Duration) {
	if b.timer != nil {
		b.timer.Stop()
	}
	b.timer = time.AfterFunc(wait, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.dispatch()
	})
}

// room returns how many calls may go now, or else how long until that may change.
func (b *budget) room(priority Priority, now time.Time) (int, time.Duration) {
	room, wait := b.roomUnder(b.set, b.sent, b.set.share(priority), now)
	switch {
	case room <= 0:
		return 0, wait
	case b.probing:
		return 0, longestProbeGap
	case !b.refusedAt.IsZero() && now.Before(b.probeAt):
		return 0, b.probeAt.Sub(now)
	case !b.refusedAt.IsZero():
		return 1, 0
	}
	share := b.learned.share(priority)
	if priority == Exit {
		share += exitCalls // what was learned may be too low, and only the node can say
	}
	learned, wait := b.roomUnder(b.learned, b.served, share, now)
	return min(room, learned), wait
}

func (b *budget) roomUnder(l limit, log callLog, share int, now time.Time) (room int, wait time.Duration) {
	if l.calls == 0 {
		return math.MaxInt, 0
	}
	recent := log.after(now.Add(-l.window))
	wait = l.window
	if len(recent) > 0 {
		wait -= now.Sub(recent[0])
	}
	return share - len(recent) - b.inFlight, wait
}

// reviseLearned forgets an old limit, and raises one that holds up more than
// background work while the node refuses nothing.
func (b *budget) reviseLearned(waiting Priority, now time.Time) {
	if b.learned.calls == 0 || !b.refusedAt.IsZero() {
		return
	}
	if now.Sub(b.resumedAt) > learnedKept {
		b.learned = limit{}
		return
	}
	room, _ := b.roomUnder(b.learned, b.served, b.learned.share(waiting), now)
	if room <= 0 && waiting > Background && now.Sub(b.grownAt) >= 2*b.learned.window {
		b.learned.calls += max(1, b.learned.calls/4)
		b.grownAt = now
	}
}
