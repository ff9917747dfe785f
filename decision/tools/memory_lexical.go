package tools

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"zqagent/internal/lists"
)

const termsMax = 32

// MemoryQuery is what memories are ranked against.
type MemoryQuery struct {
	Text string
	// Setup, if set, puts the items of that very setup first in a ranking by words.
	Setup string
}

// terms splits a query into distinct words. Scripts without spaces count a
// character as a word.
func terms(query string) []string {
	var words []string
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(query), separates) {
		if strings.ContainsFunc(word, unspaced) {
			words = append(words, strings.Split(word, "")...)
		} else {
			words = append(words, word)
		}
	}
	words = words[:min(len(words), termsMax)]
	slices.Sort(words)
	return slices.Compact(words)
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// stemBytesMin is the length from which a term also matches longer words that
// start with it, as "stop" does "stopped".
const stemBytesMin = 4

func holds(text, term string) bool {
	inWord := func(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unspaced(r) }
	for from := 0; ; {
		i := strings.Index(text[from:], term)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(term)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if !inWord(before) && (len(term) >= stemBytesMin || !inWord(after)) || strings.ContainsFunc(term, unspaced) {
			return true
		}
		from = end
	}
}

// lexical scores each item by the query's words that it holds, a rare word
// counting for more. The weights are BM25's; items are too short for the rest of it.
func lexical(items []MemoryItem, q MemoryQuery) []float64 {
	texts := lists.Map(items, func(item MemoryItem) string { return strings.ToLower(item.Text) })
	scores, all := make([]float64, len(items)), 0.0
	var holders []int
	for _, term := range terms(q.Text) {
		holders = holders[:0]
		for i, text := range texts {
			if holds(text, term) {
				holders = append(holders, i)
			}
		}
		weight := math.Log(1 + (float64(len(items)-len(holders))+0.5)/(float64(len(holders))+0.5))
		for _, i := range holders {
			scores[i] += weight
		}
		all += weight
	}
	for i := range items {
		if q.Setup != "" && items[i].Setup == q.Setup {
			scores[i] += all
		}
	}
	return scores
}

// best returns up to n items that score above the floor: the highest first, and
// of equals the later.
func best(items []MemoryItem, scores []float64, floor float64, n int) []MemoryItem {
	var order []int
	for i, score := range scores {
		if score > floor {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), b-a) })
	return lists.Map(order[:min(n, len(order))], func(i int) MemoryItem { return items[i] })
}

// MemoryMatch returns up to n items that share words with a query, the best first.
func MemoryMatch(items []MemoryItem, query string, n int) []MemoryItem {
	return best(items, lexical(items, MemoryQuery{Text: query}), 0, n)
}
