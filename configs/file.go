package configs

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"zqagent/internal/lists"
	"zqagent/internal/textfile"

	"go.yaml.in/yaml/v3"
)

// fileBytesMax bounds a settings file, and a file that holds a secret.
const fileBytesMax = 1 << 20

// readFile returns the file's values as *given, by their dotted keys.
func readFile(path string) (map[string]any, error) {
	text, err := textfile.Read(path, fileBytesMax)
	if err != nil {
		return nil, invalid(path, "", "cannot read the file: %v; give --config a YAML file of settings", err)
	}
	root, err := parseYAML(cleanPasted(text))
	if err != nil {
		return nil, invalid(path, "", "%v", err)
	}
	values := map[string]any{}
	if root == nil {
		return values, nil
	}
	whole := &rawValue{file: path}
	err = whole.walk(root, "", settings, map[string]int{}, func(s setting, n *yaml.Node, indirect bool) error {
		values[s.key] = &rawValue{node: n, file: path, indirect: indirect}
		return nil
	})
	return values, err
}

var (
	codeFence = regexp.MustCompile("(?m)^```[a-zA-Z]* *$")
	// A no-break space is mended only where YAML needs a plain one: after a
	// list's dash or a key's colon, and before a comment.
	noBreakGap = regexp.MustCompile(`(?m)^[ \t\x{a0}]*(-[ \x{a0}]+)?([\w.]+:[ \x{a0}]+)?|\x{a0}+#[ \x{a0}]`)
)

// cleanPasted undoes what copying from a page or a chat adds, and moves no line.
func cleanPasted(text string) string {
	return noBreakGap.ReplaceAllStringFunc(codeFence.ReplaceAllString(text, ""), func(gap string) string {
		return strings.ReplaceAll(gap, "\u00a0", " ")
	})
}

// parseYAML returns the text's one document, or nil when it is empty.
func parseYAML(text string) (*yaml.Node, error) {
	text, err := indentWithSpaces(text)
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && strings.Contains(err.Error(), "anchor"):
			// The library would quote the name, which may be a password.
			return nil, errors.New("a value starts with * or &; put it in quotes")
		case err != nil:
			return nil, fmt.Errorf("%s; check the indentation and quotes there", strings.TrimPrefix(err.Error(), "yaml: "))
		case len(document.Content) == 0 || isEmpty(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d starts a second document; remove the ---", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

var indentation = regexp.MustCompile(`^[ \t\x{a0}]+`)

// indentWithSpaces mends indentation by tabs, or by the no-break spaces of text
// copied from a page. Where some lines use tabs and others spaces, the nesting
// depends on the editor, so it refuses.
func indentWithSpaces(text string) (string, error) {
	lines := strings.Split(text, "\n")
	tabbed, spaced := 0, 0
	for i, line := range lines {
		indent := indentation.FindString(line)
		rest := line[len(indent):]
		if indent != "" && rest != "" && rest[0] != '#' {
			if strings.Contains(indent, "\t") {
				tabbed = i + 1
			}
			if indent[0] != '\t' {
				spaced = i + 1
			}
		}
		if tabbed > 0 && spaced > 0 {
			return "", fmt.Errorf("line %d is indented with a tab and line %d with spaces; use spaces throughout", tabbed, spaced)
		}
		lines[i] = strings.ReplaceAll(strings.ReplaceAll(indent, "\t", "  "), "\u00a0", " ") + rest
	}
	return strings.Join(lines, "\n"), nil
}

func resolveAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// isEmpty reports whether a key was given nothing, which leaves its default.
func isEmpty(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Anchor == "" && (n.Tag == "!!null" || n.Tag == "!!str" && n.Value == "")
}

// walk visits each setting in a mapping and its sections. seen holds the line
// of each key so far. It descends only into known sections, so aliases cannot
// make it loop or blow up.
func (g *rawValue) walk(mapping *yaml.Node, prefix string, among []setting, seen map[string]int, visit func(s setting, n *yaml.Node, indirect bool) error) error {
	if mapping.Kind != yaml.MappingNode {
		name := strings.TrimSuffix(prefix, ".")
		if name == "" {
			name = "settings"
		}
		return invalid(name, g.origin(mapping), `expected lines of "key: value", with a space after each colon`)
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		name, value := pair[0], resolveAlias(pair[1])
		key := prefix + strings.ToLower(name.Value)
		s, known := findSetting(among, key)
		indirect := false
		if !known {
			s, known = findSetting(among, strings.TrimSuffix(key, fileSuffix))
			known, indirect = known && s.secret, true
		}
		section := slices.ContainsFunc(among, func(s setting) bool { return strings.HasPrefix(s.key, key+".") })
		switch {
		case known:
			key = s.key
		case !section && !safeToQuote(name.Value):
			return invalid("a key", g.origin(name), "no such setting; put a space after the key's colon")
		case !section:
			return invalid(key, g.origin(name), "no such setting%s", suggest(key, withSections(among), "remove it, or see docs/configuration.md"))
		}
		if line, twice := seen[key]; twice {
			return invalid(key, g.origin(name), "already set on line %d; keep one", line)
		}
		seen[key] = name.Line
		var err error
		switch {
		case isEmpty(value):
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
