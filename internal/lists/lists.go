// Package lists has what package slices lacks.
package lists

import "slices"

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
