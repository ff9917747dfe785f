package report

import (
	"cmp"
	"strings"
)

// Roles says what a run did with the tokens that it was given.
type Roles struct {
	Traded   []string `json:"traded_tokens"`
	OnlyRead []string `json:"read_only_tokens"`
}

// Sentence names both kinds, for a headline.
func (r Roles) Sentence() string {
	text := "Traded: " + cmp.Or(strings.Join(r.Traded, ", "), "nothing") + "."
	if len(r.OnlyRead) > 0 {
		text += " Only read, and never bought: " + strings.Join(r.OnlyRead, ", ") + "."
	}
	return text
}
