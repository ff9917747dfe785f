package alerts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"zqagent/agent/risk"
	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/plain"
	"zqagent/operator/notify"
	"zqagent/operator/report"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	// fillsUnknown is the count of fills while another copy is the one to tell them.
	fillsUnknown = -1
	// fillsToldMax is the most fills of one commit that are told one by one. More
	// come only from books that are being rebuilt.
	fillsToldMax = 10
	// storeTrouble is the key of cycles that are lost without the store, which so
	// cannot hold their alert.
	storeTrouble = "store"
)

// reporter turns one agent's commits and cycles into messages. Its hooks run on
// the cycle's goroutine, and only queue.
type reporter struct {
	member *app.Member
	name   string
	routes atomic.Pointer[routes]
	// runAsync runs work that reads the store, on a goroutine of its own.
	runAsync func(func(context.Context))
	// holding is whether this copy had the lease at its last cycle.
	holding         atomic.Bool
	summary, budget daily

	trader    *app.Trader
	heartbeat *notify.Heartbeat
	troubles  notify.Troubles
	// fills counts those that have been told.
	fills int
	// halted is whether buying was stopped at the last cycle.
	halted bool
}

// routes say where an agent reports, and what.
type routes struct {
	outboxes     []*notify.Outbox
	notify       configs.Notify
	heartbeatURL configs.Secret
}

// configure takes on the member's settings: before its start, and on the cycle's goroutine after a reload.
func (r *reporter) configure(outboxes []*notify.Outbox) {
	a := r.member.Current()
	now := &routes{outboxes, a.Config.Notify, a.Config.HeartbeatURL}
	r.troubles.RecoverAfter, r.troubles.RemindAfter = now.notify.RecoverAfter, now.notify.RemindAfter
	if before := r.routes.Swap(now); before != nil && before.heartbeatURL == now.heartbeatURL {
		return
	}
	if old := r.heartbeat; old != nil {
		r.runAsync(old.Close)
	}
	r.heartbeat = nil
	if now.heartbeatURL != "" {
		r.heartbeat = notify.NewHeartbeat(now.heartbeatURL.Reveal(), a.Log)
	}
}

// post queues messages for every service. Any goroutine may call it.
func (r *reporter) post(messages ...notify.Message) {
	a := r.member.App
	for _, m := range messages {
		m.Time, m.Agent, m.Text = time.Now().UTC(), r.label(), a.Redact.String(m.Text)
		for _, outbox := range r.routes.Load().outboxes {
			outbox.Post(m)
		}
	}
}

// label keeps paper trades from being taken for real ones.
func (r *reporter) label() string {
	if r.member.App.Config.DryRun {
		return plain.Flat(r.name) + ", paper"
	}
	return plain.Flat(r.name)
}

func (r *reporter) started(t *app.Trader, state *books.State) {
	r.trader, r.halted = t, t.Books.Control().BuyingPaused
	if t.Books.Holding() {
		r.fills = state.Performance.Fills
		r.troubles.Inherit(state.Status.Alerts)
	}
	t.Books.Watch(r.committed)
}

func (r *reporter) committed(c *books.Commit) {
	routes := r.routes.Load()
	if routes.notify.Fills && len(routes.outboxes) > 0 {
		r.postUndone(c)
		r.postFills(c)
	}
	r.fills = c.State.Performance.Fills
	if len(routes.outboxes) == 0 {
		return
	}
	r.postForOperator(c)
	for _, lock := range c.Locks {
		if lock.Name != risk.CooldownLock { // that one follows every sale
			r.post(notify.Message{Event: notify.Halt, Key: lock.Name, Text: "HALT of " + cmp.Or(lock.Symbol, "every token") + ": " + report.Lock(lock), Data: lock})
		}
	}
	for i := range c.Decisions {
		// The bill alone cannot show this: a call is refused when it might pass the limit.
		why := c.Decisions[i].Error
		if strings.Contains(why, trade.ErrDollarsSpent.Error()) || strings.Contains(why, trade.ErrCallsSpent.Error()) {
			r.onceToday(&r.budget, notify.Budget, func(ctx context.Context) (string, error) { return r.budgetText(ctx, why) })
		}
	}
}

