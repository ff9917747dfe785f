package configs

import (
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"zqagent/internal/plain"
	"zqagent/internal/textfile"
)

// Needs lists the settings without which an emergency command could not reach its
// target, or might reach the wrong one.
type Needs []string

// What each kind of emergency command needs.
var (
	WayToAgent = Needs{"redis_url", "vault_address", "dry_run", "name", "state_dir"}
	WayToAPI   = Needs{"api.listen"}
	WayToVault = Needs{
		"rpc_url", "network", "chain.id", "chain.tokens", "trading.base",
		"vault_address", "permission_manager_address", "swap_intent_address",
	}
)

// LoadNeeded is Load for a command that must work while other settings are broken.
// Only a fault in a needed setting is an error. Every other setting that cannot be
// read keeps its default, and the strategy is not read at all, so the result must
// never be traded on.
func LoadNeeded(source Source, needs Needs) (*Config, error) {
	s := salvage{needs: needs, layers: viper.New(), misspelt: map[string]error{}}
	if source.Environ == nil {
		source.Environ = os.Environ()
	}
	if err := errors.Join(s.readFile(source.File), s.readVariables(readVariables(source.Environ))); err != nil {
		return nil, err
	}
	c := newConfig(source)
	for _, setting := range settings {
		given, found := s.layers.Get(setting.key).(*rawValue)
		if err := s.misspelt[setting.key]; err != nil && !found {
			return nil, err
		}
		if found && setting.key != paramsKey {
			err := c.set(setting, given)
			if err == nil {
				continue
			}
			if slices.Contains(needs, setting.key) {
				return nil, err
			}
			c.field(setting).SetZero()
		}
		if text, found := setting.tag.Lookup("default"); found {
			_ = c.set(setting, &rawValue{node: scalar(text)}) // a test holds that every default can be set
		}
	}
	return c, nil
}

// salvage collects the values that can be read from settings that are partly broken.
type salvage struct {
	needs  Needs
	layers *viper.Viper
	// misspelt has the fault of each unknown key that looks like a needed one, by the needed one.
	misspelt map[string]error
}

// topLevelKey starts a part of a YAML file that can be parsed without the rest.
var topLevelKey = regexp.MustCompile(`(?m)^[\w"']`)

func (s *salvage) readFile(path string) error {
	if path == "" {
		return nil
	}
	_, fault := readFile(path)
	text, err := textfile.Read(path, fileBytesMax)
	if err != nil {
		return fault
	}
	file, seen := &rawValue{file: path}, map[string]int{}
	if document, err := textfile.ParseYAML(text); err == nil {
		return s.readMapping(file, document.Root, "", seen)
	}
	// A syntax error spoils only the top-level key that it stands under.
	start := 0
	for _, next := range append(topLevelKey.FindAllStringIndex(text, -1), []int{len(text)}) {
		part, linesBefore := text[start:next[0]], strings.Count(text[:start], "\n")
		start = next[0]
		document, err := textfile.ParseYAML(strings.Repeat("\n", linesBefore) + part)
		if err == nil && (document.Root == nil || document.Root.Kind == yaml.MappingNode) {
			if err := s.readMapping(file, document.Root, "", seen); err != nil {
				return err
			}
		} else if s.mentionsNeeded(part) {
			return fault
		}
	}
	return nil
}

// mentionsNeeded reports whether text that cannot be parsed may set a needed key.
func (s *salvage) mentionsNeeded(text string) bool {
	return slices.ContainsFunc(s.needs, func(key string) bool {
		last := key[strings.LastIndexByte(key, '.')+1:]
		return regexp.MustCompile(`(?im)^[^#\n]*\b` + last + `(_file)?\b["']?\s*[:=]`).MatchString(text)
	})
}

// readMapping reads each key by itself, so that one fault spares the others.
func (s *salvage) readMapping(file *rawValue, mapping *yaml.Node, prefix string, seen map[string]int) error {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := prefix+strings.ToLower(pair[0].Value), textfile.ResolveAlias(pair[1])
		if value.Kind == yaml.MappingNode && isSection(settings, key) {
			if err := s.readMapping(file, value, key+".", seen); err != nil {
				return err
			}
			continue
		}
		alone := &yaml.Node{Kind: yaml.MappingNode, Content: pair}
		err := file.walk(alone, prefix, settings, seen, func(found setting, n *yaml.Node, indirect bool) error {
			s.layers.Set(found.key, &rawValue{node: n, file: file.file, indirect: indirect})
			return nil
		})
		if err != nil && slices.Contains(s.needs, strings.TrimSuffix(key, fileSuffix)) {
			return err
		}
		if meant := plain.Nearest(key, withSections(settings)); err != nil && slices.Contains(s.needs, meant) {
			s.misspelt[meant] = err
		}
	}
	return nil
}

// readVariables lays each setting's variables over the file, again by themselves.
func (s *salvage) readVariables(variables map[string]string) error {
	unknown, keyOf := maps.Clone(variables), map[string]string{}
	for _, setting := range settings {
		own := map[string]string{}
		for _, name := range setting.variables() {
			keyOf[name] = setting.key
			for _, form := range []string{name, name + strings.ToUpper(fileSuffix)} {
				if value, given := variables[form]; given && (form == name || setting.secret) {
					own[form] = value
					delete(unknown, form)
				}
			}
		}
		if err := setVariables(s.layers, own); err != nil && slices.Contains(s.needs, setting.key) {
			return err
		}
	}
	names := slices.Sorted(maps.Keys(keyOf))
	for name, value := range unknown {
		if err := setVariables(s.layers, map[string]string{name: value}); err != nil {
			if meant := keyOf[plain.Nearest(name, names)]; slices.Contains(s.needs, meant) {
				s.misspelt[meant] = err
			}
		}
	}
	return nil
}

// DropUnknownTokens takes out of trading.tokens those that the chain's network cannot
// trade. The owner's way out of a vault does not depend on them.
func (c *Config) DropUnknownTokens(chainID uint64) {
	listed := c.Trading.Tokens
	c.Trading.Tokens = nil
	for _, symbol := range listed {
		kept := c.Trading.Tokens
		c.Trading.Tokens = append(slices.Clip(kept), symbol)
		if _, err := c.Network(chainID); err != nil {
			c.Trading.Tokens = kept
		}
	}
}
