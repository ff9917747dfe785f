package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"zqagent/agent/web"
	"zqagent/internal/books"
	"zqagent/internal/show"
	"zqagent/statemgr"
)

const (
	tokenCharsMin = 16
	probeTimeout  = 3 * time.Second
	probeBytesMax = 200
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
	listener, err := a.listen()
	if listener == nil {
		return d, err
	}
	for _, m := range f.Members {
		d.vaults = append(d.vaults, m.vault(demo))
	}
	a.OnClose(web.Serve(listener, web.Options{Vaults: d.vaults, Refused: len(f.refused), Token: a.Config.API.Token.Reveal(), Log: zap.NewStdLog(a.root)}))
	d.URL = localURL(listener.Addr().String())
	a.root.Info("the dashboard is at " + d.URL)
	return d, nil
}

// Finish has the page say that the agents have ended.
func (d *Dashboard) Finish() {
	for _, v := range d.vaults {
		v.Finish()
	}
}

func (m *Member) vault(demo string) *web.Vault {
	cfg := m.App.Config
	v := &web.Vault{
		Name: cmp.Or(m.Name, cfg.Name), DryRun: cfg.DryRun, Demo: demo, Interval: cfg.Interval, Settings: cfg.Settings(), Redact: m.App.Redact,
		Budget: web.Budget{USD: cfg.LLM.DailyBudgetUSD.Float(), Calls: cfg.LLM.DailyCalls},
		Pulse:  func() web.Pulse { return web.Pulse(m.Health()) },
		Status: func(ctx context.Context, store statemgr.Store, state *books.State) (any, error) {
			return NewStatus(ctx, store, state)
		},
	}
	var manager *statemgr.Manager
	m.OnStart(func(t *Trader, _ *books.State) {
		manager = t.Books
		v.Started(web.Agent{Store: manager.Store(), Wake: t.Wake, Stake: t.Stake.Float()})
	})
	m.OnCycle(func(err error) { v.Cycled(manager, err) })
	return v
}

// apiAddress returns api.listen's host and port; both are empty when it is off.
func (a *App) apiAddress() (host, port string, err error) {
	listen := a.Config.API.Listen
	if strings.EqualFold(listen, "off") {
		return "", "", nil
	}
	host, port, _ = net.SplitHostPort(listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", "", a.Config.Invalid("api.listen", "is not a host and a port; write one such as 127.0.0.1:8080, or off")
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1" // whatever this machine's resolver makes of the name
	}
	return host, port, nil
}

// CheckAPI refuses api settings that the server would not start with.
func (a *App) CheckAPI() error {
	host, port, err := a.apiAddress()
	switch token := a.Config.API.Token.Reveal(); {
	case port == "":
		return err
	case token == "" && !web.IsLoopback(host):
		return a.Config.Invalid("api.listen", "other machines could read and command the agent there; set api.token or ZQ_API_TOKEN, or listen on 127.0.0.1")
	case token != "" && (len(token) < tokenCharsMin || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' })):
		return a.Config.Invalid("api.token", "must be at least %d ASCII characters; openssl rand -hex 16 makes one", tokenCharsMin)
	}
	return nil
}

// listen returns nil when there is nothing to serve on.
func (a *App) listen() (net.Listener, error) {
	host, port, _ := a.apiAddress()
	if err := a.CheckAPI(); err != nil || port == "" {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	switch {
	case err == nil:
		return listener, nil
	case a.explicit("api.listen"):
		return nil, fmt.Errorf("api.listen: %w; stop whatever has that port, or choose another address", err)
	}
	a.root.Warn("going on without a dashboard, since its usual port is taken; api.listen can name another", zap.Error(err))
	return nil, nil
}

// localURL returns how this machine reaches a server that listens on an address.
func localURL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Probe asks the agent at api.listen for /healthz or /readyz. It returns the
// answer, or an error unless that is a pass.
func (a *App) Probe(ctx context.Context, path string) (string, error) {
	host, port, err := a.apiAddress()
	if port == "" {
		return "", cmp.Or(err, fmt.Errorf("api.listen is off, so there is no %s to ask; give it an address", path))
	}
	url := localURL(net.JoinHostPort(host, port)) + path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	// A transport of its own takes no proxy from the environment.
	client := http.Client{Timeout: probeTimeout, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", fmt.Errorf("no agent answers (%w); start zqagent run, or check api.listen", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, probeBytesMax))
	answer := show.Text(strings.TrimSpace(string(body)))
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %d: %s; zqagent status says why", url, response.StatusCode, answer)
	}
	return answer, err
}
