package books

import "reflect"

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
		for i := range v.NumField() {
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
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return
	}
	for i := range v.Len() {
		unshare(v.Index(i))
	}
}
