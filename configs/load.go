package configs

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"zqagent/internal/plain"
	"zqagent/internal/textfile"
)

// Source says where settings come from. The environment overrides the file,
// which overrides the strategy's settings, which override the defaults.
type Source struct {
	// File is a YAML file, or empty for none.
	File string
	// Environ holds "NAME=value" entries. Nil means the process's own; an empty
	// list means none.
	Environ []string
	// Strategies reads the strategy that the settings name. Without it they may name none.
	Strategies Strategies
	// CheckPath, if set, judges each token's path when the network is resolved.
	CheckPath PathCheck
}

// rawValue is a value as its user wrote it. Viper layers these and never converts
// them: its conversions turn 0x…dEaD into 57005 and a bare 30 into 30 ns.
type rawValue struct {
	node     *yaml.Node
	file     string // the file that it stands in, or else
	variable string // the variable; a default has neither
	implied  string // what says where a default came from, if a strategy changed it
	indirect bool   // it names a file that holds the value
}

// origin says where a part of the value stands.
func (g *rawValue) origin(n *yaml.Node) string {
	if g.file != "" {
		return fmt.Sprintf("%s line %d", g.file, n.Line)
	}
	return cmp.Or(g.variable, g.implied)
}

// path resolves a file name that the value gives.
func (g *rawValue) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if g.file == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(g.file), name)
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// Load reads and checks the settings. Its errors match ErrInvalid, name the
// setting, its origin and the remedy, and quote no secret.
func Load(source Source) (*Config, error) {
	layers := viper.New()
	for _, s := range settings {
		if text, ok := s.tag.Lookup("default"); ok {
			layers.SetDefault(s.key, &rawValue{node: scalar(text)})
		}
	}
	var file map[string]any
	if source.File != "" {
		var err error
		if file, err = readFile(source.File); err != nil {
			return nil, err
		}
		if err := layers.MergeConfigMap(file); err != nil {
			return nil, invalid(source.File, "", "%v", err)
		}
	}
	if source.Environ == nil {
		source.Environ = os.Environ()
	}
	variables := readVariables(source.Environ)
	if err := setVariables(layers, variables); err != nil {
		return nil, err
	}
	c := newConfig(source)
	if err := c.loadStrategy(layers, file, variables); err != nil {
		return nil, err
	}
	for _, s := range settings {
		if g, ok := layers.Get(s.key).(*rawValue); ok && s.key != paramsKey {
			if err := c.set(s, g); err != nil {
				return nil, err
			}
		}
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	for _, fallback := range c.LLM.Fallbacks {
		// A file that cannot be read is an error only for a command that calls the model.
		if key, err := textfile.Read(string(fallback.APIKeyFile), fileBytesMax); err == nil {
			c.fileKeys = append(c.fileKeys, Secret(strings.TrimSpace(key)))
		}
	}
	return c, nil
}

func newConfig(source Source) *Config {
	return &Config{
		origins: map[string]string{}, explicit: map[string]bool{},
		strategies: source.Strategies, checkPath: source.CheckPath,
	}
}

// Default returns the settings that hold when nothing is set.
func Default() *Config {
	c, err := Load(Source{Environ: []string{}})
	if err != nil {
		panic(err) // a default in the tags is wrong
	}
	return c
}

func (c *Config) set(s setting, g *rawValue) error {
	node := g.node
	c.origins[s.key], c.explicit[s.key] = g.origin(node), g.file != "" || g.variable != ""
	if g.indirect {
		var err error
		if node, err = g.readNamed(s, node); err != nil {
			return err
		}
	}
	err := g.decode(s, node, c.field(s))
	if err == nil && s.key == strategyKey {
		c.Strategy = c.strategyPath(g)
	}
	return err
}

// readNamed returns the secret in the file that a node names.
func (g *rawValue) readNamed(s setting, name *yaml.Node) (*yaml.Node, error) {
	text, err := textfile.Read(g.path(name.Value), fileBytesMax)
	if err != nil {
		// The name is left out: a common slip is to put the secret itself there.
		return nil, invalid(s.key+fileSuffix, g.origin(name),
			"cannot read the file: %v; it must name a file that holds %s", err, s.key)
	}
	if strings.TrimSpace(text) == "" && s.tag.Get("is") != "password" {
		return nil, invalid(s.key+fileSuffix, g.origin(name), "the file is empty; put %s in it", s.key)
	}
	node := scalar(strings.TrimRight(text, "\n"))
	node.Line = name.Line
	return node, nil
}

// readVariables leaves out an empty variable, since compose files pass on absent
// ones that way. Of two with one name, the later counts.
func readVariables(environ []string) map[string]string {
	values := map[string]string{}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); strings.TrimSpace(value) != "" {
			values[name] = value
		}
	}
	return values
}

// setVariables lays the environment over the other layers.
func setVariables(layers *viper.Viper, values map[string]string) error {
	var known []string
	for _, s := range settings {
		for _, name := range slices.Backward(s.variables()) {
			forms := []string{name}
			if s.secret {
				forms = append(forms, name+strings.ToUpper(fileSuffix))
			}
			known = append(known, forms...)
			if s.secret && values[forms[0]] != "" && values[forms[1]] != "" {
				return invalid(s.key, "", "both %s and %s are set; unset one", forms[0], forms[1])
			}
			for i, form := range forms {
				if value := fromVariable(s, values[form]); value != "" {
					layers.Set(s.key, &rawValue{node: scalar(value), variable: form, indirect: i == 1})
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		ours := strings.HasPrefix(name, variablePrefix) && !strings.HasPrefix(name, paramVariablePrefix)
		if ours && !slices.Contains(known, name) {
			return invalid(name, "", "no such variable%s",
				cmp.Or(foreignHint(name), plain.DidYouMean(name, known, "unset it, or see docs/configuration.md")))
		}
	}
	return nil
}

// fromVariable drops the carriage return and the quotes that an env file
// leaves behind when no shell reads it. A password keeps its quotes and spaces.
func fromVariable(s setting, value string) string {
	if s.tag.Get("is") == "password" {
		return strings.TrimRight(value, "\r\n")
	}
	value = strings.TrimSpace(value)
	n := len(value)
	if n >= 2 && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == n-2 {
		return value[1 : n-1]
	}
	return value
}
