// Package alerts turns what agents do into messages for chat services, and answers
// the chat's commands.
package alerts

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/lists"
	"zqagent/operator/notify"
	"zqagent/statemgr/books"
)

const (
	// flushTimeout bounds each of the two steps of a shutdown: finishing a
	// summary, and delivering what waits.
	flushTimeout = 2 * time.Second
	// startWatch is the time between looks at agents that have not started.
	startWatch = time.Second
)

// destination is a service, and what tells it from another of its kind.
type destination struct {
	id      [3]string
	service notify.Service
}

func telegramDestination(t configs.Telegram) destination {
	return destination{[3]string{t.APIURL, t.Token.Reveal(), t.ChatID}, notify.Telegram(t.APIURL, t.Token.Reveal(), t.ChatID)}
}

func destinations(a *app.App) (list []destination) {
	cfg := a.Config.Notify
	if cfg.Telegram.Token != "" {
		list = append(list, telegramDestination(cfg.Telegram))
	}
	add := func(url configs.Secret, open func(string) notify.Service) {
		if service := open(url.Reveal()); url != "" {
			list = append(list, destination{[3]string{service.Setting(), url.Reveal()}, service})
		}
	}
	add(cfg.DiscordURL, notify.Discord)
	add(cfg.SlackURL, notify.Slack)
	add(cfg.WebhookURL, notify.Webhook)
	return list
}

// notifier is the notifications of one process. Agents that report to one place
// share its outbox, so that its limits hold for all of them together.
type notifier struct {
	reporters []*reporter
	// listeners run until the agents stop, and chores end by themselves.
	listeners, chores sync.WaitGroup
	// reloaded hears that a member's Telegram settings have changed.
	reloaded chan struct{}

	mu       sync.Mutex
	outboxes map[[3]string]*notify.Outbox
}

// Start has each member report to its configured services and heartbeat and,
// unless the run is a single pass, obey its Telegram chat. Call it before Run,
// and flush after that and before Close.
func Start(f *app.Fleet, once bool) (flush func()) {
	n := &notifier{outboxes: map[[3]string]*notify.Outbox{}, reloaded: make(chan struct{}, 1)}
	working, abandon := context.WithCancel(context.Background())
	for _, m := range f.Members {
		n.attach(working, m, f.Many())
	}
	listening, stop := context.WithCancel(working)
	if !once {
		bots := n.bots()
		n.listeners.Go(func() { n.listen(listening, bots) })
	}
	if f.Many() {
		n.listeners.Go(func() { n.watchStarts(listening) })
	}
	return func() {
		defer abandon()
		defer time.AfterFunc(flushTimeout, abandon).Stop()
		stop()
		n.listeners.Wait()
		n.chores.Wait()
		n.flush(once)
	}
}

// listen runs the bots, and makes them anew after a reload that concerns them.
func (n *notifier) listen(ctx context.Context, bots []*notify.Bot) {
	for ; ctx.Err() == nil; bots = n.bots() {
		current, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		for _, bot := range bots {
			running.Go(func() { bot.Run(current) })
		}
		select {
		case <-ctx.Done():
		case <-n.reloaded:
		}
		stop()
		running.Wait()
	}
}

func (n *notifier) attach(ctx context.Context, m *app.Member, many bool) {
	name := AgentName(m.App)
	if many {
		name = m.Name // the file's, which no two share
	}
	r := &reporter{
		member: m, name: name, fills: fillsUnknown,
		runAsync: func(chore func(context.Context)) { n.chores.Go(func() { chore(ctx) }) },
	}
	r.configure(n.outboxesOf(m.App))
	m.OnStart(r.started)
	m.OnCycle(r.cycled)
	m.OnReload(func() {
		before := r.routes.Load().notify.Telegram
		r.configure(n.outboxesOf(m.Current()))
		if before != r.routes.Load().notify.Telegram {
			select {
			case n.reloaded <- struct{}{}:
			default:
			}
		}
	})
	n.reporters = append(n.reporters, r)
}

func (n *notifier) outboxesOf(a *app.App) []*notify.Outbox {
	return lists.Map(destinations(a), func(d destination) *notify.Outbox { return n.outbox(d, a.Log) })
}

func (n *notifier) outbox(d destination, log *zap.Logger) *notify.Outbox {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.outboxes[d.id] == nil {
		n.outboxes[d.id] = notify.NewOutbox(d.service, log)
	}
	return n.outboxes[d.id]
}

// AgentName is what messages and commands call an agent that runs alone.
func AgentName(a *app.App) string {
	if a.Config.DryRun || a.Explicit("name") {
		return a.Config.Name
	}
	return a.Config.Vault.Hex()[:8]
}

// Services returns the services that an agent reports to.
func Services(a *app.App) (services []notify.Service) {
	for _, d := range destinations(a) {
		services = append(services, d.service)
	}
	return services
}

// bots returns one reader for each token, with the agents of each of its chats.
func (n *notifier) bots() (bots []*notify.Bot) {
	groups := map[[3]string]*chatGroup{}
	for _, r := range n.reporters {
		t := r.routes.Load().notify.Telegram
		if t.Token == "" || !t.Commands {
			continue
		}
		i := slices.IndexFunc(bots, func(b *notify.Bot) bool { return b.APIURL == t.APIURL && b.Token == t.Token.Reveal() })
		if i < 0 {
			i, bots = len(bots), append(bots, &notify.Bot{
				APIURL: t.APIURL, Token: t.Token.Reveal(), Chats: map[string]notify.Chat{},
				Active: func() bool { return false }, Started: time.Now(), Log: r.member.App.RootLog,
			})
		}
		id, others := telegramDestination(t).id, bots[i].Active
		groups[id] = cmp.Or(groups[id], new(chatGroup))
		groups[id].agents = append(groups[id].agents, r)
		bots[i].Chats[t.ChatID] = notify.Chat{Obey: groups[id].obey, Replies: n.outbox(telegramDestination(t), r.member.App.Log)}
		bots[i].Active = func() bool { return r.holding.Load() || others() }
	}
	return bots
}

// watchStarts reports the agents that cannot start while the others run, since
// no cycle of theirs will.
func (n *notifier) watchStarts(ctx context.Context) {
	ticker := time.NewTicker(startWatch)
	defer ticker.Stop()
	troubles := make([]notify.Troubles, len(n.reporters))
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for i, r := range n.reporters {
			var standing []books.Alert
			if health := r.member.Health(); health.Err != nil && health.CycledAt.IsZero() {
				standing = []books.Alert{{Key: "start", Message: "the agent cannot start, so no exit is checked: " + health.Err.Error()}}
			}
			troubles[i].RemindAfter = r.member.App.Config.Notify.RemindAfter
			r.post(troubles[i].See(time.Now(), standing)...)
		}
	}
}

func (n *notifier) flush(once bool) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var closing sync.WaitGroup
	for _, r := range n.reporters {
		r.post(r.troubles.Finish()...)
		if !once {
			r.stopped()
		}
		if r.heartbeat != nil {
			closing.Go(func() { r.heartbeat.Close(ctx) })
		}
	}
	for _, outbox := range n.outboxes {
		closing.Go(func() { outbox.Close(ctx) })
	}
	closing.Wait()
}
