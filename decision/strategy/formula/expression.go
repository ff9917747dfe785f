// Package formula compiles the expressions of a strategy, and evaluates them
// candle by candle.
//
// Parse reads an Expression. A Graph compiles expressions to typed nodes, of
// which equal ones are one. A Machine holds one token's values for a graph. Every
// value is a float64: true is 1, false is 0, and a missing value is NaN.
package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"zqagent/internal/plain"
)

// The limits of one expression.
const (
	charactersMax = 4000
	depthMax      = 100
	termsMax      = 2000
)

// Expression is a parsed expression, or a part of one.
type Expression struct {
	// Text is the expression on one line.
	Text  string
	tree  ast.Node
	fault Fault
}

// Fault makes the error for a fault at the character with that index in an
// expression's text. Only the caller knows where the text stands in its file.
type Fault func(index int, message string) error

// refusal is what the compiler panics with, to leave its recursion.
type refusal struct{ error }

// catch turns a refusal into an error. It must be deferred.
func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case refusal:
		*err = caught.error
	default:
		panic(caught)
	}
}

// comment would be dropped without a word: with it the 2 of "days // 2", or
// every later line of an expression that YAML has folded into one.
var comment = regexp.MustCompile(`/[/*]`)

// typeset undoes what a word processor or a web page does to signs. It moves no character.
var typeset = strings.NewReplacer("–", "-", "−", "-", "×", "*", "“", `"`, "”", `"`, "‘", "'", "’", "'")

// Parse reads an expression. It checks the syntax alone.
func Parse(text string, fault Fault) (_ *Expression, err error) {
	text = typeset.Replace(text)
	if utf8.RuneCountInString(text) > charactersMax {
		return nil, fault(0, fmt.Sprintf("the expression is longer than %d characters; "+
			"name parts of it under values", charactersMax))
	}
	if at := comment.FindStringIndex(text); at != nil {
		return nil, fault(utf8.RuneCountInString(text[:at[0]]),
			"unexpected "+text[at[0]:at[1]]+"; divide with one /, and start a comment with # outside the expression")
	}
	tree, err := parser.Parse(text)
	var syntax *file.Error
	if errors.As(err, &syntax) {
		return nil, fault(syntax.From, rewordSyntax(syntax.Message))
	} else if err != nil {
		return nil, fault(0, err.Error())
	}
	defer catch(&err)
	e, terms := &Expression{plain.Line(text, charactersMax), tree.Node, fault}, 0
	e.checkShape(tree.Node, 1, &terms)
	return e, nil
}

var (
	unexpectedToken = regexp.MustCompile(`^unexpected token \w+\((".*")\)$`)
	syntaxRemedies  = map[string]string{
		`"="`: "compare with ==", `"&"`: "write and", `"AND"`: "write and", `"OR"`: "write or",
		`"#"`: "a comment cannot stand inside an expression",
	}
)

func rewordSyntax(message string) string {
	if strings.HasSuffix(message, "token EOF") {
		return "the expression ends too early; look for a missing bracket or operand"
	}
	token := unexpectedToken.FindStringSubmatch(message)
	if token == nil {
		return plain.Line(message, 100)
	}
	remedy, known := syntaxRemedies[token[1]]
	if !known {
		remedy = "look for a missing operator, operand or bracket before it"
	}
	return "unexpected " + plain.Line(token[1], 30) + "; " + remedy
}

