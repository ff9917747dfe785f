package books

import (
	"reflect"
	"sync"
)

// Clone returns a copy that shares nothing with s that could change.
func (s *State) Clone() *State {
	clone := *s
	unshare(reflect.ValueOf(&clone).Elem())
	return &clone
}

// unshare replaces every pointer, slice and map within v by a copy, so a new
// channel needs no code here. Unexported fields, an amount's among them, never
// change, and stay shared.
func unshare(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case kind == reflect.Struct:
		for _, i := range sharingFields(v.Type()) {
			unshare(v.Field(i))
		}
	case kind == reflect.Array:
		unshareItems(v)
	case kind == reflect.Pointer && !v.IsNil():
		v.Set(unshared(v.Elem()).Addr())
	case kind == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		unshareItems(v)
	case kind == reflect.Map && !v.IsNil():
		fresh := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			fresh.SetMapIndex(key, unshared(value))
		}
		v.Set(fresh)
	}
}

func unshared(v reflect.Value) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	unshare(fresh)
	return fresh
}

func unshareItems(v reflect.Value) {
	if !canShare(v.Type().Elem()) {
		return
	}
	for i := range v.Len() {
		unshare(v.Index(i))
	}
}

var sharingFieldsByType sync.Map

// sharingFields lists the fields of a struct that unshare has to visit. Most have nothing to copy.
func sharingFields(t reflect.Type) []int {
	if known, found := sharingFieldsByType.Load(t); found {
		return known.([]int)
	}
	var fields []int
	for field := range t.Fields() {
		if field.IsExported() && canShare(field.Type) {
			fields = append(fields, field.Index[0])
		}
	}
	sharingFieldsByType.Store(t, fields)
	return fields
}

func canShare(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		return len(sharingFields(t)) > 0
	case reflect.Array:
		return canShare(t.Elem())
	}
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}
