package strategy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"zqagent/internal/textfile"
)

// Rewritten returns the file's text with the parameters' values in force. Nothing else in it changes.
func (s *Strategy) Rewritten() (string, error) {
	document, err := textfile.ParseYAML(strings.ReplaceAll(s.Text, "\u00a0", " "))
	if err != nil {
		return "", err
	}
	lines, params := strings.Split(s.Text, "\n"), child(document.Root, "params")
	for _, p := range slices.Backward(s.Params) { // so that a change moves no number that is still to come
		node := child(params, p.Name)
		if node.Kind == yaml.MappingNode {
			node = child(node, "value")
		}
		old, at := strings.TrimSpace(node.Value), document.Within(node, 0)
		if x, _ := strconv.ParseFloat(old, 64); x == p.Value || at.Line > len(lines) {
			continue
		}
		line := []rune(lines[at.Line-1])
		column := min(at.Column-1, len(line))
		lines[at.Line-1] = string(line[:column]) +
			strings.Replace(string(line[column:]), old, strconv.FormatFloat(p.Value, 'f', -1, 64), 1)
	}
	text := strings.Join(lines, "\n")
	if reread, err := Parse(s.Source, text, nil); err != nil || reread.Fingerprint() != s.Fingerprint() {
		return "", fmt.Errorf("%s shares a parameter's value through a YAML anchor, "+
			"so it cannot be changed alone; write each value out", s.Source)
	}
	return text, nil
}

// child returns the value under a key of a mapping, or nil.
func child(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return textfile.ResolveAlias(pair[1])
		}
	}
	return nil
}
