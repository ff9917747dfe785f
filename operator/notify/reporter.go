package notify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"zqagent/agent/risk"
	"zqagent/configs"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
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
	// storeTrouble is the key of the alert that the store is down, which the store cannot hold.
	storeTrouble = "store"
)

// Agent is what a reporter needs to know of its agent, or of a guard.
type Agent struct {
	// Name is what messages and chat commands call it.
	Name   string
	DryRun bool
	Log    *zap.Logger
	Redact func(string) string
	// Claim reports whether this process is the first to take a key, which expires after ttl.
	Claim func(ctx context.Context, key string, ttl time.Duration) (bool, error)
	// StartFault returns why it has not started, or nil. Only WatchStarts needs it.
	StartFault func() error
}

// Settings are those that a reload can change.
type Settings struct {
	configs.Notify
	HeartbeatURL    configs.Secret
	AllowForceEnter bool
}

// Reporter turns one agent's commits and cycles into messages. Its methods are for the cycle's
// goroutine, and only queue.
type Reporter struct {
	Agent
	notifier *Notifier
	routes   atomic.Pointer[routes]
	running  atomic.Pointer[running] // nil until Started
	// holding is whether this copy had the lease at its last cycle.
	holding         atomic.Bool
	summary, budget daily

	heartbeat *Heartbeat
	troubles  Troubles
	// fills counts those that have been reported.
	fills int
	// halted is whether buying was paused at the last cycle.
	halted bool
}

// routes say where an agent reports, and what.
type routes struct {
	Settings
	outboxes []*Outbox
}

// running is an agent that has started.
type running struct {
	manager *statemgr.Manager
	wake    func()
}

func (r *Reporter) manager() *statemgr.Manager { return r.running.Load().manager }

func (r *Reporter) store() statemgr.Store { return r.manager().Store() }

// Configure takes on new settings.
func (r *Reporter) Configure(s Settings) {
	n := r.notifier
	outboxes := lists.Map(Services(s.Notify), func(service Service) *Outbox { return n.outbox(service, r.Log) })
	r.troubles.RecoverAfter, r.troubles.RemindAfter = s.RecoverAfter, s.RemindAfter
	before := r.routes.Swap(&routes{s, outboxes})
	if before != nil && before.Telegram != s.Telegram {
		signal(n.reloaded)
	}
	if before != nil && before.HeartbeatURL == s.HeartbeatURL {
		return
	}
	if old := r.heartbeat; old != nil {
		n.tasks.Go(func() { old.Close(n.working) })
	}
	r.heartbeat = nil
	if s.HeartbeatURL != "" {
		r.heartbeat = NewHeartbeat(s.HeartbeatURL.Reveal(), r.Log)
	}
}

// Post queues messages for every service. Any goroutine may call it.
func (r *Reporter) Post(messages ...Message) {
	for _, m := range messages {
		m.Time, m.Agent, m.Text = time.Now().UTC(), r.label(), r.Redact(m.Text)
		for _, outbox := range r.routes.Load().outboxes {
			outbox.Post(m)
		}
	}
}

// PostAlerts takes all the alerts that are active, and reports those that began or ended.
func (r *Reporter) PostAlerts(active []books.Alert) { r.Post(r.troubles.See(time.Now(), active)...) }

// Beat tells the heartbeat's monitor, if there is one, that all is well.
func (r *Reporter) Beat() {
	if r.heartbeat != nil {
		r.heartbeat.Beat()
	}
}

// label keeps paper trades from being taken for real ones.
func (r *Reporter) label() string {
	if r.DryRun {
		return plain.Flat(r.Name) + ", paper"
	}
	return plain.Flat(r.Name)
}

// Started begins to report an agent's commits. wake has it run a cycle at once.
func (r *Reporter) Started(manager *statemgr.Manager, state *books.State, wake func()) {
	r.running.Store(&running{manager, wake})
	r.halted = manager.Control().BuyingPaused
	if manager.Holding() {
		r.fills = state.Performance.Fills
		r.troubles.Inherit(state.Status.Alerts)
	}
	manager.Watch(r.committed)
}

func (r *Reporter) committed(c *books.Commit) {
	routes := r.routes.Load()
	if routes.Fills && len(routes.outboxes) > 0 {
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
			r.Post(Message{
				Event: Halt, Key: lock.Name,
				Text: "HALT of " + cmp.Or(lock.Symbol, "every token") + ": " + report.Lock(lock), Data: lock,
			})
		}
	}
	for i := range c.Decisions {
		// The bill alone cannot show this: a call is refused when it might pass the limit.
		why := c.Decisions[i].Error
		if strings.Contains(why, trade.ErrDollarsSpent.Error()) || strings.Contains(why, trade.ErrCallsSpent.Error()) {
			r.onceToday(&r.budget, Budget, func(ctx context.Context) (string, error) { return r.budgetText(ctx, why) })
		}
	}
}

func (r *Reporter) postUndone(c *books.Commit) {
	for i := range c.Undone {
		if e := &c.Undone[i]; e.Confirmed && e.IsTrade() && !c.Whole {
			r.fills = max(r.fills-1, fillsUnknown)
			r.Post(entryMessage(Reorg, "Taken back by a reorg: ", e))
		}
	}
}

