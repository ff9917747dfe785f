package app

import (
	"cmp"
	"maps"

	"zqagent/configs"
	"zqagent/operator/web"
	"zqagent/statemgr/books"
)

// Dashboard is the server of a process's agents.
type Dashboard struct {
	// URL is where this machine reaches it; empty when nothing is served.
	URL string

	vaults []*web.Vault
}

// KeepHistory has the member sample its profit and prices, for the dashboard's charts.
func (m *Member) KeepHistory() {
	m.OnStart(func(t *Trader, _ *books.State) { t.Books.KeepHistory(t.Stake.Float()) })
}

// Serve starts the dashboard where the first member's settings say, until that
// member's App closes. Call it before the members start. demo describes the
// demo's market, and is otherwise empty.
func (f *Fleet) Serve(demo string) (*Dashboard, error) {
	a, d := f.Members[0].App, new(Dashboard)
	notLoaded := maps.Clone(f.notLoaded)
	for _, m := range f.Members {
		d.vaults = append(d.vaults, m.vault(demo))
		for name, cause := range notLoaded {
			notLoaded[name] = m.App.Redact.String(cause)
		}
	}
	var err error
	d.URL, err = a.serve(a.Explicit("api.listen"), web.Options{Vaults: d.vaults, Refused: len(f.refused), NotLoaded: notLoaded})
	if d.URL == "" {
		return d, err
	}
	for i, m := range f.Members {
		m.publishTo(d.vaults[i])
	}
	a.RootLog.Info("the dashboard is at " + d.URL)
	return d, nil
}

// Finish has the page say that the agents have ended.
func (d *Dashboard) Finish() {
	for _, v := range d.vaults {
		v.Finish()
	}
}

// reloadableView returns the part of a vault that a reload can change.
func reloadableView(cfg *configs.Config) *web.Vault {
	return &web.Vault{Interval: cfg.Interval, Settings: cfg.Settings(), Budget: web.Budget{USD: cfg.LLM.DailyBudgetUSD.Float(), Calls: cfg.LLM.DailyCalls}}
}

func (m *Member) vault(demo string) *web.Vault {
	cfg := m.App.Config
	v := reloadableView(cfg)
	v.Name, v.DryRun, v.Demo, v.Redact = cmp.Or(m.Name, cfg.Name), cfg.DryRun, demo, m.App.Redact
	v.Pulse = m.Health
	return v
}

// publishTo keeps the dashboard's view of the member up to date.
func (m *Member) publishTo(v *web.Vault) {
	var trader *Trader
	serve := func() {
		cfg := m.Current().Config
		v.Started(web.Agent{Store: trader.Books.Store(), Wake: trader.Wake, Stake: trader.Stake.Float(), AllowForceEnter: cfg.AllowForceEnter, Reloaded: reloadableView(cfg)})
	}
	m.OnStart(func(t *Trader, _ *books.State) {
		trader = t
		serve()
	})
	m.OnReload(serve)
	m.OnCycle(func(err error) { v.Cycled(trader.Books, err) })
}
