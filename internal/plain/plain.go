// Package plain writes numbers, times, tables and words for people. Text from a model, a file
// or a server is bounded, and cannot steer a terminal.
package plain

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// Clip returns valid UTF-8 of at most n bytes. A cut ends in an ellipsis.
func Clip(text string, n int) string {
	text = strings.ToValidUTF8(text, "?")
	if len(text) <= n {
		return text
	}
	end := max(0, n-len(ellipsis))
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}

// Lines drops whatever could steer a terminal, and keeps line breaks and tabs.
func Lines(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return -1
	}, text)
}

// Flat is Lines on one line: every kind of blank becomes a space.
func Flat(text string) string {
	return Lines(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text))
}

// Line returns the text as one printable line of at most n characters.
func Line(text string, n int) string {
	text = Lines(strings.Join(strings.Fields(text), " "))
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	return string([]rune(text)[:n-1]) + ellipsis
}

// Quote returns the text as a string literal, which nothing inside it can end,
// of about n bytes at most.
func Quote(text string, n int) string {
	text = strings.NewReplacer(`"`, "'", `\`, "/").Replace(Clip(Line(text, n), n))
	return strconv.QuoteToGraphic(text)
}

// Stamp writes Unix seconds for a message, to the minute.
func Stamp(unix int64) string { return Time(unix) + " UTC" }

// significantDigits is how much of a price or an amount a person is shown.
const significantDigits = 6

// Number writes an estimate to six significant digits, with no exponent.
func Number(x float64) string {
	if x == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return "0"
	}
	decimals := max(0, significantDigits-1-int(math.Floor(math.Log10(math.Abs(x)))))
	if decimals == 0 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', decimals, 64), "0"), ".")
}
