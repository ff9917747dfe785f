package candlefile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A mark is the decimal separator.
const (
	point   = '.'
	comma   = ','
	unknown = 0 // no number has shown it yet
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13,
	1e14, 1e15, 1e16, 1e17, 1e18}

// parseNumber reads a number that uses the given decimal mark. With the mark
// unknown it reads only what means the same under both, or fits only one.
func parseNumber(cell string, mark byte) (float64, bool) {
	var mantissa uint64
	at := -1
	for i := range len(cell) {
		switch b := cell[i]; {
		case isDigit(b):
			mantissa = mantissa*10 + uint64(b-'0')
		case b == mark && at < 0 && mark != unknown:
			at = i
		default:
			return parseFormatted(cell, mark)
		}
	}
	switch {
	case cell == "" || len(cell) == 1 && at == 0:
		return 0, false
	case len(cell) >= len(powersOfTen) || mantissa >= 1<<53:
		return parseFinite(strings.Replace(cell, ",", ".", 1))
	case at < 0:
		return float64(mantissa), true
	}
	// Both terms are exact, so the quotient is rounded as ParseFloat would round it.
	return float64(mantissa) / powersOfTen[len(cell)-1-at], true
}

func parseFinite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsInf(value, 0)
}

const currency = `(?:[A-Z]{0,2}\p{Sc}|USD[TC]?|EUR|GBP|CHF|JPY|BTC|ETH)?`

var (
	blanks = strings.NewReplacer("\ufffd", " ", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-")
	// formattedNumber is a sign, digits with separators, an exponent or a scale, and a currency on either side.
	formattedNumber = regexp.MustCompile(`^([-+]?)` + currency + ` ?(-?)([\d.,](?:[\d.,' _]*[\d.,])?)` +
		`([eE][-+]?\d{1,3}| ?[kKMBT])? ?` + currency + `$`)
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{2})*(?:,\d{3})+|(?:\.\d{3})+|(?:[ '_]\d{3})+)$`)
	scales    = map[string]string{"k": "e3", "K": "e3", "M": "e6", "B": "e9", "T": "e12"}
)

// parseFormatted reads numbers such as "$67,148.5", "1 234,5 €", "32.94K" and "1.2E-5".
func parseFormatted(cell string, mark byte) (float64, bool) {
	if mark == unknown {
		a, isA := parseFormatted(cell, point)
		b, isB := parseFormatted(cell, comma)
		if isA {
			return a, !isB || a == b
		}
		return b, isB
	}
	if len(cell) > 100 || !strings.ContainsAny(cell, "0123456789") {
		return 0, false
	}
	parts := formattedNumber.FindStringSubmatch(plainBlanks(cell))
	if parts == nil {
		return 0, false
	}
	whole, fraction, _ := strings.Cut(parts[3], string(rune(mark)))
	if !allDigits(whole) && whole != "" {
		if !thousands.MatchString(whole) {
			return 0, false
		}
		whole = strings.Join(strings.FieldsFunc(whole, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	if fraction != "" && !allDigits(fraction) {
		return 0, false
	}
	exponent := parts[4]
	if scale, ok := scales[strings.TrimSpace(exponent)]; ok {
		exponent = scale
	}
	return parseFinite(parts[1] + parts[2] + whole + "." + fraction + exponent)
}

// plainBlanks makes every kind of space a plain one. So it does bytes that are not
// text, such as a no-break space or a currency sign in a file that is not Unicode.
func plainBlanks(cell string) string {
	return strings.TrimSpace(blanks.Replace(strings.ToValidUTF8(cell, " ")))
}

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

func isNumber(cell string) bool {
	_, ok := parseNumber(cell, point)
	if !ok {
		_, ok = parseNumber(cell, comma)
	}
	return ok
}

// isNull reports whether a cell says that it has no value.
func isNull(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "--", "–", "—", ".", "null", "nan", "na", "n/a", "#n/a", "none", "nil", "<na>", `\n`:
		return true
	}
	return false
}

// chooseMark finds the decimal mark by the numbers that fit only one.
func chooseMark(rows []row, impliesPoint bool) byte {
	points, commas, grouped := 0, 0, false
	for _, r := range rows {
		for _, cell := range r.cells {
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			cell, _ = bareNumber(cell)
			_, isPoint := parseNumber(cell, point)
			_, isComma := parseNumber(cell, comma)
			switch {
			case isPoint && isComma:
				grouped = grouped || strings.Contains(cell, ",")
			case isPoint:
				points++
			case isComma:
				commas++
			}
		}
		if max(points, commas) > 40 {
			break
		}
	}
	switch {
	case commas > points:
		return comma
	case points > 0, impliesPoint && !grouped:
		return point
	}
	return unknown
}
