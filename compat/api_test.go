package compat

import (
	"fmt"
	"go/types"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const module = "zqagent/"

// api describes what importers can use. It calls each type by its public name,
// wherever it is declared, so a type that moves behind an alias reads the same.
type api struct {
	facts, released facts
	names           map[*types.TypeName]string
	// subject is the fact that is being spelt.
	subject string
	// pending holds the named types whose members are not yet described.
	pending []*types.Named
}

// describeAPI lists the exported names of the packages. Where a type has several
// public names, it goes by the one that declared it in the release.
func describeAPI(packages []*types.Package, released facts) facts {
	a := &api{facts: facts{}, released: released, names: map[*types.TypeName]string{}}
	exported := map[string]types.Object{}
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				exported[strings.TrimPrefix(p.Path(), module)+"."+name] = object
			}
		}
	}
	names := slices.Sorted(maps.Keys(exported))
	for _, name := range names {
		if strings.HasPrefix(released[name], "type") {
			a.nameType(name, exported[name])
		}
	}
	for _, name := range names {
		if declared, isType := exported[name].(*types.TypeName); isType && !declared.IsAlias() {
			a.nameType(name, declared)
		}
	}
	for _, name := range names {
		a.nameType(name, exported[name])
	}

	for _, name := range names {
		a.describeObject(name, exported[name])
	}
	var described []*types.Named
	for len(a.pending) > 0 {
		named := a.pending[0]
		a.pending, described = a.pending[1:], append(described, named)
		a.describeType(a.names[named.Obj()], named)
	}
	a.describeSealed(described)
	return a.facts
}

func inModule(object types.Object) bool {
	return object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), module)
}

// nameType gives one of the module's types its name, unless it has one.
func (a *api) nameType(name string, object types.Object) {
	if _, isType := object.(*types.TypeName); !isType {
		return
	}
	named, isNamed := types.Unalias(object.Type()).(*types.Named)
	if isNamed && inModule(named.Obj()) && a.names[named.Obj()] == "" {
		a.names[named.Obj()] = name
		a.pending = append(a.pending, named.Origin())
	}
}

var privateName = regexp.MustCompile(`\(private\)\.\w+`)

// namePrivate names a type that importers can hold and use but cannot spell. It
// may be renamed, so it takes the name of the one that stood here in the release.
func (a *api) namePrivate(object *types.TypeName) {
	if a.released == nil {
		a.nameType("(private)."+object.Name(), object)
	}
	for _, name := range privateName.FindAllString(a.released[a.subject], -1) {
		if !slices.Contains(slices.Collect(maps.Values(a.names)), name) {
			a.nameType(name, object)
		}
	}
}

func (a *api) describeObject(name string, object types.Object) {
	a.subject = name
	switch object := object.(type) {
	case *types.Const:
		a.facts[name] = "const " + a.spell(object.Type())
		a.facts[name+" value"] = object.Val().ExactString()
	case *types.Var:
		a.facts[name] = "var " + a.spell(object.Type())
	case *types.Func:
		a.facts[name] = a.spell(object.Type())
	case *types.TypeName:
		// describeType replaces this if the type goes by this name.
		a.facts[name] = "alias of " + a.spell(object.Type())
	}
}

func (a *api) describeType(name string, named *types.Named) {
	a.subject = name
	kind := "type" + a.spellTypeParams(named.TypeParams()) + " "
	switch underlying := named.Underlying().(type) {
	case *types.Interface:
		// The methods are one fact, so that an added one is a change.
		a.facts[name] = kind + a.spell(underlying)
		return
	case *types.Struct:
		a.facts[name] = kind + "struct"
		a.describeFields(name, named, underlying, map[*types.Struct]bool{})
	default:
		a.facts[name] = kind + a.spell(underlying)
	}
	if types.Comparable(named) {
		a.facts[name+" comparable"] = "with =="
	}
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if method := selection.Obj(); method.Exported() {
			a.subject = name + "." + method.Name()
			a.facts[a.subject] = "method " + a.spell(method.Type())
		}
	}
	for selection := range types.NewMethodSet(named).Methods() {
		if method := selection.Obj(); method.Exported() {
			a.facts[name+"."+method.Name()+" receiver"] = "a value"
		}
	}
}

