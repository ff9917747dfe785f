package strategy

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"zqagent/decision/strategy/formula"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/internal/textfile"
	"zqagent/market"
)

const (
	descriptionMax      = 500 // characters
	namesMax            = 200 // under params, and under values
	maxBuysMax          = 1_000_000
	rebalancePctDefault = 20
)

var (
	fileKeys = slices.Concat([]string{"description", "timeframe", "params", "values", "max_buys",
		"rebalance_pct", "settings"},
		lists.Map(keys[:], func(k keyKind) string { return k.name }))
	// notWithWeight are the keys that a weight stands in for.
	notWithWeight = []string{"enter", "exit", "reduce", "size", "max_buys", "add_at"}
	// foreignKeys are what people write for ours, from habit.
	foreignKeys = map[string]string{
		"buy": "enter", "entry": "enter", "sell": "exit", "stop_loss": "stop", "stoploss": "stop",
		"take_profit": "target", "trailing_stop": "trail", "parameters": "params",
		"indicators": "values", "name": "description", "minimal_roi": "take",
	}
	namePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,39}$`)
	// grammar has the words that an expression cannot use as names.
	grammar = strings.Fields("true false nil and or not in if else let matches contains startsWith endsWith")
)

// reader makes a Strategy of a document.
type reader struct {
	*Strategy
	document *textfile.YAML
}

// entry is one "name: value" of a mapping.
type entry struct{ name, value *yaml.Node }

// Parse is Load for a file's text. The name stands for the file in errors.
func Parse(name string, text string, params map[string]float64) (*Strategy, error) {
	s := &Strategy{
		Name: plain.Line(stem(name), 64), Source: name, Text: text,
		values: map[string]*formula.Expression{}, fixed: map[string]*formula.Expression{},
	}
	if len(text) > fileBytesMax {
		return nil, &Error{name, 1, 1, fmt.Sprintf("the strategy is larger than %d KiB", fileBytesMax>>10)}
	}
	// Every no-break space can become a plain one, since a strategy holds no password.
	document, err := textfile.ParseYAML(strings.ReplaceAll(text, "\u00a0", " "))
	if err != nil {
		return nil, syntaxError(name, err)
	}
	if document.Root == nil {
		return nil, &Error{name, 1, 1, `the file is empty; ` +
			`a strategy needs at least a line such as "enter: close > sma(close, 200)"`}
	}
	r := reader{s, document}
	if err := r.readFile(); err != nil {
		return nil, err
	}
	if err := s.override(params); err != nil {
		return nil, err
	}
	p, err := s.compile(s.Timeframe, nil)
	if err == nil {
		err = s.fixLimits(p.graph)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// CompileWith is Compile for a copy in which some parameters have other values.
func (s *Strategy) CompileWith(params map[string]float64, length time.Duration) (*Program, error) {
	changed := *s
	changed.Params = slices.Clone(s.Params)
	if err := changed.override(params); err != nil {
		return nil, err
	}
	if err := changed.fixLimits(formula.NewGraph(s.Timeframe, changed.ParamValues(), s.values)); err != nil {
		return nil, err
	}
	return changed.Compile(length)
}

func syntaxError(file string, err error) error {
	var syntax *textfile.SyntaxError
	if !errors.As(err, &syntax) {
		return err
	}
	problem := syntax.Problem
	if strings.Contains(syntax.Before, "?") {
		problem = `YAML takes the colon of "a ? b : c" for its own; put the whole expression in single quotes`
	}
	return &Error{file, syntax.Line, syntax.Column, problem}
}

func (r *reader) errorAt(at textfile.Position, format string, args ...any) error {
	return &Error{r.Source, at.Line, at.Column, plain.Flat(fmt.Sprintf(format, args...))}
}

func (r *reader) errorf(at *yaml.Node, format string, args ...any) error {
	return r.errorAt(r.document.Start(at), format, args...)
}

// entries returns those of a mapping, and refuses any other node and a repeated name.
func (r *reader) entries(mapping *yaml.Node) (found []entry, err error) {
	if textfile.IsEmptyNode(mapping) {
		return []entry{}, nil
	}
	if mapping.Kind != yaml.MappingNode {
		return nil, r.errorf(mapping, `expected lines of "name: value", with a space after each colon`)
	}
	if len(mapping.Content) > 2*namesMax {
		return nil, r.errorf(mapping.Content[2*namesMax], "there are more than %d names here", namesMax)
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		e := entry{pair[0], textfile.ResolveAlias(pair[1])}
		earlier, twice := lists.Find(found, func(other entry) bool { return other.name.Value == e.name.Value })
		if twice {
			return nil, r.errorf(e.name, "%.40s is already set on line %d; keep one", e.name.Value, earlier.name.Line)
		}
		unclosed := strings.Count(e.value.Value, "(") > strings.Count(e.value.Value, ")")
		if mapping.Style == yaml.FlowStyle && unclosed && e.value.Style == 0 {
			return nil, r.errorf(e.value,
				"between { and } YAML ends a value at its first comma; put the expression in single quotes")
		}
		found = append(found, e)
	}
	return found, nil
}

// each reads every entry of a mapping.
func (r *reader) each(mapping *yaml.Node, read func(entry) error) error {
	entries, err := r.entries(mapping)
	for i := 0; err == nil && i < len(entries); i++ {
		err = read(entries[i])
	}
	return err
}

// scalar returns the text of an entry that must have one value.
func (r *reader) scalar(e entry) (string, error) {
	switch {
	case r.document.Tagged(e.value):
		return "", r.errorf(e.value, "%s: YAML gives a leading ! a meaning of its own; write not instead", e.name.Value)
	case e.value.Kind != yaml.ScalarNode:
		return "", r.errorf(e.value,
			"%s: expected one value, not a list or section; join conditions with and, "+
				"and quote text that starts with [ or {", e.name.Value)
	case textfile.IsEmptyNode(e.value):
		return "", r.errorf(e.name, "%s has no value; give it one, or remove the line", e.name.Value)
	}
	return e.value.Value, nil
}

func (r *reader) expression(e entry) (*formula.Expression, error) {
	text, err := r.scalar(e)
	if err != nil {
		return nil, err
	}
	if e.value.ShortTag() == "!!bool" {
		text = strings.ToLower(text) // YAML also spells it True and TRUE
	}
	return formula.Parse(text, func(index int, message string) error {
		return r.errorAt(r.document.Within(e.value, index), "%s: %s", e.name.Value, message)
	})
}

func (r *reader) readFile() error {
	given := map[string]*yaml.Node{}
	err := r.each(r.document.Root, func(e entry) error {
		given[e.name.Value] = e.name
		return r.readKey(e)
	})
	switch {
	case err != nil:
		return err
	case r.Has("weight") && r.Has("portfolio_weight"):
		return r.errorf(given["weight"], "weight cannot stand beside portfolio_weight; keep one of them")
	case r.Weighted():
		if name, clash := lists.Find(notWithWeight, func(name string) bool { return given[name] != nil }); clash {
			return r.errorf(given[name], "%s cannot stand beside %s, which decides every buy and sale; "+
				"keep one of them", name, keys[r.weightKey()].name)
		}
	case r.Has("add_at") && given["max_buys"] == nil:
		return r.errorf(given["add_at"], "add_at needs max_buys, which counts the first buy too; "+
			`add "max_buys: 3" for two further buys`)
	case given["rebalance_pct"] != nil:
		return r.errorf(given["rebalance_pct"], "rebalance_pct has no meaning without weight; remove it")
	case !r.Has("enter"):
		return r.errorf(r.document.Root, `the strategy has neither enter nor weight; `+
			`add one, or "enter: false" if only a model is to buy`)
	}
	return nil
}

func (r *reader) readKey(e entry) (err error) {
	name := e.name.Value
	switch k := keyNamed(name); {
	case k >= 0:
		r.expressions[k], err = r.expression(e)
	case name == "max_buys" || name == "rebalance_pct":
		r.fixed[name], err = r.expression(e)
	case name == "description":
		if e.value.Kind != yaml.ScalarNode {
			return r.errorf(e.value, "description: expected text; put it in quotes")
		}
		r.Description = plain.Line(e.value.Value, descriptionMax)
	case name == "timeframe":
		return r.readTimeframe(e)
	case name == "params":
		return r.each(e.value, r.readParam)
	case name == "values":
		return r.each(e.value, r.readValue)
	case name == "settings":
		return r.readSettings(e.value, "")
	case foreignKeys[name] != "":
		return r.errorf(e.name, "no such key %s; did you mean %s?", name, foreignKeys[name])
	default:
		return r.errorf(e.name, "no such key %.40s%s", name,
			plain.DidYouMean(name, fileKeys, "put a named series under values, and a setting under settings"))
	}
	return err
}

func (r *reader) readTimeframe(e entry) error {
	text, err := r.scalar(e)
	if err != nil {
		return err
	}
	r.Timeframe, err = market.ParseTimeframe(strings.TrimSpace(text))
	if err != nil {
		return r.errorf(e.value, "timeframe: %.20q %v", text, err)
	}
	r.addSetting(timeframeSetting, market.FormatTimeframe(r.Timeframe), e.value)
	return nil
}

// checkName judges the name of a parameter or a value. It may be a function's, as in "atr: atr(14)".
func (r *reader) checkName(at *yaml.Node) error {
	switch name := at.Value; {
	case !namePattern.MatchString(name):
		return r.errorf(at, "%.40q cannot be a name; use up to 40 letters, digits and underscores, "+
			"and start with a letter", name)
	case slices.Contains(grammar, name) || slices.Contains(formula.Reserved(), name):
		return r.errorf(at, "%s already has a meaning in expressions; choose another name", name)
	case r.values[name] != nil || slices.ContainsFunc(r.Params, func(p Param) bool { return p.Name == name }):
		return r.errorf(at, "%s is both a parameter and a value; rename one", name)
	}
	return nil
}

func (r *reader) readValue(e entry) (err error) {
	if err := r.checkName(e.name); err != nil {
		return err
	}
	r.valueNames = append(r.valueNames, e.name.Value)
	r.values[e.name.Value], err = r.expression(e)
	return err
}

// fixLimits works out max_buys and rebalance_pct.
func (s *Strategy) fixLimits(graph *formula.Graph) error {
	if s.Weighted() {
		pct, err := s.fixedNumber(graph, "rebalance_pct", rebalancePctDefault, "a number from 0 to 100",
			func(x float64) bool { return x >= 0 && x <= 100 })
		s.MaxBuys, s.RebalancePct = math.MaxInt, pct
		return err
	}
	buys, err := s.fixedNumber(graph, "max_buys", 1, fmt.Sprint("a whole number from 1 to ", maxBuysMax),
		func(x float64) bool { return x >= 1 && x <= maxBuysMax && x == math.Trunc(x) })
	s.MaxBuys = int(buys)
	return err
}

func (s *Strategy) fixedNumber(
	graph *formula.Graph, name string, byDefault float64, wanted string, valid func(float64) bool,
) (float64, error) {
	e := s.fixed[name]
	if e == nil {
		return byDefault, nil
	}
	working, err := graph.Compile(e, false)
	if err != nil {
		return 0, err
	}
	x, fixed := working.Node.Constant()
	if !fixed || working.Node.Truth || !valid(x) {
		return 0, e.Errorf("it must be %s, or a parameter that is", wanted)
	}
	return x, nil
}
