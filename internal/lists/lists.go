// Package lists has what package slices lacks.
package lists

import (
	"slices"
	"strings"
)

// Last returns the newest n items, or all if there are fewer.
func Last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// Map returns what convert makes of each item. It is never nil.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Find returns the first item that matches, or else a zero one and false.
func Find[T any](items []T, matches func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i], true
	}
	return item, false
}

// IndexFold returns the place of a name in any letter case, or -1.
func IndexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// ContainsFold reports whether a name is listed, in any letter case.
func ContainsFold(names []string, name string) bool { return IndexFold(names, name) >= 0 }
