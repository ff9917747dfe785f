package llm

import (
	"unicode"
	"unicode/utf8"
)

// messageTokens is what a chat template adds to each message.
const messageTokens = 4

// Tokens estimates the request's tokens.
func (r *Request) Tokens() int {
	n := EstimateTokens(string(r.Schema))
	for _, m := range r.Messages {
		n += messageTokens + EstimateTokens(m.Content)
		for _, c := range m.Calls {
			n += messageTokens + EstimateTokens(c.Name+" "+c.Arguments)
		}
	}
	for _, t := range r.Tools {
		n += messageTokens + EstimateTokens(t.Name+" "+t.Description+string(t.Parameters))
	}
	return n
}

// EstimateTokens counts roughly as OpenAI's current models do. A size in bytes would
// not do: a table of prices has twice the tokens of prose as long.
func EstimateTokens(text string) (n int) {
	// A token holds a run of one kind, up to so many characters.
	const (
		letter = 9
		digit  = 3
		mark   = 4
		other  = 1
	)
	kind, run := 0, 0
	for i, r := range text {
		next := mark
		switch {
		case r == ' ' && i+1 < len(text) && !unicode.IsDigit(rune(text[i+1])):
			kind = 0 // it joins the word or the mark that follows
			continue
		case r >= utf8.RuneSelf || r == ' ':
			next = other
		case unicode.IsLetter(r):
			next = letter
		case unicode.IsDigit(r):
			next = digit
		}
		if next != kind || run == kind {
			n, kind, run = n+1, next, 0
		}
		run++
	}
	return n
}
