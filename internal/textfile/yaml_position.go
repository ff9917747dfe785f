package textfile

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Position is a place in a file. Both count from 1, and a column is a character.
type Position struct{ Line, Column int }

var (
	// scalarOpening is what stands before a scalar's first character.
	scalarOpening = regexp.MustCompile(`^(&\S+\s+)?([|>].*|['"])?`)
	// A character of a scalar that is not blank, with the blanks before it, in each style.
	plainCharacter        = regexp.MustCompile(`^[\s\pZ]*(.)`)
	singleQuotedCharacter = regexp.MustCompile(`^[\s\pZ]*(''|.)`)
	doubleQuotedCharacter = regexp.MustCompile(`^(?:[\s\pZ]|\\[\sntr_])*(\\x..|\\u....|\\U........|\\.|.)`)
)

// Start returns where a node starts.
func (d *YAML) Start(n *yaml.Node) Position { return d.positionAfter(d.text[:d.offset(n)]) }

// Tagged reports whether a node starts with !, which YAML takes for a tag and
// leaves out of the value.
func (d *YAML) Tagged(n *yaml.Node) bool {
	return n.Style&yaml.TaggedStyle != 0 || strings.HasPrefix(d.text[d.offset(n):], "!")
}

// Within returns where the character with that index in a scalar's value stands.
// Quoting and folding change only blanks and escapes, so it counts the rest.
func (d *YAML) Within(n *yaml.Node, index int) Position {
	character := plainCharacter
	switch n.Style {
	case yaml.SingleQuotedStyle:
		character = singleQuotedCharacter
	case yaml.DoubleQuotedStyle:
		character = doubleQuotedCharacter
	}
	at := d.offset(n)
	next := at + len(scalarOpening.FindString(d.text[at:]))
	for i, r := range []rune(n.Value) {
		if unicode.IsSpace(r) {
			continue
		}
		found := character.FindStringSubmatchIndex(d.text[next:])
		if found == nil {
			break
		}
		at, next = next+found[2], next+found[3]
		if i >= index {
			break
		}
	}
	return d.positionAfter(d.text[:at])
}

// offset returns the index of a node's first byte.
func (d *YAML) offset(n *yaml.Node) int {
	at := Position{1, 1}
	for i, r := range d.text {
		if at.Line > n.Line || at.Line == n.Line && at.Column >= n.Column {
			return i
		}
		at.Column++
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' { // YAML ends a line at each
			at = Position{at.Line + 1, 1}
		}
	}
	return len(d.text)
}

// positionAfter returns the place that follows a start of the parsed text.
func (d *YAML) positionAfter(before string) Position {
	line := strings.Count(before, "\n")
	tabs := strings.Count(indentation.FindString(strings.Split(d.written, "\n")[line]), "\t") // each became two spaces
	return Position{line + 1, max(1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1-tabs)}
}