func (r *reporter) postUndone(c *books.Commit) {
	for i := range c.Undone {
		if e := &c.Undone[i]; e.Confirmed && e.IsTrade() && !c.Whole {
			r.fills = max(r.fills-1, fillsUnknown)
			r.post(entryMessage(notify.Reorg, "Taken back by a reorg: ", e))
		}
	}
}

// postFills goes by the count, not by the commit's list. That list repeats old
// fills when the state is written back, and lacks those of a commit whose reply
// was lost.
func (r *reporter) postFills(c *books.Commit) {
	fresh, fills := c.State.Performance.Fills-r.fills, c.Trades
	if r.fills == fillsUnknown {
		fresh = len(fills)
	}
	if fresh > fillsToldMax {
		r.post(notify.Message{Event: notify.Fill, Text: fmt.Sprintf("%d fills were booked at once; zqagent trades lists them", fresh)})
		return
	}
	if fresh > len(fills) {
		fills = slices.DeleteFunc(slices.Clone(c.State.Ledger.Entries), func(e books.Entry) bool { return !e.Confirmed || !e.IsTrade() })
	}
	for i := max(0, len(fills)-fresh); i < len(fills); i++ {
		r.post(entryMessage(notify.Fill, "", &fills[i]))
	}
}

func entryMessage(event notify.Event, prefix string, e *books.Entry) notify.Message {
	text := prefix + e.Describe()
	if e.ID != (trade.ID{}) {
		text += " | decision " + plain.ShortID(e.ID)
	}
	if e.TxHash != (trade.ID{}) {
		text += " | tx " + e.TxHash.Hex()
	}
	return notify.Message{Event: event, Key: e.Key(), Text: text, Data: report.NewEntryJSON(e)}
}

func (r *reporter) cycled(err error) {
	manager, now := r.trader.Books, time.Now()
	holding := manager.Holding()
	r.holding.Store(holding)
	switch {
	case errors.Is(err, statemgr.ErrStandby):
		r.fills, r.halted = fillsUnknown, false
		r.troubles.Keep(storeTrouble)
		r.post(r.troubles.See(now, nil)...)
	case errors.Is(err, statemgr.ErrLeaseLost), errors.Is(err, statemgr.ErrBuyingPaused), errors.Is(err, context.Canceled):
	case holding:
		r.post(r.troubles.See(now, manager.State().Status.Alerts)...)
		r.postHalt(manager.Control().BuyingPaused)
		if routes := r.routes.Load(); routes.notify.DailySummary && len(routes.outboxes) > 0 {
			r.onceToday(&r.summary, notify.Summary, r.summaryText)
		}
	case manager.Outage() != nil && slices.ContainsFunc(manager.State().Status.Alerts, func(a books.Alert) bool { return a.Key == storeTrouble }):
		r.post(r.troubles.See(now, manager.State().Status.Alerts)...) // exits go on, and memory has their alerts
	case err != nil:
		r.post(r.troubles.Raise(now, books.Alert{Key: storeTrouble, Message: "signing nothing, not even exits: " + err.Error()})...)
	}
	if r.heartbeat != nil && err == nil && holding && !exitsInDoubt(manager.State().Status.Alerts) {
		r.heartbeat.Beat()
	}
}

// exitsInDoubt reports whether a position could be left without its stop-loss.
func exitsInDoubt(alerts []books.Alert) bool {
	_, blocked := books.BlockedExit(alerts)
	return blocked || slices.ContainsFunc(alerts, func(a books.Alert) bool { return a.Key == "node" })
}

func (r *reporter) postHalt(stopped bool) {
	switch {
	case stopped && !r.halted:
		r.post(notify.Message{Event: notify.Halt, Key: "stopentry", Text: "HALT: buying is stopped by stopentry, and exits go on"})
	case r.halted && !stopped:
		r.post(notify.Message{Event: notify.Resumed, Key: "stopentry", Text: "Buying has resumed"})
	}
	r.halted = stopped
}

// stopped is called once the agent's goroutine has ended.
func (r *reporter) stopped() {
	if !r.holding.Load() || r.member.App.Config.DryRun {
		return
	}
	if open := len(r.trader.Books.State().Positions); open > 0 {
		r.post(notify.Message{Event: notify.Halt, Key: "shutdown", Text: fmt.Sprintf(
			"HALT: the agent was shut down. Its open positions (%d) have no stop-loss until it or a standby runs", open)})
	}
}
