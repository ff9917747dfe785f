package guard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// The states of a guard, which /readyz gives.
const (
	StateOK          = "ok"
	StateStarting    = "starting"
	StateFailing     = "failing"
	StateExitBlocked = "exit_blocked"
	StateUnprotected = "unprotected"
	StateOverdue     = "overdue"
)

// privateAlert is the key of the alert that no sale can be sent.
const privateAlert = "private"

// Report is what a guard saw in one cycle. It never changes.
type Report struct {
	// Ready is set when the guard could sell every open position at its stop.
	Ready     bool          `json:"ready"`
	State     string        `json:"state"`
	Reason    string        `json:"reason,omitempty"`
	Block     uint64        `json:"block"`
	Positions []Position    `json:"positions"`
	Alerts    []books.Alert `json:"alerts"`
}

// NewReport returns a report with no positions and no alerts.
func NewReport(state string) Report {
	return Report{State: state, Positions: []Position{}, Alerts: []books.Alert{}}
}

// Position is one of the agent's, with the stop that the guard holds it to.
type Position struct {
	Token    string   `json:"token"`
	ID       trade.ID `json:"id"`
	Quantity string   `json:"quantity"`
	Price    float64  `json:"price"`
	// Stop is 0 when there is none. StopFrom is then empty, and otherwise "agent" or
	// "stop_loss_pct".
	Stop     float64 `json:"stop"`
	StopFrom string  `json:"stop_from"`
	// Take is the strategy's, if it has one.
	Take float64 `json:"take,omitempty"`
	Due  bool    `json:"due"`
}

// report describes the cycle that has just ended.
func (g *Guard) report(state *books.State, cycleErr error) *Report {
	r, status := new(NewReport(StateOK)), &state.Status
	r.Block = status.Block
	for _, symbol := range slices.Sorted(maps.Keys(state.Positions)) {
		r.Positions = append(r.Positions, g.position(state.Positions[symbol], status.Token(symbol).Price))
	}
	r.Alerts = append(r.Alerts, slices.Concat(status.Alerts, g.ownAlerts(state))...)
	if g.last != nil {
		r.Alerts = slices.DeleteFunc(r.Alerts, func(a books.Alert) bool {
			return kind(a) == "stop" && g.stopMayStillCome(state, a)
		})
	}

	find := func(kinds ...string) (books.Alert, bool) {
		return lists.Find(r.Alerts, func(a books.Alert) bool { return slices.Contains(kinds, kind(a)) })
	}
	blocked, isBlocked := books.BlockedExit(r.Alerts)
	stalled, isStalled := find("node")
	unprotecting := []string{"stop", privateAlert}
	if !sellsAll(&status.Session, state) {
		unprotecting = append(unprotecting, "session")
	}
	outOfGas, isOutOfGas := lists.Find(r.Alerts, func(a books.Alert) bool { return a.Key == books.SalesGasAlert })
	switch unprotected, isUnprotected := find(unprotecting...); {
	case isBlocked:
		r.State, r.Reason = StateExitBlocked, blocked.Message
	case cycleErr != nil:
		r.State, r.Reason = StateFailing, g.opts.Redact(cycleErr.Error())
	case isStalled:
		r.State, r.Reason = StateFailing, stalled.Message
	case isUnprotected:
		r.State, r.Reason = StateUnprotected, unprotected.Message
	case isOutOfGas:
		r.State, r.Reason = StateUnprotected, outOfGas.Message
	default:
		r.Ready = true
	}
	return r
}

// sellsAll reports whether a session can sell every position. One that has ended may sell
// only what was bought before that.
func sellsAll(session *trade.Session, state *books.State) bool {
	for _, p := range state.Positions {
		if !session.Active && max(p.OpenedAt, p.AddedAt) >= session.ExpiresAt {
			return false
		}
	}
	return session.MaySell()
}

// stopMayStillCome reports whether the guard has seen a buy on the chain before its next read of
// Redis.
func (g *Guard) stopMayStillCome(own *books.State, alert books.Alert) bool {
	theirs := g.agentBooks()
	behind := theirs != nil && theirs.Ledger.Swaps < own.Ledger.Swaps
	recent := time.Since(time.Unix(alert.Since, 0)) < readPauseMax+readTimeout
	return behind && recent && g.redis.fault.Load() == nil
}

// kind is the first word of an alert's key.
func kind(a books.Alert) string {
	first, _, _ := strings.Cut(a.Key, " ")
	return first
}

func (g *Guard) position(p *trade.Position, price float64) Position {
	shown := Position{Token: p.Token.Symbol, ID: p.ID, Quantity: p.Quantity.Decimal(), Price: price, StopFrom: "agent"}
	levels, known := g.stops.of(p)
	if shown.Stop = levels.StopPrice; !known {
		if shown.Stop, _ = g.Exits.Stop(p.Entry); shown.Stop != p.StopPrice {
			shown.StopFrom = "stop_loss_pct"
		}
	}
	if shown.Stop == 0 {
		shown.StopFrom = ""
	}
	shown.Take = levels.TargetPrice
	shown.Due = price > 0 && (price <= shown.Stop || shown.Take > 0 && price >= shown.Take)
	return shown
}

// ownAlerts are those from outside the loop. Of these, only the private endpoint's prevents a sale.
func (g *Guard) ownAlerts(state *books.State) (alerts []books.Alert) {
	raise := func(key, message string) {
		alert, stands := lists.Find(cmp.Or(g.last, new(Report)).Alerts,
			func(a books.Alert) bool { return a.Key == key })
		alert.Key, alert.Message, alert.Since = key, g.opts.Redact(message), cmp.Or(alert.Since, time.Now().Unix())
		if !stands {
			g.opts.Log.Warn(alert.Message, zap.String("alert", key))
		}
		alerts = append(alerts, alert)
	}
	if fault := g.redis.fault.Load(); fault != nil {
		raise("redis", "the guard cannot read the agent's stops from Redis, "+
			"and goes by those that it remembers and by trading.stop_loss_pct: "+(*fault).Error())
	} else if theirs := g.redis.state.Load(); theirs != nil && g.agentBooks() == nil {
		raise("redis", "the books in Redis are of another chain or base, "+
			"so the guard takes no stop from them; give it the agent's rpc_url and trading.base")
	}
	if err := g.opts.CheckSender(state.Identity.ChainID); err != nil {
		raise(privateAlert, "the guard cannot sell, since private_rpc_url has not answered and public_exits is off; "+
			"mend the one or turn on the other: "+err.Error())
	}
	if g.store.fault != nil {
		raise("disk", fmt.Sprintf("the guard cannot write its file (%v), so a restart would forget the "+
			"stops and need old blocks; set guard.dir to a folder that it can write to", g.store.fault))
	}
	return alerts
}

func (p Position) String() string {
	switch {
	case p.Stop == 0:
		return plain.Flat(fmt.Sprintf("%s %s has no stop", p.Quantity, p.Token))
	case p.StopFrom == "agent":
		return plain.Flat(fmt.Sprintf("%s %s has its stop at %s, as the agent does",
			p.Quantity, p.Token, plain.Number(p.Stop)))
	}
	return plain.Flat(fmt.Sprintf("%s %s has its stop at %s, by trading.stop_loss_pct",
		p.Quantity, p.Token, plain.Number(p.Stop)))
}
