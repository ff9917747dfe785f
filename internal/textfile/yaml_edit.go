package textfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"
)

// SetYAML gives a key, such as "guard.address", a value that is written as YAML. It changes one line
// or adds some, so comments and layout stay. It fails rather than change anything else.
func SetYAML(text, key, value string) (string, error) {
	before, err := ParseYAML(text)
	if err != nil {
		return "", err
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	path := strings.Split(key, ".")
	edited := strings.Join(setIn(strings.Split(text, "\n"), nil, before.Root, path, value), "\n")
	if after, err := ParseYAML(edited); err != nil || !differsOnlyIn(before.Root, after.Root, path, value) {
		return "", fmt.Errorf("%s cannot be set without disturbing the rest", key)
	}
	return edited, nil
}

// setIn edits the lines of a section, which stands under the key parent, or at the top if that is nil.
func setIn(lines []string, parent, section *yaml.Node, path []string, value string) []string {
	if section != nil && section.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(section.Content, 2) {
			switch {
			case !strings.EqualFold(pair[0].Value, path[0]):
			case len(path) > 1:
				return setIn(lines, pair[0], pair[1], path[1:], value)
			default:
				return replaceValue(lines, pair[0], value)
			}
		}
	}
	entry := value
	for i, name := range slices.Backward(path) {
		if entry = name + ": " + entry; i > 0 {
			entry = "{" + entry + "}"
		}
	}
	switch {
	case section != nil && section.Style&yaml.FlowStyle != 0:
		line := []rune(lines[section.Line-1])
		at := min(section.Column, len(line))
		lines[section.Line-1] = string(line[:at]) + entry + ", " + string(line[at:])
		return lines
	case parent == nil:
		// A key that stands ready in a comment takes that line.
		ready := regexp.MustCompile(`^# ` + regexp.QuoteMeta(path[0]) + `: \S+( +#.*)?$`)
		if i := slices.IndexFunc(lines, ready.MatchString); i >= 0 && len(path) == 1 {
			lines[i] = ready.ReplaceAllString(lines[i], strings.ReplaceAll(entry, "$", "$$")+"$1")
			return lines
		}
		return slices.Insert(lines, len(lines)-1, entry)
	}
	indent := indentation.FindString(lines[parent.Line-1]) + "  "
	if len(section.Content) > 0 {
		indent = indentation.FindString(lines[section.Content[0].Line-1])
	}
	return slices.Insert(lines, parent.Line, indent+entry)
}

// scalarEntry matches a key and its value on one line, up to a comment or the next entry.
var scalarEntry = regexp.MustCompile(`^([^:]+:)[ \t]*("[^"]*"|'[^']*'|[^\s,}#]*)`)

func replaceValue(lines []string, key *yaml.Node, value string) []string {
	line := []rune(lines[key.Line-1])
	start := min(key.Column-1, len(line))
	if found := scalarEntry.FindStringSubmatch(string(line[start:])); found != nil {
		rest := string(line[start:])[len(found[0]):]
		if strings.HasPrefix(rest, "#") {
			rest = " " + rest
		}
		lines[key.Line-1] = string(line[:start]) + found[1] + " " + value + rest
	}
	return lines
}

func differsOnlyIn(before, after *yaml.Node, path []string, value string) bool {
	want, got := map[string]any{}, map[string]any{}
	var parsed any
	if before != nil && before.Decode(&want) != nil || after == nil || after.Decode(&got) != nil ||
		yaml.Unmarshal([]byte(value), &parsed) != nil {
		return false
	}
	section := want
	for i, name := range path {
		for written := range section {
			if strings.EqualFold(written, name) {
				name = written
			}
		}
		if i == len(path)-1 {
			section[name] = parsed
			break
		}
		inner, isSection := section[name].(map[string]any)
		if !isSection {
			inner = map[string]any{}
		}
		section[name], section = inner, inner
	}
	return reflect.DeepEqual(want, got)
}

// Edit replaces the text of a user's file, and keeps its permissions, its line endings and any link
// to it. A crash leaves the old content or the new.
func Edit(path string, edit func(text string) (string, error)) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := Ordinary(path)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, err := Decode(content)
	if err != nil {
		return err
	}
	if strings.ContainsRune(text, '\ufffd') {
		return errors.New("it has bytes that are not UTF-8, which would be lost")
	}
	if text, err = edit(text); err != nil {
		return err
	}
	if strings.Contains(string(content), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return renameio.WriteFile(path, []byte(text), info.Mode().Perm(),
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithExistingPermissions())
}
