// Package lists bounds slices.
package lists

// Last returns the newest n items, or all if there are fewer.
func Last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
