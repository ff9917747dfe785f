package app

import (
	"strings"
	"time"

	"zqagent/agent/guard"
	"zqagent/operator/web"
)

var guardAlertKinds = []string{"cycle", "disk", "exit", "feed", "gas", "key", "node", "ownership", "redis", "session", "settings", "start", "stop", "transaction"}

// serve starts the probes and the metrics. Settings that are shared with an agent on
// the same machine name a port that is taken, and that must not end the guard.
func (g *Guard) serve() error {
	vault := strings.ToLower(g.app.Config.Vault.Hex())
	url, err := g.app.serve(false, web.Options{Guard: &web.GuardProbes{Vault: vault, Health: g.health, Metrics: g.metrics}})
	if url != "" {
		g.app.Log.Info("the guard's probes and metrics are at " + url)
	}
	return err
}

func (g *Guard) health() (state string, ready bool) {
	r := g.latest.Load()
	overdue := !r.cycledAt.IsZero() && web.Overdue(time.Since(r.cycledAt), g.app.Config.Interval)
	if overdue && r.State != guard.StateExitBlocked {
		return guard.StateOverdue, false
	}
	return r.State, r.Ready
}

func (g *Guard) metrics(e web.Emitter) {
	r := g.latest.Load()
	_, ready := g.health()
	e.Put("ready", "1 while the guard passes /readyz.", web.Bit(ready))
	e.Put("cycles_total", "Cycles run by this process.", float64(r.cycles))
	e.Put("cycle_failures_total", "Cycles that could not read the head block, or the vault's history.", float64(r.failures))
	e.Put("last_good_cycle_timestamp_seconds", "When the last cycle without an error ended; 0 before the first.", float64(max(0, r.goodAt.Unix())))
	e.Put("sales_total", "Sales that this process made because the agent did not.", float64(r.sales))
	e.Put("open_positions", "The agent's positions, as the guard knows them.", float64(len(r.Positions)))
	for _, p := range r.Positions {
		e.Put("stop_price_base", "The price at which a position is sold; 0 if it has no stop.", p.Stop, "token", p.Token)
		e.Put("price_base", "Its price now.", p.Price, "token", p.Token)
	}
	if r.cycles > 0 {
		e.Put("gas_money_ether", "The balance of the guard's key.", r.gasEther)
		e.Put("session_remaining_seconds", "Time until the guard's session ends; 0 without one.", float64(r.sessionLeft))
	}
	e.PutAlerts(r.Alerts, guardAlertKinds)
}