// postFills goes by the count, not by the commit's list. That list repeats old
// fills when the state is written back, and lacks those of a commit whose reply
// was lost.
func (r *Reporter) postFills(c *books.Commit) {
	fresh, fills := c.State.Performance.Fills-r.fills, c.Trades
	if r.fills == fillsUnknown {
		fresh = len(fills)
	}
	if fresh > fillsToldMax {
		r.Post(Message{
			Event: Fill, Text: fmt.Sprintf("%d fills were booked at once; zqagent trades lists them", fresh),
		})
		return
	}
	if fresh > len(fills) {
		fills = slices.DeleteFunc(slices.Clone(c.State.Ledger.Entries), func(e books.Entry) bool {
			return !e.Confirmed || !e.IsTrade()
		})
	}
	for i := max(0, len(fills)-fresh); i < len(fills); i++ {
		r.Post(entryMessage(Fill, "", &fills[i]))
	}
}

func entryMessage(event Event, prefix string, e *books.Entry) Message {
	text := prefix + e.Describe()
	if e.ID != (trade.ID{}) {
		text += " | decision " + plain.ShortID(e.ID)
	}
	if e.TxHash != (trade.ID{}) {
		text += " | tx " + e.TxHash.Hex()
	}
	return Message{Event: event, Key: e.Key(), Text: text, Data: report.NewEntryJSON(e)}
}

// Cycled reports how a cycle ended.
func (r *Reporter) Cycled(err error) {
	manager := r.manager()
	holding := manager.Holding()
	alerts := manager.State().Status.Alerts
	r.holding.Store(holding)
	switch {
	case errors.Is(err, statemgr.ErrStandby):
		r.fills, r.halted = fillsUnknown, false
		r.troubles.Keep(storeTrouble)
		r.PostAlerts(nil)
	case errors.Is(err, statemgr.ErrLeaseLost), errors.Is(err, statemgr.ErrBuyingPaused),
		errors.Is(err, context.Canceled):
	case holding:
		r.PostAlerts(alerts)
		r.postHalt(manager.Control().BuyingPaused)
		if routes := r.routes.Load(); routes.DailySummary && len(routes.outboxes) > 0 {
			r.onceToday(&r.summary, Summary, r.summaryText)
		}
	case manager.Outage() != nil && hasAlert(alerts, storeTrouble):
		r.PostAlerts(alerts) // exits go on, and memory has their alerts
	case err != nil:
		r.Post(r.troubles.Raise(time.Now(), books.Alert{
			Key: storeTrouble, Message: "signing nothing, not even exits: " + err.Error(),
		})...)
	}
	if err == nil && holding && !exitsInDoubt(alerts) {
		r.Beat()
	}
}

// exitsInDoubt reports whether a position could be left without its stop-loss.
func exitsInDoubt(alerts []books.Alert) bool {
	_, blocked := books.BlockedExit(alerts)
	return blocked || hasAlert(alerts, "node")
}

func (r *Reporter) postHalt(stopped bool) {
	switch {
	case stopped && !r.halted:
		r.Post(Message{Event: Halt, Key: "stopentry", Text: "HALT: buying is stopped by stopentry, and exits go on"})
	case r.halted && !stopped:
		r.Post(Message{Event: Resumed, Key: "stopentry", Text: "Buying has resumed"})
	}
	r.halted = stopped
}

// stopped is called once the agent's goroutine has ended.
func (r *Reporter) stopped() {
	if !r.holding.Load() || r.DryRun {
		return
	}
	if open := len(r.manager().State().Positions); open > 0 {
		r.Post(Message{Event: Halt, Key: "shutdown", Text: fmt.Sprintf(
			"HALT: the agent was shut down. "+
				"Its open positions (%d) have no stop-loss until it or a standby runs", open)})
	}
}

// question is a waiting buy, as a message carries it.
type question struct {
	report.ApprovalJSON
	// agent tells apart the dry runs of one chat, whose buys can share an id.
	agent   string
	buttons bool
}

// tag stands for the agent's name, which may not fit in a button.
func (r *Reporter) tag() string { return fmt.Sprintf("#%x", sha256.Sum256([]byte(r.Name)))[:17] }

// postForOperator tells of a buy that waits, of one that waits no longer, and of a reload.
func (r *Reporter) postForOperator(c *books.Commit) {
	for _, event := range c.Events {
		switch e := event.(type) {
		case *books.Proposed:
			q := question{report.NewApprovalJSON(&e.Proposal), r.tag(), r.routes.Load().Telegram.Commands}
			q.Reasoning = r.Redact(q.Reasoning)
			r.Post(Message{Event: Approval, Key: q.ID, Text: "APPROVE? " + report.Proposal(&e.Proposal), Data: q})
		case *books.Replied:
			if e.Command == "" {
				r.Post(Message{Event: Expired, Key: e.Decision.Hex(), Text: report.Reply(e.Reply)})
			} else if e.Command == books.CommandReload && !e.Refused {
				r.Post(Message{Event: Reload, Text: plain.Flat(e.Text)})
			}
		}
	}
}
