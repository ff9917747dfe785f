package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"zqagent/backtest"
	"zqagent/decision"
	"zqagent/decision/llm"
	"zqagent/operator/report"
	"zqagent/statemgr"
	"zqagent/trade"
)

// What a projection assumes of each decision: the first prompt lacks the trades,
// patterns and memories of the later ones, and no reply has been seen yet.
const (
	promptGrowthTokens = 400
	replyTokens        = 100
)

// backtestModel has the plan ask the configured model, through the cache, as a live
// agent would. It gets no notes and no embeddings, and the report says so.
func (a *App) backtestModel(plan *backtest.Plan, opts *BacktestOptions) (err error) {
	cfg := a.Config
	if opts.budget == nil {
		if opts.budget, err = a.newBacktestBudget(); err != nil {
			return err
		}
	}
	dir, err := a.replyCacheDir()
	if err != nil {
		return err
	}
	instructions, err := a.Instructions()
	if err != nil {
		return err
	}
	client, err := a.ModelClient(opts.budget)
	if err != nil {
		return err
	}
	model := fmt.Sprintln(cfg.LLM.BaseURL, cfg.LLM.Model,
		cfg.LLM.Temperature, cfg.LLM.MaxTokens, cfg.LLM.ReasoningEffort, cfg.LLM.ResponseFormat)
	if send := cfg.LLM.SendTemperature; send != nil {
		model += fmt.Sprintln("send_temperature", *send)
	}
	if cfg.LLM.API != "auto" {
		model += fmt.Sprintln("api", cfg.LLM.API)
	}
	for _, f := range cfg.LLM.Fallbacks {
		model += fmt.Sprintln(f.BaseURL, f.Model)
	}
	plan.Cache = &backtest.Cache{
		Transport: cappedModel{client, opts.budget}, Dir: dir, Model: model,
		Confirm: func(first *llm.Request, decisions int) error {
			return opts.Confirm(a.projectBill(first, decisions, opts.budget.limits))
		},
	}
	if cfg.LLM.NotesDir != "" && cfg.LLM.MaxSteps > 1 {
		plan.LeftOut = append(plan.LeftOut, "Unlike a live agent, "+
			"the model could not read or search llm.notes_dir, whose notes may tell of the future.")
	}
	if cfg.LLM.Embedding.Model != "" {
		plan.LeftOut = append(plan.LeftOut,
			"Unlike a live agent's, its memories were ranked by their words, and not by llm.embedding.model.")
	}
	sources := plan.Sources()
	sources.Secrets = a.Redact
	plan.Provider, err = decision.NewModel(decision.Options{
		Transport: plan.Cache, Instructions: instructions, Blind: plan.Blind, Depth: new(decision.Depth(cfg.LLM.Brief)),
		MaxSteps: cfg.LLM.MaxSteps, Repairs: cfg.LLM.Repairs, Sources: sources,
	})
	return err
}

func (a *App) replyCacheDir() (string, error) {
	if dir := a.Config.Backtest.CacheDir; dir != "" {
		return string(dir), nil
	}
	home, err := os.UserCacheDir()
	if err != nil {
		return "", a.Config.Invalid("backtest.cache_dir",
			"is not set, and there is no usual folder (%v); name one", err)
	}
	return filepath.Join(home, "zqagent", "replies"), nil
}

func (a *App) projectBill(first *llm.Request, decisions int, limits trade.BudgetLimits) string {
	input := first.Tokens() + promptGrowthTokens
	text := fmt.Sprintf("This backtest will ask %s for up to %d decisions, of about %d tokens each. ",
		a.Config.LLM.Model, decisions, input+replyTokens)
	price, _ := a.ModelPrice() // ModelClient has checked it
	bill := price.Cost(input*decisions, replyTokens*decisions)
	if price == nil {
		text += fmt.Sprintf("Its price is not known, "+
			"so the bill cannot be projected and only backtest.max_calls (%d) bounds it; "+
			"set llm.input_usd_per_million_tokens and llm.output_usd_per_million_tokens.", limits.Calls)
	} else {
		text += fmt.Sprintf("The projected bill is %s, "+
			"and more if the model calls tools or thinks at length. The cap is %s and %d calls.",
			report.Cost(bill), report.Cost(limits.Dollars), limits.Calls)
	}
	if decisions > limits.Calls || bill.Cmp(limits.Dollars) > 0 {
		text += " It will probably stop at the cap before the end; " +
			"narrow --timerange, or raise backtest.budget_usd and backtest.max_calls."
	}
	return text
}

// backtestBudget is one command's cap, in place of an agent's daily budget.
type backtestBudget struct {
	statemgr.BudgetStore
	limits trade.BudgetLimits
	// reached is set once a call has been refused.
	reached bool
}

func (a *App) newBacktestBudget() (*backtestBudget, error) {
	dollars, err := a.Config.Backtest.BudgetUSD.In(trade.USD)
	if err != nil {
		return nil, a.Config.Invalid("backtest.budget_usd", "%v", err)
	}
	return &backtestBudget{
		BudgetStore: statemgr.NewMemoryStore(0, nil),
		limits:      trade.BudgetLimits{Dollars: dollars, Calls: a.Config.Backtest.MaxCalls},
	}, nil
}

// Reserve books every call on one day, so that midnight does not renew the cap.
func (b *backtestBudget) Reserve(ctx context.Context, r trade.BudgetReservation, _ trade.BudgetLimits) error {
	r.Time = time.Time{}
	err := b.BudgetStore.Reserve(ctx, r, b.limits)
	b.reached = err != nil
	return err
}

func (b *backtestBudget) Settle(ctx context.Context, r trade.BudgetReservation, cost trade.Amount) error {
	r.Time = time.Time{}
	return b.BudgetStore.Settle(ctx, r, cost)
}

// cappedModel words a refusal by the settings that a backtest obeys.
type cappedModel struct {
	llm.Transport
	budget *backtestBudget
}

func (m cappedModel) Complete(ctx context.Context, req *llm.Request) (llm.Reply, error) {
	reply, err := m.Transport.Complete(ctx, req)
	if err != nil && m.budget.reached {
		err = fmt.Errorf("another call could pass the cap of "+
			"%s (backtest.budget_usd) or %d calls (backtest.max_calls), which each run gets afresh",
			report.Cost(m.budget.limits.Dollars), m.budget.limits.Calls)
	}
	return reply, err
}
