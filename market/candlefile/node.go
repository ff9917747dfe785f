package candlefile

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

const (
	// nodesMax bounds a document's parts: each takes far more memory than text.
	nodesMax = 1_000_000
	// nodeDepthMax is how deep a document is looked into.
	nodeDepthMax = 12
	// keyBytesMax is how much of a key is kept. It is repeated in the name of all beneath it.
	keyBytesMax = 80
)

// node is a JSON value that keeps its keys in order and its numbers as written,
// neither of which encoding/json's own types do. Empty lists and objects are
// plain values without text.
type node struct {
	text  string
	keys  []string // of an object
	items []node   // of a list or an object
}

func newNode(value gjson.Result, depth int) (n node) {
	switch {
	case value.Type == gjson.String:
		n.text = trim(value.Str)
	case value.Type != gjson.JSON:
		n.text = value.Raw
	case depth <= nodeDepthMax:
		for key, item := range value.ForEach {
			if value.IsObject() {
				n.keys = append(n.keys, trim(key.Str[:min(len(key.Str), keyBytesMax)]))
			}
			n.items = append(n.items, newNode(item, depth+1))
		}
	}
	return n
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
// It stops once they are more than a row may have.
func (n node) flatten(name string, names, cells []string) ([]string, []string) {
	if n.items == nil {
		return append(names, name), append(cells, n.text)
	}
	if name != "" {
		name += "."
	}
	for i, item := range n.items {
		if len(cells) > columnsMax {
			break
		}
		names, cells = item.flatten(name+n.key(i), names, cells)
	}
	return names, cells
}
