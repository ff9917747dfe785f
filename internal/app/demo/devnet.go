package demo

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/crypto"

	"zqagent/chain/devnet"
	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/textfile"
	"zqagent/market"
)

// devnetTokens are the tokens whose prices a devnet can replay.
var devnetTokens = []string{"WETH", "WBTC"}

// fundsMax is the largest wallet, by base, that moves the pools by well under 1%.
var fundsMax = map[string]float64{"USDC": 5_000_000, "WETH": 2_000}

// StartDevnet starts the embedded chain on the given candles, and stops it with
// the app. It sets trading.tokens to those that have candles, if any has. The feeds
// start with the history that the strategy needs, and the vault with dry_run_wallet.
func StartDevnet(a *app.App, series []app.Series, opts devnet.Options) (*devnet.Devnet, error) {
	trading := &a.Config.Trading
	trading.Base = strings.ToUpper(trading.Base)
	if trading.Base != "USDC" && trading.Base != "WETH" {
		return nil, a.Config.Invalid("trading.base", "the devnet's base is USDC or WETH")
	}
	opts.Base, opts.Timeframe, opts.Candles = trading.Base, trading.Timeframe, map[string][]market.Candle{}
	program, err := a.Strategy()
	if err != nil {
		return nil, err
	}
	var tokens []string
	onlyRead := program.OnlyReads(app.TokenSymbols(series, trading.Base), trading.Tokens)
	for _, s := range series {
		if !slices.Contains(devnetTokens, s.Symbol) {
			return nil, app.BadInputf("--candles %s: the devnet has WETH and WBTC; "+
				"give the file as one of those", s.Symbol)
		}
		opts.Candles[s.Symbol] = s.Candles
		if s.Symbol != trading.Base && !slices.Contains(onlyRead, s.Symbol) {
			tokens = append(tokens, s.Symbol)
		}
	}
	if len(tokens) > 0 {
		trading.Tokens = tokens
	}
	if opts.Funds = a.Config.DryRunWallet.Float(); opts.Funds > fundsMax[trading.Base] {
		return nil, a.Config.Invalid("dry_run_wallet", "the devnet's pools serve a wallet of up to %.0f %s; lower it",
			fundsMax[trading.Base], trading.Base)
	}
	if program != nil {
		if opts.History, err = historyFor(program, series); err != nil {
			return nil, app.BadInput(err)
		}
	}
	chain, err := devnet.Start(opts)
	if err != nil {
		return nil, err
	}
	a.OnClose(func() { _ = chain.Close() })
	return chain, nil
}

// WriteDevnetFiles writes config.yaml, which trades on the devnet at once, and
// devnet.env, which has its addresses and keys. step is the wall time of a candle.
func WriteDevnetFiles(a *app.App, dir string, chain *devnet.Devnet, step time.Duration) error {
	info, trading := chain.Info(), a.Config.Trading
	agentKey := hex.EncodeToString(crypto.FromECDSA(info.AgentKey))
	ownerKey := hex.EncodeToString(crypto.FromECDSA(info.OwnerKey))

	var env strings.Builder
	fmt.Fprintf(&env,
		"RPC_URL=%s\nFACTORY_ADDRESS=%s\nPERMISSION_MANAGER_ADDRESS=%s\nSWAP_INTENT_ADDRESS=%s\nVAULT_ADDRESS=%s\n",
		chain.URL(), info.Factory, info.PermissionManager, info.SwapIntent, info.Vault)
	fmt.Fprintf(&env, "WETH_ADDRESS=%s\nTOKEN_ADDRESS=%s\nOWNER_PRIVATE_KEY=0x%s\nPRIVATE_KEY=0x%s\n",
		info.Token("WETH").Address, info.Token(strings.ToUpper(trading.Tokens[0])).Address, ownerKey, agentKey)

	carried, err := carryStrategy(a.Config, dir)
	if err != nil {
		return err
	}
	var config strings.Builder
	fmt.Fprintf(&config, devnetHeading+` Its money is worthless and its keys are throwaways.
network: devnet
rpc_url: %s
redis_url: redis://localhost:6379 # REDIS_URL overrides this
vault_address: "%s"
factory_address: "%s"
private_key: "0x%s"
dry_run: false
interval: %s
%strading:
  base: %s
  tokens: [%s]
  stake_amount: "%s"
  timeframe: %s
  deadline: %s # the chain's clock jumps a candle at a time
%sllm:
  provider: rules
chain:
  v2_router: "%s"
  tokens:
`, chain.URL(), info.Vault, info.Factory, agentKey, min(max(step/5, 50*time.Millisecond), 2*time.Second), carried.top,
		trading.Base, strings.Join(trading.Tokens, ", "), trading.StakeAmount,
		trading.Timeframe, 3*trading.Timeframe, carried.trading, info.Router)
	for _, token := range info.Tokens {
		fmt.Fprintf(&config,
			"    - {symbol: %s, address: \"%s\", feed: \"%s\", feed_max_age: %s, feed_deviation_bps: 0}\n",
			token.Symbol, token.Address, token.Feed, token.MaxAge)
	}

	// Scripts wait for these files, so each appears whole, and the config last.
	if err := textfile.Replace(filepath.Join(dir, "devnet.env"), []byte(env.String())); err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(dir, "config.yaml"), []byte(config.String()))
}

// ClearDevnetDir makes the folder and removes an earlier devnet's files. It
// refuses to touch a config.yaml that is anything else.
func ClearDevnetDir(dir string) error {
	config := filepath.Join(dir, "config.yaml")
	if text, err := os.ReadFile(config); err == nil && !strings.HasPrefix(string(text), devnetHeading) {
		return app.BadInputf("--dir: %s was not written by a devnet and would be overwritten; "+
			"choose another folder", config)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return app.BadInputf("--dir: %w; choose a folder that can be written to", err)
	}
	_, _ = os.Remove(config), os.Remove(filepath.Join(dir, "devnet.env")) // writing them reports what matters
	return nil
}

const devnetHeading = "# Trades on one running devnet."

// SetDevnetBase applies --base. Settings made for another base give way to ones
// that suit it.
func SetDevnetBase(trading *configs.Trading, base string) error {
	switch base = strings.ToUpper(base); {
	case base == "" || strings.EqualFold(base, trading.Base):
	case base == "WETH":
		trading.Base, trading.Tokens, trading.StakeAmount = base, []string{"WBTC"}, "0.1"
	case base == "USDC":
		trading.Base, trading.Tokens, trading.StakeAmount = base, []string{"WETH"}, "100"
	default:
		return errors.New("--base must be USDC or WETH")
	}
	return nil
}

// PlayDevnet plays a candle at each step of the wall clock, until ctx ends.
func PlayDevnet(ctx context.Context, a *app.App, chain *devnet.Devnet, step time.Duration) error {
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		more, err := chain.Step()
		if err != nil {
			return err
		}
		if !more {
			a.Log.Info("the candles have run out; prices stand still, and transactions are still mined")
			ticker.Stop()
		}
	}
}
