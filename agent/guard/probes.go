package guard

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"zqagent/internal/app"
	"zqagent/operator/web"
)

// alertKinds are reported even at 0, so that a rule can tell "no trouble" from "no data".
var alertKinds = []string{"cycle", "disk", "exit", "feed", "gas", "key", "node", "ownership", "redis", "session", "settings", "start", "stop", "transaction"}

// serve starts the probes and the metrics. Settings that are shared with an agent on
// the same machine name a port that is taken, and that must not end the guard.
func (g *Guard) serve() (stop func(), err error) {
	a := g.app
	listener, err := app.Listen(a, false)
	if errors.Is(err, app.ErrNotServed) {
		return func() {}, nil
	} else if err != nil {
		return nil, err
	}
	a.Log.Info("the guard's probes and metrics are at http://" + listener.Addr().String())
	return web.Serve(listener, web.Options{
		Token: a.Config.API.Token.Reveal(), Log: zap.NewStdLog(a.Log),
		Only: &web.Probes{Ready: http.HandlerFunc(g.readyz), Metrics: collector{g}},
	}), nil
}

// readyz answers with the state alone: no name, amount or error.
func (g *Guard) readyz(w http.ResponseWriter, _ *http.Request) {
	state, ready := g.latest.Load().health(g.app.Config.Interval)
	if !ready {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprintln(w, "guard", state)
}

// collector is unchecked, since what it reports depends on the open positions.
type collector struct{ *Guard }

func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	r := c.latest.Load()
	put := func(name, help string, value float64, label ...string) {
		valueType, labels := prometheus.GaugeValue, prometheus.Labels{"vault": strings.ToLower(r.Vault.Hex())}
		if strings.HasSuffix(name, "_total") {
			valueType = prometheus.CounterValue
		}
		if len(label) > 0 {
			labels[label[0]] = strings.ToValidUTF8(label[1], "?")
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("zqagent_guard_"+name, help, nil, labels), valueType, value)
	}
	_, ready := r.health(c.app.Config.Interval)
	put("ready", "1 while the guard passes /readyz.", map[bool]float64{true: 1}[ready])
	put("cycles_total", "Cycles run by this process.", float64(r.cycles))
	put("cycle_failures_total", "Cycles that could not read the head block, or the vault's history.", float64(r.failures))
	put("last_good_cycle_timestamp_seconds", "When the last cycle without an error ended; 0 before the first.", float64(max(0, r.goodAt.Unix())))
	put("sales_total", "Sales that this process made because the agent did not.", float64(r.sales))
	put("open_positions", "The agent's positions, as the guard knows them.", float64(len(r.Positions)))
	for _, p := range r.Positions {
		put("stop_price_base", "The price at which a position is sold; 0 if it has no stop.", p.Stop, "token", p.Token)
		put("price_base", "Its price now.", p.Price, "token", p.Token)
	}
	if r.cycles > 0 {
		put("gas_money_ether", "The balance of the guard's key.", r.gasEther)
		put("session_remaining_seconds", "Time until the guard's session ends; 0 without one.", float64(r.sessionLeft))
	}
	counts := map[string]float64{}
	for _, kind := range alertKinds {
		counts[kind] = 0
	}
	for _, alert := range r.Alerts {
		counts[kind(alert)]++
	}
	for kind, count := range counts {
		put("alerts", "Troubles that last at present.", count, "kind", kind)
	}
}
