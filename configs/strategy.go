package configs

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"zqagent/internal/errs"
	"zqagent/internal/textfile"
)

const (
	strategyKey = "strategy"
	paramsKey   = "strategy_params"
	// paramVariablePrefix starts a variable that sets one parameter.
	paramVariablePrefix = "ZQ_STRATEGY_PARAMS_"
)

// Strategies reads strategies, whose language this package does not know.
type Strategies interface {
	BuiltIns() []string
	// Defaults reads a built-in strategy or a file. Its error may match ErrStrategyParams, or
	// ErrInvalid if it already names the place of the fault.
	Defaults(nameOrPath string, params map[string]float64) (StrategyDefaults, error)
}

// ErrStrategyParams matches the error for a parameter that the strategy does not take.
var ErrStrategyParams = errors.New("bad strategy parameter")

// StrategyDefaults is what a strategy means for the settings.
type StrategyDefaults struct {
	Text     string
	Weighted bool
	Settings []StrategySetting
}

// StrategySetting is one default. Place is its file, line and column.
type StrategySetting struct{ Key, Value, Place string }

// defaultsWithStrategy leave the exits to the strategy's own rules.
var defaultsWithStrategy = map[string]string{
	"trading.stop_loss_pct": "0", "trading.take_profit_pct": "0", "trading.max_hold": "0",
	"protections.open_positions": "true",
}

// StrategyText returns the strategy as Load read it, or "" when none is set. Rules
// that are taken from it match the settings, even if the file has changed since.
func (c *Config) StrategyText() string { return c.strategyText }

// loadStrategy reads the strategy, if there is one, and lays its settings between
// the defaults and the user's.
func (c *Config) loadStrategy(layers *viper.Viper, file map[string]any, variables map[string]string) error {
	named, found := layers.Get(strategyKey).(*rawValue)
	if found {
		if err := c.setKey(strategyKey, named); err != nil {
			return err
		}
	}
	if err := c.mergeParams(layers, file, variables); err != nil {
		return err
	}
	if !found {
		if len(c.StrategyParams) > 0 {
			return c.Invalid(paramsKey, "no strategy is set; name one with strategy, or remove this")
		}
		return nil
	}
	if c.strategies == nil {
		return c.Invalid(strategyKey, "this program reads no strategies; remove it")
	}
	loaded, err := c.strategies.Defaults(c.Strategy, c.StrategyParams)
	switch {
	case errors.Is(err, ErrStrategyParams):
		return c.Invalid(paramsKey, "%v", err)
	case errors.Is(err, ErrInvalid), err != nil && named.file == "": // the variable may stand for a flag
		return errs.Reword(err.Error(), err, ErrInvalid)
	case err != nil:
		return c.Invalid(strategyKey, "%v", err)
	}
	c.strategyText = loaded.Text

	for key, text := range defaultsWithStrategy {
		layers.SetDefault(key, &rawValue{node: scalar(text), implied: "default with a strategy"})
	}
	if loaded.Weighted { // every token has a slice of equity, so each needs a place
		layers.SetDefault("trading.max_open_trades", &rawValue{node: scalar("1000"), implied: "default with a weight"})
	}
	for _, s := range loaded.Settings {
		value := &rawValue{node: scalar(s.Value), implied: "strategy " + s.Place}
		// A wrong value is refused even where the user's hides it.
		if err := newConfig(Source{}).setKey(s.Key, value); err != nil {
			return err
		}
		if s.Key == "trading.timeframe" {
			layers.Set(s.Key, value) // its periods count candles of that length
		} else {
			layers.SetDefault(s.Key, value)
		}
	}
	return nil
}

func (c *Config) setKey(key string, value *rawValue) error {
	s, _ := findSetting(settings, key) // a test holds that each of a strategy's is a setting
	return c.set(s, value)
}

// strategyPath resolves a strategy's file, and leaves a built-in's name as it is.
func (c *Config) strategyPath(g *rawValue) string {
	name := strings.TrimSpace(g.node.Value)
	if c.strategies == nil || slices.Contains(c.strategies.BuiltIns(), name) {
		return name
	}
	path := g.path(name)
	if slices.Contains(c.strategies.BuiltIns(), path) {
		return "." + string(filepath.Separator) + path
	}
	return path
}

// mergeParams lays the environment's parameters over the file's, name by name. The
// file's are left out when they belong to a strategy that another has replaced.
func (c *Config) mergeParams(layers *viper.Viper, file map[string]any, variables map[string]string) error {
	var given []*rawValue
	inFile, _ := file[paramsKey].(*rawValue)
	theirs, named := file[strategyKey].(*rawValue)
	if inFile != nil && (!named || sameStrategy(c.strategyPath(theirs), c.Strategy)) {
		given = append(given, inFile)
	}
	if top, found := layers.Get(paramsKey).(*rawValue); found && top.file == "" {
		given = append(given, top)
	}
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		if name, found := strings.CutPrefix(variable, paramVariablePrefix); found {
			pair := []*yaml.Node{scalar(name), scalar(fromVariable(setting{}, variables[variable]))}
			given = append(given, &rawValue{
				node: &yaml.Node{Kind: yaml.MappingNode, Content: pair}, variable: variable,
			})
		}
	}
	var origins []string
	c.StrategyParams = map[string]float64{}
	for _, g := range given {
		params, err := g.params()
		if err != nil {
			return invalid(paramsKey, g.origin(g.node), "%v", err)
		}
		maps.Copy(c.StrategyParams, params)
		origins = append(origins, g.origin(g.node))
	}
	c.origins[paramsKey], c.explicit[paramsKey] = strings.Join(origins, ", "), len(given) > 0
	return nil
}

func sameStrategy(a, b string) bool {
	first, _ := filepath.Abs(a) // without a working folder neither could be read
	second, _ := filepath.Abs(b)
	return first == second
}

// params reads a mapping, or a text that is JSON or NAME=NUMBER,NAME=NUMBER. Names become lower case.
func (g *rawValue) params() (map[string]float64, error) {
	mapping := g.node
	malformed := errors.New("expected names and numbers, as in {days: 30, risk: 0.02} or days=30,risk=0.02")
	if text := strings.TrimSpace(mapping.Value); mapping.Kind == yaml.ScalarNode {
		if !strings.HasPrefix(text, "{") {
			text = "{" + strings.ReplaceAll(text, "=", ": ") + "}"
		}
		document, err := textfile.ParseYAML(text)
		if err != nil {
			return nil, malformed
		}
		mapping = document.Root
	}
	if mapping.Kind != yaml.MappingNode || len(mapping.Content) > 2*listItemsMax {
		return nil, malformed
	}
	params := map[string]float64{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		name := strings.ToLower(pair[0].Value)
		value, err := strconv.ParseFloat(textfile.ResolveAlias(pair[1]).Value, 64)
		switch _, twice := params[name]; {
		case len(name) > 40 || strings.ContainsAny(name, " :/"):
			return nil, malformed
		case twice:
			return nil, fmt.Errorf("%s is given twice; keep one", name)
		case err != nil:
			return nil, fmt.Errorf("%s is not a plain number; write digits with a point, "+
				"such as 30 or 0.02, and keep ranges in the strategy's file", name)
		}
		params[name] = value
	}
	return params, nil
}

func showParams(params map[string]float64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		parts = append(parts, name+"="+strconv.FormatFloat(params[name], 'f', -1, 64))
	}
	return strings.Join(parts, ", ")
}
