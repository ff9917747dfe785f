package textfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML is one YAML document.
type YAML struct {
	// Root is nil when the document is empty.
	Root *yaml.Node
	// text is what was parsed, and written what the user sees. They differ in no line number.
	text, written string
}

// SyntaxError is text that is not one YAML document. It quotes no value.
type SyntaxError struct {
	Position
	// Problem names the fault and its remedy.
	Problem string
	// Before is the text of the fault's line, up to the fault.
	Before string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

var (
	codeFence = regexp.MustCompile("(?m)^```[a-zA-Z]* *$")
	// A no-break space is mended only where YAML needs a plain one: after a
	// list's dash or a key's colon, and before a comment.
	noBreakGap  = regexp.MustCompile(`(?m)^[ \t\x{a0}]*(-[ \x{a0}]+)?([\w.]+:[ \x{a0}]+)?|\x{a0}+#[ \x{a0}]`)
	indentation = regexp.MustCompile(`^[ \t\x{a0}]+`)
	errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// ParseYAML reads text whose lines end in \n. It first undoes what copying from a
// page or a chat adds. Its error is a *SyntaxError.
func ParseYAML(text string) (*YAML, error) {
	cleaned := noBreakGap.ReplaceAllStringFunc(codeFence.ReplaceAllString(text, ""), func(gap string) string {
		return strings.ReplaceAll(gap, "\u00a0", " ")
	})
	cleaned, err := indentWithSpaces(cleaned)
	if err != nil {
		return nil, err
	}
	d := &YAML{text: cleaned, written: text}
	roots, err := decode(cleaned)
	switch {
	case err != nil:
		return nil, d.syntaxError(err)
	case len(roots) > 1:
		return nil, &SyntaxError{Position: Position{roots[1].Line, 1},
			Problem: "a second document starts here; remove the ---"}
	case len(roots) == 1:
		d.Root = roots[0].Content[0]
		left := repeatedBytesMax
		if alias := overrun(d.Root, false, &left, 0); alias != nil {
			return nil, &SyntaxError{Position: Position{alias.Line, 1},
				Problem: "its aliases repeat more than 1 MiB, or refer to themselves; write the values out"}
		}
	}
	return d, nil
}

const (
	// repeatedBytesMax bounds all that aliases stand for. A few lines of them can otherwise
	// stand for billions of values.
	repeatedBytesMax = 1 << 20
	aliasDepthMax    = 100
)

// overrun takes what is repeated beneath a node from left, and returns the alias by
// which that runs out, or nil.
func overrun(n *yaml.Node, repeated bool, left *int, depth int) *yaml.Node {
	if repeated {
		if *left -= 1 + len(n.Value); *left < 0 || depth > aliasDepthMax {
			return n
		}
		depth++
	}
	if n.Kind == yaml.AliasNode && overrun(n.Alias, true, left, depth) != nil {
		return n
	}
	for _, child := range n.Content {
		if alias := overrun(child, repeated, left, depth); alias != nil {
			return alias
		}
	}
	return nil
}

// decode returns the documents that are not empty, but no more than two.
func decode(text string) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for len(documents) < 2 {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		case len(document.Content) > 0 && !IsEmptyNode(document.Content[0]):
			documents = append(documents, &document)
		}
	}
	return documents, nil
}

// syntaxError places a fault. The library gives no column, and often the line on
// which the enclosing section starts, so this looks for the shortest start of the
// text that fails in the same way.
func (d *YAML) syntaxError(fault error) error {
	runes := []rune(d.text)
	at := sort.Search(len(runes)-1, func(i int) bool {
		_, err := decode(string(runes[:i+1]))
		return err != nil && err.Error() == fault.Error()
	})
	before := string(runes[:at])
	problem := errorPrefix.ReplaceAllString(fault.Error(), "") + "; check the indentation and quotes there"
	if strings.Contains(problem, "anchor") {
		// The library would quote the name, which may be a password.
		problem = "a value starts with * or &; put it in quotes"
	}
	return &SyntaxError{d.positionAfter(before), problem, before[strings.LastIndexByte(before, '\n')+1:]}
}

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
			return "", &SyntaxError{Position: Position{i + 1, 1},
				Problem: fmt.Sprintf("line %d is indented with a tab and line %d with spaces; use spaces throughout",
					tabbed, spaced)}
		}
		lines[i] = strings.ReplaceAll(strings.ReplaceAll(indent, "\t", "  "), "\u00a0", " ") + rest
	}
	return strings.Join(lines, "\n"), nil
}

// ResolveAlias returns the node that an alias stands for, and any other as it is.
func ResolveAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsEmptyNode reports whether a key was given nothing.
func IsEmptyNode(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Anchor == "" && (n.Tag == "!!null" || n.Tag == "!!str" && n.Value == "")
}
