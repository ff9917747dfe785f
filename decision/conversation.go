package decision

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"zqagent/decision/llm"
	"zqagent/decision/tools"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
)

const (
	turnBytesMax   = 600
	turnsShown     = 10
	summariesShown = 3
	// rememberTries bounds the race with other askers for the conversation.
	rememberTries = 20

	operator = "operator"
)

// conversation is what ask remembers from one call to the next.
type conversation struct {
	Summaries []string `json:"summaries,omitempty"`
	Turns     []turn   `json:"turns"`

	version int
}

// turn is one question or one answer.
type turn struct {
	Task    string `json:"task"`
	Speaker string `json:"speaker"`
	Text    string `json:"text"`
}

func (t turn) line() string { return t.Speaker + ": " + plain.Quote(t.Text, turnBytesMax) }

func loadConversation(ctx context.Context, store statemgr.AskStore) (*conversation, error) {
	records, err := store.Records(ctx, statemgr.ShelfConversation)
	if err != nil || len(records) == 0 {
		return &conversation{}, err
	}
	c := &conversation{version: records[0].Version}
	if err := json.Unmarshal(records[0].Body, c); err != nil {
		return nil, fmt.Errorf("the stored conversation is damaged: %w", err)
	}
	return c, nil
}

func (c *conversation) has(task string) bool {
	return slices.ContainsFunc(c.Turns, func(t turn) bool { return t.Task == task })
}

func (c *conversation) items() []tools.MemoryItem {
	var items []tools.MemoryItem
	for _, summary := range c.Summaries {
		items = append(items, tools.Quoted("earlier", summary))
	}
	for _, t := range c.Turns {
		items = append(items, tools.Quoted(t.Speaker, t.Text))
	}
	return items
}

func (c *conversation) render(p *promptBuilder) {
	if len(c.Turns) > 0 {
		p.line("\nThe conversation so far:")
	}
	for _, summary := range lists.Last(c.Summaries, summariesShown) {
		p.line("earlier: %s", plain.Quote(summary, books.SummaryBytesMax))
	}
	for _, t := range lists.Last(c.Turns, turnsShown) {
		p.line("%s", t.line())
	}
}

// remember adds a task's question and answer to the conversation, once. model,
// which may be nil, writes any summary that falls due.
func remember(ctx context.Context, store statemgr.AskStore, model llm.Transport, t *Task) error {
	for range rememberTries {
		c, err := loadConversation(ctx, store)
		if err != nil || c.has(t.ID) {
			return err
		}
		c.Turns = append(c.Turns, turn{t.ID, operator, plain.Clip(t.Question, turnBytesMax)},
			turn{t.ID, "you", plain.Clip(t.Text, turnBytesMax)})
		if len(c.Turns) > books.ItemsKept {
			c.summariseOldest(ctx, model)
			model = nil // a lost race is not paid for twice
		}
		body, _ := json.Marshal(c) // strings always encode
		err = store.PutRecord(ctx, statemgr.Record{
			Shelf: statemgr.ShelfConversation, ID: "all", Version: c.version + 1, Body: body,
		})
		if !errors.Is(err, statemgr.ErrOvertaken) {
			return err
		}
	}
	return statemgr.ErrOvertaken
}

func (c *conversation) summariseOldest(ctx context.Context, model llm.Transport) {
	var lines, gists []string
	for _, t := range c.Turns[:books.ItemsFolded] {
		lines = append(lines, t.line())
		gists = append(gists, plain.Clip(strings.Join(strings.Fields(t.Text), " "),
			books.SummaryBytesMax/books.ItemsFolded-len(" / ")))
	}
	summary := ""
	if model != nil {
		summary = summarise(ctx, model,
			"turns of a conversation: keep what the operator would want remembered", strings.Join(lines, "\n"))
	}
	if summary == "" {
		summary = strings.Join(gists, " / ")
	}
	c.Turns, c.Summaries = c.Turns[books.ItemsFolded:], append(c.Summaries, summary)
	if s := c.Summaries; len(s) > books.SummariesKept {
		const half = books.SummaryBytesMax/2 - 1
		s[1] = plain.Clip(s[0], half) + " " + plain.Clip(s[1], half)
		c.Summaries = s[1:]
	}
}
