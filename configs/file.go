package configs

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/internal/textfile"
)

// fileBytesMax bounds a settings file, and a file that holds a secret.
const fileBytesMax = 1 << 20

// readFile returns the file's values as *rawValue, by their dotted keys.
func readFile(path string) (map[string]any, error) {
	text, err := textfile.Read(path, fileBytesMax)
	if err != nil {
		return nil, invalid(path, "", "cannot read the file: %v; give --config a YAML file of settings", err)
	}
	document, err := textfile.ParseYAML(text)
	if err != nil {
		return nil, invalid(path, "", "%v", err)
	}
	values := map[string]any{}
	if document.Root == nil {
		return values, nil
	}
	whole := &rawValue{file: path}
	err = whole.walk(document.Root, "", settings, map[string]int{}, func(s setting, n *yaml.Node, indirect bool) error {
		values[s.key] = &rawValue{node: n, file: path, indirect: indirect}
		return nil
	})
	return values, err
}

// walk visits each setting in a mapping and its sections. seen holds the line
// of each key so far. It descends only into known sections, so aliases cannot
// make it loop or blow up.
func (g *rawValue) walk(
	mapping *yaml.Node, prefix string, among []setting, seen map[string]int,
	visit func(s setting, n *yaml.Node, indirect bool) error,
) error {
	if mapping.Kind != yaml.MappingNode {
		name := cmp.Or(strings.TrimSuffix(prefix, "."), "settings")
		return invalid(name, g.origin(mapping), `expected lines of "key: value", with a space after each colon`)
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		name, value := pair[0], textfile.ResolveAlias(pair[1])
		key := prefix + strings.ToLower(name.Value)
		s, known := findSetting(among, key)
		indirect := false
		if !known {
			s, known = findSetting(among, strings.TrimSuffix(key, fileSuffix))
			known, indirect = known && s.secret, true
		}
		section := isSection(among, key)
		switch {
		case known:
			key = s.key
		case !section && !safeToQuote(name.Value):
			return invalid("a key", g.origin(name), "no such setting; put a space after the key's colon")
		case !section && foreignHint(key) != "":
			return invalid(key, g.origin(name), "no such setting%s", foreignHint(key))
		case !section:
			return invalid(key, g.origin(name), "no such setting%s",
				plain.DidYouMean(key, withSections(among), "remove it, or see docs/configuration.md"))
		}
		if line, twice := seen[key]; twice {
			return invalid(key, g.origin(name), "already set on line %d; keep one", line)
		}
		seen[key] = name.Line
		var err error
		switch {
		case textfile.IsEmptyNode(value):
		case known:
			err = visit(s, value, indirect)
		default:
			err = g.walk(value, key+".", among, seen, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func withSections(among []setting) []string {
	names := lists.Map(among, func(s setting) string { return s.key })
	for _, s := range among {
		if section, _, nested := strings.Cut(s.key, "."); nested {
			names = append(names, section)
		}
	}
	return names
}
