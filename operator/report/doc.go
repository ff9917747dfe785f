// Package report writes the agent's doings for people and as JSON: its status, the story of a
// decision, and the statement for an accountant.
package report
