// Package stats judges a result: whether it can be told from luck, and how it compares with holding.
package stats
