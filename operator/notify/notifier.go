package notify

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"zqagent/configs"
	"zqagent/internal/lists"
	"zqagent/internal/retry"
	"zqagent/statemgr/books"
)

const (
	// flushTimeout bounds each of the two steps of a shutdown: finishing a summary, and delivering
	// what waits.
	flushTimeout = 2 * time.Second
	// startPoll is how often agents that have not started are checked.
	startPoll = time.Second
)

// Services returns the services that the settings name.
func Services(cfg configs.Notify) (services []Service) {
	if t := cfg.Telegram; t.Token != "" {
		services = append(services, Telegram(t.APIURL, t.Token.Reveal(), t.ChatID))
	}
	services = append(services,
		Discord(cfg.DiscordURL.Reveal()), Slack(cfg.SlackURL.Reveal()), Webhook(cfg.WebhookURL.Reveal()))
	return slices.DeleteFunc(services, func(s Service) bool { return s.url == "" })
}

// Notifier sends the notifications of one process. Agents that report to one destination share its
// outbox, so that the service's rate limits hold for all of them together.
type Notifier struct {
	log       *zap.Logger
	reporters []*Reporter
	// Listeners run until Close. Background tasks end by themselves, or when Close gives up on
	// them.
	listeners, tasks       sync.WaitGroup
	listening, working     context.Context
	stopListening, abandon context.CancelFunc
	// reloaded is signalled when an agent's Telegram settings have changed.
	reloaded chan struct{}

	mu       sync.Mutex
	outboxes map[destination]*Outbox
}

// NewNotifier returns a notifier with no agents yet.
func NewNotifier(log *zap.Logger) *Notifier {
	n := &Notifier{log: log, outboxes: map[destination]*Outbox{}, reloaded: make(chan struct{}, 1)}
	n.working, n.abandon = context.WithCancel(context.Background())
	n.listening, n.stopListening = context.WithCancel(n.working)
	return n
}

// Attach returns the reporter of an agent. Attach them all before any of them runs.
func (n *Notifier) Attach(agent Agent, settings Settings) *Reporter {
	r := &Reporter{Agent: agent, notifier: n, fills: fillsUnknown}
	r.Configure(settings)
	n.reporters = append(n.reporters, r)
	return r
}

// TakeCommands obeys the agents' Telegram chats until Close. It restarts the bots after a reload
// that changes their settings.
func (n *Notifier) TakeCommands() {
	bots := n.bots()
	n.listeners.Go(func() {
		for ; n.listening.Err() == nil; bots = n.bots() {
			current, stop := context.WithCancel(n.listening)
			var running sync.WaitGroup
			for _, bot := range bots {
				running.Go(func() { bot.Run(current) })
			}
			select {
			case <-current.Done():
			case <-n.reloaded:
			}
			stop()
			running.Wait()
		}
	})
}

func (n *Notifier) outbox(service Service, log *zap.Logger) *Outbox {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.outboxes[service.destination] == nil {
		n.outboxes[service.destination] = NewOutbox(service, log)
	}
	return n.outboxes[service.destination]
}

// bots returns one bot for each token, with the agents of each of its chats.
func (n *Notifier) bots() (bots []*Bot) {
	groups := map[destination]*chatGroup{}
	for _, r := range n.reporters {
		t := r.routes.Load().Telegram
		token := t.Token.Reveal()
		if token == "" || !t.Commands {
			continue
		}
		bot, found := lists.Find(bots, func(b *Bot) bool { return b.APIURL == t.APIURL && b.Token == token })
		if !found {
			bot = &Bot{
				APIURL: t.APIURL, Token: token, Chats: map[string]Chat{},
				Active: func() bool { return false }, Started: time.Now(), Log: n.log,
			}
			bots = append(bots, bot)
		}
		service, othersActive := Telegram(t.APIURL, token, t.ChatID), bot.Active
		group := cmp.Or(groups[service.destination], new(chatGroup))
		groups[service.destination], group.agents = group, append(group.agents, r)
		bot.Chats[t.ChatID] = Chat{Obey: group.obey, Replies: n.outbox(service, r.Log)}
		bot.Active = func() bool { return r.holding.Load() || othersActive() }
	}
	return bots
}

// WatchStarts reports the agents that cannot start while others run, since they have no cycle to
// report it.
func (n *Notifier) WatchStarts() {
	n.listeners.Go(func() {
		troubles := make([]Troubles, len(n.reporters))
		for retry.Sleep(n.listening, startPoll) {
			for i, r := range n.reporters {
				var alerts []books.Alert
				if err := r.StartFault(); err != nil {
					message := "the agent cannot start, so no exit is checked: " + err.Error()
					alerts = []books.Alert{{Key: "start", Message: message}}
				}
				troubles[i].RemindAfter = r.routes.Load().RemindAfter
				r.Post(troubles[i].See(time.Now(), alerts)...)
			}
		}
	})
}

// Close delivers what waits. Call it after the agents have stopped, while their stores are still
// open. Unless the run was a single pass, it warns of positions that are left without an agent.
func (n *Notifier) Close(once bool) {
	defer n.abandon()
	defer time.AfterFunc(flushTimeout, n.abandon).Stop()
	n.stopListening()
	n.listeners.Wait()
	n.tasks.Wait()

	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var closing sync.WaitGroup
	for _, r := range n.reporters {
		r.Post(r.troubles.Finish()...)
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
