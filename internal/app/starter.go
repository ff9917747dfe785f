package app

import (
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"zqagent/configs"
	"zqagent/decision/strategy"
	"zqagent/internal/redact"
	"zqagent/internal/textfile"
	"zqagent/market"
)

//go:embed init.yaml.tmpl
var starterText string

var starterTemplate = template.Must(template.New("init").
	Funcs(template.FuncMap{"quote": strconv.Quote, "join": strings.Join, "length": market.FormatTimeframe}).
	Parse(starterText))

// Starter is a first settings file in the making. It starts from the defaults,
// and never from the environment, whose secrets must not end up in a file.
type Starter struct {
	// given holds the answers, by the variable that would set each.
	given map[string]string
	// devnet is a devnet's own settings, if the file is for one.
	devnet *configs.Config
}

func variableOf(key string) string { return "ZQ_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_")) }

// load validates the answers with the real loader. The program is nil without a strategy.
func (s *Starter) load() (cfg *configs.Config, program *strategy.Program, err error) {
	environ := []string{}
	for name, value := range s.given {
		if name != variableOf("strategy") || !strings.EqualFold(value, NoStrategy) {
			environ = append(environ, name+"="+value)
		}
	}
	cfg, err = LoadConfig(configs.Source{Environ: environ})
	if err == nil && cfg.NetworkName != "" && s.devnet == nil {
		_, err = cfg.NamedNetwork()
	}
	if err == nil {
		program, err = compile(cfg)
	}
	if err == nil && program != nil {
		err = s.checkStrategy(cfg, program)
	}
	if err != nil {
		text := err.Error()
		for name := range s.given {
			text = strings.Replace(text, " ("+name+")", "", 1) // nobody set that variable
		}
		return nil, nil, BadInput(errors.New(text))
	}
	return cfg, program, nil
}

// Set takes settings by key, or refuses them all and stays as it was.
func (s *Starter) Set(values map[string]string) error {
	next := Starter{given: map[string]string{}, devnet: s.devnet}
	maps.Copy(next.given, s.given)
	for key, value := range values {
		next.given[variableOf(key)] = value
	}
	_, _, err := next.load()
	if err == nil {
		*s = next
	}
	return err
}

// UseDevnet makes the file one for the devnet that wrote dir. It takes the chain
// with its markets and strategy, and neither the devnet's vault nor its key. With
// ownStrategy it leaves the strategy to a later Set.
func (s *Starter) UseDevnet(dir string, ownStrategy bool) error {
	cfg, err := LoadConfig(configs.Source{File: filepath.Join(dir, "config.yaml"), Environ: []string{}})
	if err != nil || cfg.NetworkName != "devnet" || len(cfg.RPCURLs) == 0 {
		return BadInputf("--devnet: %s has no devnet's config.yaml; give the --dir of a running zqagent devnet", dir)
	}
	s.devnet = cfg
	values := map[string]string{
		"network": cfg.NetworkName, "rpc_url": cfg.NodeURLs()[0],
		"trading.base": cfg.Trading.Base, "trading.tokens": strings.Join(cfg.Trading.Tokens, ","),
		"trading.stake_amount": string(cfg.Trading.StakeAmount),
		"trading.timeframe":    market.FormatTimeframe(cfg.Trading.Timeframe),
		"strategy":             cfg.Strategy, "dry_run_wallet": string(cfg.DryRunWallet),
	}
	if ownStrategy {
		delete(values, "strategy")
	} else {
		for name, value := range cfg.StrategyParams {
			values["strategy_params."+name] = fmt.Sprint(value)
		}
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return s.Set(values)
}

// Write makes the file, which only its owner can read, and never replaces one.
// It returns the settings whose values in it may hold a key or password.
func (s *Starter) Write(path string) (secret []string, err error) {
	cfg, program, err := s.load()
	if err == nil && program != nil {
		err = s.suit(cfg, program, path)
	}
	if err != nil {
		return nil, err
	}
	if s.devnet != nil {
		cfg.Chain = s.devnet.Chain
		if _, err := cfg.NamedNetwork(); err != nil {
			return nil, err
		}
	}
	urlsByKey := map[string][]string{
		"rpc_url": cfg.NodeURLs(), "redis_url": {cfg.RedisURL.Reveal()}, "llm.base_url": {cfg.LLM.BaseURL},
	}
	for key, urls := range urlsByKey {
		if slices.ContainsFunc(urls, func(url string) bool { return len(redact.URLSecrets(url)) > 0 }) {
			secret = append(secret, key)
		}
	}
	slices.Sort(secret)
	var text strings.Builder
	follows := cfg.Strategy == followStrategy
	data := map[string]any{"C": cfg, "Strategy": program, "Devnet": s.devnet, "Secret": secret, "Follows": follows}
	if err := starterTemplate.Execute(&text, data); err != nil {
		return nil, err
	}
	if err := textfile.Create(path, []byte(text.String())); err != nil {
		return nil, BadInputf("%w; name a new file, in a folder that can be written to", err)
	}
	if follows { // a secret that is there already may be in use
		err := textfile.Create(filepath.Join(filepath.Dir(path), "alert.secret"), []byte(rand.Text()+"\n"))
		if !errors.Is(err, os.ErrExist) {
			return secret, err
		}
	}
	return secret, nil
}

// RefuseExisting returns an error if something is at the path.
func RefuseExisting(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return BadInputf("%s exists, and was left as it is; name another file, or remove it first", path)
	}
	return nil
}
