package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReleasedGoNamesRemain(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		var released facts
		if !recording() {
			released = readFacts(t, r.path("names.txt"))
		}
		r.keeps(t, "names.txt", describeAPI(publicPackages(t), released))
	})
}

const sample = `
type State struct {
	Seq   uint64 'json:"seq"'
	Owner string
	totals
}
type totals struct{ Wins int }
func (s State) Copy() *State { return &s }
func (s *State) Cursor() cursor { return cursor{} }
func (s *State) Reset() {}
type cursor struct{ At int }
type Store interface{ Load(key string) (*State, error) }
type Event interface{ apply() }
type Filled struct{}
func (Filled) apply() {}
const Limit = 16
var Empty State
func Open(name string, more ...int) Store { return nil }
`

// forwarders keep the sample's names once it has moved to an internal package.
const forwarders = `
import "zqagent/internal/books"
type (
	State  = books.Books
	Store  = books.Store
	Event  = books.Event
	Filled = books.Filled
)
const Limit = books.Limit
var Empty State
func Open(key string, rest ...int) Store { return books.Open(key, rest...) }
`

type oneImport struct{ *types.Package }

func (i oneImport) Import(string) (*types.Package, error) { return i.Package, nil }

func compile(t *testing.T, path, source string, imported *types.Package) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", "package books\n"+strings.ReplaceAll(source, "'", "`"), 0)
	require.NoError(t, err)
	compiled, err := (&types.Config{Importer: oneImport{imported}}).Check(module+path, files, []*ast.File{file}, nil)
	require.NoError(t, err)
	return compiled
}

// Each edit is made in the internal package, behind the aliases.
func TestNamesCheckSeesThroughAliases(t *testing.T) {
	released := describeAPI([]*types.Package{compile(t, "state", sample, nil)}, nil)
	for _, c := range []struct{ name, old, new, broken string }{
		{"a move and a rename", "", "", ""},
		{"a new field", "Owner string", "Owner string; Name string", ""},
		{"a new method", "const Limit", "func (State) New() {}\nconst Limit", ""},
		{"a renamed private method", "apply", "reduce", ""},
		{"a renamed private result", "cursor", "position", ""},
		{"a lost field", "Owner string", "", "state.State.Owner is gone"},
		{"a field's type", "Seq   uint64", "Seq int64", "state.State.Seq was field uint64"},
		{"a JSON key", `"seq"`, `"sequence"`, "state.State.Seq was"},
		{"a first JSON tag", "Owner string", `Owner string 'json:"owner"'`, "state.State.Owner was"},
		{"a lost promoted field", "Wins int", "", "state.State.Wins is gone"},
		{"a lost method", "Reset()", "Clear()", "state.State.Reset is gone"},
		{"a pointer receiver", "(s State) Copy() *State { return &s }", "(s *State) Copy() *State { return s }", "state.State.Copy receiver is gone"},
		{"a field of a private result", "At int", "", "(private).cursor.At is gone"},
		{"lost comparability", "Owner string", "Owner string; list []int", "state.State comparable is gone"},
		{"a wider interface", "error) }", "error); Close() }", "state.Store was"},
		{"a newly sealed interface", "error) }", "error); close() }", "state.Store was"},
		{"an event that is one no more", "func (Filled) apply", "func (*Filled) apply", "state.Filled as state.Event is gone"},
		{"a constant's value", "16", "17", "state.Limit value was 16, and is now 17"},
		{"a constant's type", "Limit =", "Limit int =", "state.Limit was const untyped int"},
	} {
		t.Run(c.name, func(t *testing.T) {
			moved := strings.ReplaceAll(strings.ReplaceAll(sample, c.old, c.new), "State", "Books")
			public := compile(t, "state", forwarders, compile(t, "internal/books", moved, nil))
			found := breaks(released, describeAPI([]*types.Package{public}, released), nil)
			if c.broken == "" {
				require.Empty(t, found)
				return
			}
			require.Len(t, found, 1)
			require.Contains(t, found[0], c.broken)
		})
	}
}