// checkShape bounds the tree, and refuses the syntax that strategies lack, so that
// nothing later needs to. In a < b < c the b counts twice, as it is compiled twice.
func (e *Expression) checkShape(tree ast.Node, depth int, terms *int) {
	*terms++
	switch tree.(type) {
	case *ast.IdentifierNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.StringNode,
		*ast.PointerNode, *ast.UnaryNode, *ast.BinaryNode,
		*ast.ConditionalNode, *ast.MemberNode, *ast.CallNode, *ast.BuiltinNode, *ast.ArrayNode, *ast.PredicateNode:
	case *ast.VariableDeclaratorNode:
		e.refuse(tree, "there is no let; name the value under values")
	default:
		e.refuse(tree, "this is not part of the strategy language; see docs/strategies.md")
	}
	if depth > depthMax || *terms > termsMax {
		e.refuse(tree, "the expression is more than %d levels deep or has more than %d terms; "+
			"name parts of it under values", depthMax, termsMax)
	}
	if call, ok := tree.(*ast.CallNode); ok {
		if _, named := call.Callee.(*ast.IdentifierNode); !named {
			e.refuse(tree, "there are no methods; call a function, as in sma(close, 20)")
		}
	}
	for _, child := range children(tree) {
		e.checkShape(child, depth+1, terms)
	}
}

func children(tree ast.Node) []ast.Node {
	switch n := tree.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.CallNode:
		return n.Arguments
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.ArrayNode:
		return n.Nodes
	}
	return nil
}

// start returns the index of a tree's first character, brackets aside.
func start(tree ast.Node) int {
	switch tree.(type) {
	case *ast.BinaryNode, *ast.MemberNode, *ast.ConditionalNode:
		return start(children(tree)[0])
	}
	return tree.Location().From
}

// calledName returns the name of the function that a tree calls, if it is a call.
func calledName(tree ast.Node) string {
	switch n := tree.(type) {
	case *ast.CallNode:
		return n.Callee.String()
	case *ast.BuiltinNode:
		return n.Name
	}
	return ""
}

// brief writes a tree short enough for a message.
func brief(tree ast.Node) string { return plain.Line(tree.String(), 80) }

func (e *Expression) refuse(at ast.Node, format string, args ...any) {
	panic(refusal{e.fault(start(at), fmt.Sprintf(format, args...))})
}

// Errorf returns an error that points at the expression.
func (e *Expression) Errorf(format string, args ...any) error {
	return e.fault(start(e.tree), fmt.Sprintf(format, args...))
}

// Canonical writes the expression without its layout and needless brackets.
func (e *Expression) Canonical() string { return e.tree.String() }

func (e *Expression) part(tree ast.Node) *Expression {
	return &Expression{plain.Line(tree.String(), charactersMax), tree, e.fault}
}

// Parts splits a condition at its outermost "and" or "or", and reports whether it
// was "or". Any other expression is its own only part.
func (e *Expression) Parts() (parts []*Expression, either bool) {
	joint := func(tree ast.Node) *operation {
		if n, ok := tree.(*ast.BinaryNode); ok {
			return connectives[n.Operator]
		}
		return nil
	}
	outermost := joint(e.tree)
	if outermost == nil {
		return []*Expression{e}, false
	}
	var split func(tree ast.Node)
	split = func(tree ast.Node) {
		if joint(tree) != outermost {
			parts = append(parts, e.part(tree))
			return
		}
		for _, child := range children(tree) {
			split(child)
		}
	}
	split(e.tree)
	return parts, outermost == or
}

// Terms returns the names and indicators that the expression's arithmetic combines.
func (e *Expression) Terms() (terms []*Expression) {
	var collect func(tree ast.Node)
	collect = func(tree ast.Node) {
		name := calledName(tree)
		switch tree.(type) {
		case *ast.IdentifierNode, *ast.MemberNode:
		default:
			if name == "map" {
				return // its parts have no value apart from the list
			}
			if name == "" || functions[name].arithmetic {
				for _, child := range children(tree) {
					collect(child)
				}
				return
			}
		}
		if term := e.part(tree); !slices.ContainsFunc(terms, func(t *Expression) bool { return t.Text == term.Text }) {
			terms = append(terms, term)
		}
	}
	collect(e.tree)
	return terms
}

// Branches returns the expressions that a ? b : c chooses among, or else this one.
func (e *Expression) Branches() []*Expression {
	if n, ok := e.tree.(*ast.ConditionalNode); ok {
		return append(e.part(n.Exp1).Branches(), e.part(n.Exp2).Branches()...)
	}
	return []*Expression{e}
}
