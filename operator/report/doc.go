// Package report words what an agent did, for people and as JSON: its status, the story of a
// decision, the statement for an accountant, and the pages that a backtest is shown on.
package report
