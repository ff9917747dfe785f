package candlefile

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

const (
	// nodesMax bounds a document's parts: each takes far more memory than text.
	nodesMax = 1_000_000
	// nodeDepthMax is how deep a document is looked into.
	nodeDepthMax = 12
)

// node is a JSON value that keeps its keys in order and its numbers as written,
// neither of which encoding/json's own types do. Empty lists and objects are
// plain values without text.
type node struct {
	text  string
	keys  []string // of an object
	items []node   // of a list or an object
}

// parseNode reads the first value of valid JSON, and returns the rest.
func parseNode(text string) (node, string) { return parseNested(text, 0) }

func parseNested(text string, depth int) (n node, rest string) {
	const between = " \t\r\n,:"
	switch text = strings.TrimLeft(text, between); text[0] {
	case '"':
		end := 1
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if n.text = text[1:end]; strings.Contains(n.text, `\`) {
			var unescaped string
			_ = json.Unmarshal([]byte(text[:end+1]), &unescaped) // it is valid
			n.text = unescaped
		}
		return node{text: trim(n.text)}, text[end+1:]
	case '[', '{':
		for rest = strings.TrimLeft(text[1:], between); rest[0] != ']' && rest[0] != '}'; rest = strings.TrimLeft(rest, between) {
			var item node
			if text[0] == '{' {
				item, rest = parseNested(rest, depth)
				n.keys = append(n.keys, item.text)
			}
			item, rest = parseNested(rest, depth+1)
			n.items = append(n.items, item)
		}
		if depth > nodeDepthMax {
			n = node{}
		}
		return n, rest[1:]
	}
	end := strings.IndexAny(text, between+"]}")
	if end < 0 {
		end = len(text)
	}
	return node{text: text[:end]}, text[end:]
}

func (n node) key(i int) string {
	if n.keys == nil {
		return strconv.Itoa(i)
	}
	return n.keys[i]
}

func (n node) field(key string) node {
	if i := slices.Index(n.keys, key); i >= 0 {
		return n.items[i]
	}
	return node{}
}

// flatten appends a record's plain values, with names such as "mid.open".
func (n node) flatten(name string, names, cells []string) ([]string, []string) {
	if n.items == nil {
		return append(names, name), append(cells, n.text)
	}
	if name != "" {
		name += "."
	}
	for i, item := range n.items {
		names, cells = item.flatten(name+n.key(i), names, cells)
	}
	return names, cells
}