// describeFields lists the fields of a struct and of those that it embeds. A
// promoted field is a fact of its own kind, since a literal cannot set it.
func (a *api) describeFields(name string, outer *types.Named, fields *types.Struct, seen map[*types.Struct]bool) {
	seen[fields] = true
	for i := range fields.NumFields() {
		field := fields.Field(i)
		found, path, _ := types.LookupFieldOrMethod(outer, true, field.Pkg(), field.Name())
		if field.Exported() && found == field {
			fact := name + "." + field.Name()
			a.subject = fact
			a.facts[fact] = "field " + a.spell(field.Type())
			if len(path) > 1 {
				a.facts[fact] = "promoted " + a.facts[fact]
			}
			// A tag added to an untagged field would rename its key, so no tag is a fact too.
			a.facts[fact] += fmt.Sprintf(" json:%q", reflect.StructTag(fields.Tag(i)).Get("json"))
		}
		embedded := field.Type()
		if pointer, isPointer := types.Unalias(embedded).(*types.Pointer); isPointer {
			embedded = pointer.Elem()
		}
		if inner, isStruct := embedded.Underlying().(*types.Struct); isStruct && field.Embedded() && !seen[inner] {
			a.describeFields(name, outer, inner, seen)
		}
	}
}

// describeSealed says which types satisfy the interfaces that have private
// methods. For other interfaces that follows from the exported methods.
func (a *api) describeSealed(described []*types.Named) {
	for _, candidate := range described {
		sealed, isInterface := candidate.Underlying().(*types.Interface)
		if !isInterface || !slices.ContainsFunc(slices.Collect(sealed.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			continue
		}
		for _, named := range described {
			for _, t := range []types.Type{named, types.NewPointer(named)} {
				if named != candidate && named.TypeParams() == nil && types.Implements(t, sealed) {
					a.facts[a.spell(t)+" as "+a.spell(candidate)] = "assignable"
				}
			}
		}
	}
}

// spell writes a type without what importers cannot see: aliases and the names
// of parameters.
func (a *api) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	case *types.Named:
		return a.spellNamed(t)
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index())
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), a.spell(t.Elem()))
	case *types.Map:
		return "map[" + a.spell(t.Key()) + "]" + a.spell(t.Elem())
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + a.spell(t.Elem())
	case *types.Signature:
		return "func" + a.spellSignature(t)
	case *types.Interface:
		return a.spellInterface(t)
	case *types.Struct:
		var fields []string
		for i := range t.NumFields() {
			fields = append(fields, strings.TrimSpace(t.Field(i).Name()+" "+a.spell(t.Field(i).Type())+" "+t.Tag(i)))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	default:
		return t.String()
	}
}

func (a *api) spellNamed(t *types.Named) string {
	object := t.Obj()
	a.namePrivate(object)
	name := a.names[object]
	if name == "" {
		name = object.Name()
		if object.Pkg() != nil {
			name = object.Pkg().Path() + "." + object.Name()
		}
	}
	var arguments []string
	for argument := range t.TypeArgs().Types() {
		arguments = append(arguments, a.spell(argument))
	}
	if arguments != nil {
		name += "[" + strings.Join(arguments, ", ") + "]"
	}
	return name
}

func (a *api) spellSignature(s *types.Signature) string {
	list := func(tuple *types.Tuple) (spelt []string) {
		for variable := range tuple.Variables() {
			spelt = append(spelt, a.spell(variable.Type()))
		}
		return spelt
	}
	parameters, results := list(s.Params()), list(s.Results())
	if last := len(parameters) - 1; s.Variadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	text := a.spellTypeParams(s.TypeParams()) + "(" + strings.Join(parameters, ", ") + ")"
	if results != nil {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}

func (a *api) spellTypeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var constraints []string
	for parameter := range list.TypeParams() {
		constraints = append(constraints, a.spell(parameter.Constraint()))
	}
	return "[" + strings.Join(constraints, ", ") + "]"
}

func (a *api) spellInterface(t *types.Interface) string {
	if !t.IsMethodSet() {
		return t.String()
	}
	var methods []string
	for method := range t.Methods() {
		if method.Exported() {
			methods = append(methods, method.Name()+a.spellSignature(method.Signature()))
		} else {
			methods = append(methods, "private methods")
		}
	}
	slices.Sort(methods)
	return "interface{" + strings.Join(slices.Compact(methods), "; ") + "}"
}
