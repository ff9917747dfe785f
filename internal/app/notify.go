package app

import (
	"zqagent/operator/notify"
	"zqagent/statemgr/books"
)

// AgentName is what messages and chat commands call an agent that runs alone.
func (a *App) AgentName() string {
	if a.Config.DryRun || a.Config.Explicit("name") {
		return a.Config.Name
	}
	return a.Config.Vault.Hex()[:8]
}

// Notify has each member report to its services and heartbeat and, unless the run is a single
// pass, obey its Telegram chat. Call it before Run, and flush between Run and Close.
func (f *Fleet) Notify(once bool) (flush func()) {
	n := notify.NewNotifier(f.Members[0].App.RootLog)
	for _, m := range f.Members {
		a := m.App
		agent := notify.Agent{
			Name: a.AgentName(), DryRun: a.Config.DryRun, Log: a.Log, Redact: a.Redact.String,
			Claim: a.Claim, StartFault: m.startFault,
		}
		if f.Many() {
			agent.Name = m.Name // the file's, which no two share
		}
		settings := func() notify.Settings {
			cfg := m.Current().Config
			return notify.Settings{
				Notify: cfg.Notify, HeartbeatURL: cfg.HeartbeatURL, AllowForceEnter: cfg.AllowForceEnter,
			}
		}
		r := n.Attach(agent, settings())
		m.OnStart(func(t *Trader, state *books.State) { r.Started(t.Books, state, t.Wake) })
		m.OnCycle(r.Cycled)
		m.OnReload(func() { r.Configure(settings()) })
	}
	if !once {
		n.TakeCommands()
	}
	if f.Many() {
		n.WatchStarts()
	}
	return func() { n.Close(once) }
}

func (m *Member) startFault() error {
	if health := m.Health(); health.CycledAt.IsZero() {
		return health.Err
	}
	return nil
}
