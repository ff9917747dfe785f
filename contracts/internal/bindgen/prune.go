package main

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
)

// mentions are the names that the module's hand-written Go files use. They are read from the
// syntax alone, so code that calls a wrapper which is not generated yet counts too.
type mentions map[string]bool

// readMentions notes each selector as ".Name" and as "x.Name", and each identifier as
// "folder/Name", with its file's folder.
func readMentions(root string) (mentions, error) {
	used := mentions{}
	return used, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name() == "node_modules" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(path) != ".go" || strings.HasSuffix(path, ".gen.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			used.add(file, filepath.Dir(path))
		}
		return err
	})
}

func (m mentions) add(code ast.Node, folder string) {
	for node := range ast.Preorder(code) {
		switch node := node.(type) {
		case *ast.Ident:
			m[filepath.Join(folder, node.Name)] = true
		case *ast.SelectorExpr:
			m["."+node.Sel.Name] = true
			if x, ok := node.X.(*ast.Ident); ok {
				m[x.Name+"."+node.Sel.Name] = true
			}
		}
	}
}

// prune returns the generated code of a folder without the declarations that nothing uses. Of
// the comments it keeps each wrapper's Solidity signature. Every ABI and bytecode stays.
func prune(code, folder string, used mentions) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", code, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	inner := mentions{} // by the declarations that are kept
	named := func(name string) bool {
		local := filepath.Join(folder, name)
		return used[file.Name.Name+"."+name] || used[local] || inner[local]
	}
	kept := map[ast.Decl]bool{}
	for grew := true; grew; {
		grew = false
		for _, decl := range file.Decls {
			if !kept[decl] && needed(decl, named, func(m string) bool { return used["."+m] || inner["."+m] }) {
				kept[decl], grew = true, true
				inner.add(decl, folder)
			}
		}
	}
	out := []byte(code[:file.Name.End()-file.FileStart])
	for _, decl := range file.Decls {
		if !kept[decl] {
			continue
		}
		out = append(out, "\n\n"...)
		if f, ok := decl.(*ast.FuncDecl); ok {
			if _, signature, found := strings.Cut(f.Doc.Text(), "Solidity: "); found {
				out = append(out, "// "+signature...)
			}
		}
		out = append(out, code[decl.Pos()-file.FileStart:decl.End()-file.FileStart]...)
	}
	return format.Source(out)
}

// needed reports whether a declaration is named, or is a called method of a type that is.
func needed(decl ast.Decl, named, called func(string) bool) bool {
	if f, ok := decl.(*ast.FuncDecl); ok {
		if f.Recv == nil {
			return named(f.Name.Name)
		}
		receiver := f.Recv.List[0].Type
		if pointer, ok := receiver.(*ast.StarExpr); ok {
			receiver = pointer.X
		}
		return called(f.Name.Name) && named(receiver.(*ast.Ident).Name)
	}
	switch spec := decl.(*ast.GenDecl); spec.Tok {
	case token.TYPE:
		return named(spec.Specs[0].(*ast.TypeSpec).Name.Name)
	case token.CONST:
		return named(spec.Specs[0].(*ast.ValueSpec).Names[0].Name)
	}
	return true // imports, and the variables that hold ABIs and bytecodes
}
