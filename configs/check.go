package configs

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/market"
)

// check judges the settings that depend on each other.
func (c *Config) check() error {
	_, known := presetNamed(c.NetworkName)
	fee, exitFee := c.Gas.MaxFeeGwei, c.Gas.ExitMaxFeeGwei
	switch t := c.Trading; {
	case c.NetworkName != "" && !known && c.Chain.ID == 0:
		return c.Invalid("network", "there is no such preset%s", plain.DidYouMean(c.NetworkName, presetNames(),
			"write one of "+strings.Join(presetNames(), ", ")+", or spell the network out under chain, with its id"))
	case len(t.Tokens) == 0:
		return c.Invalid("trading.tokens", "is empty; name a token, such as WETH")
	case lists.ContainsFold(t.Tokens, t.Base):
		return c.Invalid("trading.base", "%s is also in trading.tokens; list only other tokens there", t.Base)
	case !market.ValidTimeframe(t.Timeframe):
		return c.Invalid("trading.timeframe",
			"%s is not a whole number of minutes that divides a day, nor a week; write one such as 5m, 4h, "+
				"1d or 1w", formatDuration(t.Timeframe))
	case t.MaxHold > 0 && t.MaxHold < time.Second:
		return c.Invalid("trading.max_hold", "is under a second; write a longer time, or 0 for no limit")
	case c.Chain.ConfirmAfter != nil && c.Chain.Confirmations != nil:
		return c.Invalid("chain.confirm_after", "chain.confirmations is set too; keep one")
	case c.RPCRate > 0 && c.RPCRate < 0.1:
		return c.Invalid("rpc_calls_per_second",
			"at %g an exit would take minutes; write 0.1 or more, or remove it", c.RPCRate)
	case c.PrivateKey != "" && c.KeystoreFile != "":
		return c.Invalid("keystore_file", "private_key is set too (%s); keep one", c.origins["private_key"])
	case c.Guard.PrivateKey != "" && c.Guard.KeystoreFile != "":
		return c.Invalid("guard.keystore_file", "guard.private_key is set too (%s); keep one",
			c.origins["guard.private_key"])
	case c.Guard.HeartbeatURL != "" && c.Guard.HeartbeatURL == c.HeartbeatURL:
		return c.Invalid("guard.heartbeat_url",
			"is the agent's, so either process would hide the other's death; give the guard a monitor of its own")
	case c.LLM.Provider == "openai" && c.LLM.Model == "":
		return c.Invalid("llm.provider", "openai needs a model; set llm.model or ZQ_LLM_MODEL")
	case fee != "" && exitFee != "" && exitFee.exact().LessThan(fee.exact()):
		return c.Invalid("gas.exit_max_fee_gwei",
			"%s is below gas.max_fee_gwei, so an exit could not replace a stuck buy; "+
				"raise it to %s or more", exitFee, fee)
	case c.Notify.Telegram.Token != "" && c.Notify.Telegram.ChatID == "":
		return c.Invalid("notify.telegram.chat_id",
			"is not set, though the token is; set it to the one chat that the bot serves")
	case c.Notify.Telegram.Token == "" && c.Notify.Telegram.ChatID != "":
		return c.Invalid("notify.telegram.token",
			"is not set, though chat_id is; set ZQ_NOTIFY_TELEGRAM_TOKEN or its _FILE form")
	case slices.ContainsFunc(c.Market.Pairs, func(p Pair) bool { return p.Pair == "" }):
		return c.Invalid("market.pairs", "an item has no pair; add it")
	case slices.ContainsFunc(c.Market.History, func(h History) bool { return h.File == "" }):
		return c.Invalid("market.history", "an item has no file; add it")
	}
	return cmp.Or(
		c.checkInputs(), c.checkMCPServers(), c.checkHeaders(),
		checkSymbols(c, "trading.tokens", c.Trading.Tokens, func(s string) string { return s }),
		checkSymbols(c, "market.pairs", c.Market.Pairs, func(p Pair) string { return p.Symbol }),
		checkSymbols(c, "market.history", c.Market.History, func(h History) string { return h.Symbol }),
		checkSymbols(c, "backtest.pools", c.Backtest.Pools, func(p BacktestPool) string { return p.Symbol }),
		checkSymbols(c, "chain.tokens", c.Chain.Tokens, func(t ChainToken) string { return t.Symbol }),
	)
}

func (d Decimal) exact() decimal.Decimal { return decimal.RequireFromString(string(d)) }

func checkSymbols[T any](c *Config, key string, items []T, symbolOf func(T) string) error {
	seen := map[string]bool{}
	for i, item := range items {
		symbol := strings.ToLower(symbolOf(item))
		if symbol == "" {
			return c.Invalid(key, "item %d has no symbol; add it", i+1)
		}
		if seen[symbol] {
			return c.Invalid(key, "%s is listed twice; keep one", symbolOf(item))
		}
		seen[symbol] = true
	}
	return nil
}

// Require refuses unless each of the keys is set. It is for settings that only
// some commands need, such as "rpc_url".
func (c *Config) Require(keys ...string) error {
	for _, key := range keys {
		s, ok := findSetting(settings, key)
		if !ok {
			panic("configs: no setting " + key)
		}
		if field := c.field(s); field.IsZero() || s.typ.Kind() == reflect.Slice && field.Len() == 0 {
			variables := s.variables()
			return invalid(key, "", "is not set; put it in the file given to --config, or set %s",
				variables[len(variables)-1])
		}
	}
	return nil
}

// CheckLive refuses a live run that lacks a node, Redis, a vault, a key or a
// choice of provider. A dry run always passes. Load leaves this out, since
// commands that only read need no key.
func (c *Config) CheckLive() error {
	if c.DryRun {
		return nil
	}
	if err := c.Require("rpc_url", "redis_url", "vault_address"); err != nil {
		return err
	}
	if c.PrivateKey == "" && c.KeystoreFile == "" {
		return invalid("private_key", "",
			"a live run needs the agent's key; set PRIVATE_KEY, PRIVATE_KEY_FILE or keystore_file")
	}
	if c.Provider() == "" {
		return invalid("llm.provider", "",
			"a live run assumes none; set strategy or llm.model, or llm.provider to rules to trade without a model")
	}
	return nil
}
