package guard

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/app"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/operator/notify"
	"zqagent/operator/notify/alerts"
	"zqagent/operator/report"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// flushTimeout bounds the delivery of what waits at a shutdown.
const flushTimeout = 2 * time.Second

// reporter tells the agent's chat services, under the guard's name, and beats the
// guard's own heartbeat. It only queues. It takes no commands from a chat, and never
// beats the agent's heartbeat, which would hide the agent's death.
type reporter struct {
	app       *app.App
	outboxes  []*notify.Outbox
	heartbeat *notify.Heartbeat // nil without guard.heartbeat_url
	troubles  notify.Troubles
}

func newReporter(a *app.App) *reporter {
	cfg := a.Config
	r := &reporter{app: a, troubles: notify.Troubles{RecoverAfter: cfg.Notify.RecoverAfter, RemindAfter: cfg.Notify.RemindAfter}}
	for _, service := range alerts.Services(a) {
		r.outboxes = append(r.outboxes, notify.NewOutbox(service, a.Log))
	}
	if url := cfg.Guard.HeartbeatURL; url != "" {
		r.heartbeat = notify.NewHeartbeat(url.Reveal(), a.Log)
	}
	return r
}

func (r *reporter) post(messages ...notify.Message) {
	for _, m := range messages {
		m.Time, m.Agent, m.Text = time.Now().UTC(), plain.Flat(alerts.AgentName(r.app))+", guard", r.app.Redact.String(m.Text)
		for _, outbox := range r.outboxes {
			outbox.Post(m)
		}
	}
}

// publish makes a report the latest, and tells what is new in it.
func (g *Guard) publish(report *Report) {
	last, log := g.latest.Swap(report), g.app.Log
	for _, p := range report.Positions {
		was, _ := lists.Find(last.Positions, func(other Position) bool { return other.ID == p.ID })
		if p.Stop > 0 && (p.Stop != was.Stop || p.Quantity != was.Quantity) {
			log.Info("guarding a position: " + p.String())
		}
		if p.Due && !was.Due {
			log.Warn("the stop of "+p.Token+" is due, and the guard sells unless the agent does first",
				zap.Float64("price", p.Price), zap.Float64("stop", p.Stop), zap.Duration("grace", g.app.Config.Guard.Grace))
		}
	}
	r := g.reporter
	r.post(r.troubles.See(time.Now(), report.Alerts)...)
	if report.Ready && r.heartbeat != nil {
		r.heartbeat.Beat()
	}
}

// noteSales tells of the guard's own sales as they are confirmed. They are always
// told, since each means that the agent has failed.
func (g *Guard) noteSales(c *books.Commit) {
	for i := range c.Trades {
		e := &c.Trades[i]
		if e.Action != trade.Sell || e.Sent == nil || e.Sent.From != g.address() {
			continue
		}
		// Its own books may lack the buys' gas, so the profit is left to the agent's.
		text := fmt.Sprintf("The guard sold %s for %s, because the agent left its %s due; check the agent | tx %s",
			plain.Amount(e.Quantity), plain.Amount(e.Value), e.Sent.Order.Reason, e.TxHash.Hex())
		g.app.Log.Warn(text)
		g.reporter.post(notify.Message{Event: notify.Fill, Key: e.Key(), Text: text, Data: report.NewEntryJSON(e)})
		result := *g.latest.Load()
		result.Sales = lists.Last(append(slices.Clip(result.Sales), report.NewEntryJSON(e)), salesKept)
		result.saleLines = lists.Last(append(slices.Clip(result.saleLines), text), salesKept)
		result.sales++
		g.latest.Store(&result)
	}
}

// stopped tells of a shutdown that leaves positions to the agent alone.
func (r *reporter) stopped(last *Report) {
	if open := len(last.Positions); open > 0 {
		text := fmt.Sprintf("HALT: the guard was shut down. The open positions (%d) now depend on the agent alone", open)
		r.app.Log.Warn(text)
		r.post(notify.Message{Event: notify.Halt, Key: "shutdown", Text: text})
	}
}

func (r *reporter) close() {
	r.post(r.troubles.Finish()...)
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var closing sync.WaitGroup
	if r.heartbeat != nil {
		closing.Go(func() { r.heartbeat.Close(ctx) })
	}
	for _, outbox := range r.outboxes {
		closing.Go(func() { outbox.Close(ctx) })
	}
	closing.Wait()
}
