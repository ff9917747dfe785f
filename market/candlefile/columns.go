package candlefile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// role is what a column holds.
type role int

const (
	roleTime role = iota
	roleDate      // set only where the time of day has a column of its own
	roleOpen
	roleHigh
	roleLow
	roleClose
	roleVolume
	roleSymbol
	roles
)

var roleNames = [roles]string{"time", "date", "open", "high", "low", "close", "volume", "symbol"}

// columns gives each role's index, or -1.
type columns [roles]int

func noColumns() (c columns) {
	for i := range c {
		c[i] = -1
	}
	return c
}

// parseColumns reads --columns into the header or number of each role's column.
func parseColumns(flag string) (map[role]string, error) {
	picks := map[role]string{}
	for i, part := range strings.Split(flag, ",") {
		name, column, named := strings.Cut(part, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if name == "" || name == "-" || name == "_" {
			continue
		}
		if !named {
			column = strconv.Itoa(i + 1)
		}
		r := role(slices.Index(roleNames[:], name))
		if name == valueName {
			r = roleClose
		}
		if _, twice := picks[r]; r < 0 || twice {
			return nil, fmt.Errorf("--columns names %.40q, which is unknown or repeated; "+
				"use %s or value once each, and - to skip a column", name, strings.Join(roleNames[:], ", "))
		}
		picks[r] = strings.TrimSpace(column)
	}
	return picks, nil
}

var valueInColumns = regexp.MustCompile(`(?i)(^|,)\s*value\s*($|[,=])`)

// namesValue reports whether --columns is for a series.
func namesValue(flag string) bool { return valueInColumns.MatchString(flag) }

// pick applies --columns.
func (l *layout) pick(flag string) error {
	picks, err := parseColumns(flag)
	if err != nil {
		return err
	}
	for r := range roles {
		column, ok := picks[r]
		if !ok {
			continue
		}
		i := l.headed(column)
		if number, err := strconv.Atoi(column); err == nil {
			i = number - 1
		}
		if i < 0 || i >= l.width {
			return fmt.Errorf("--columns names the column %.40q, but there is none; give a header, "+
				"or a number from 1 to %d", column, l.width)
		}
		l.at[r] = i
	}
	if l.at[roleTime] < 0 {
		l.at[roleTime], l.at[roleDate] = l.at[roleDate], -1
	}
	// Naming every column from the left leaves nothing to look for.
	l.complete = len(picks) > 0 && !strings.Contains(flag, "=")
	return nil
}

var (
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordForm  = regexp.MustCompile(`\pL+`)
)

// words cuts a header such as "timeOpen", "<OPEN>" or "1. open (USD)" into words.
func words(name string) []string {
	return wordForm.FindAllString(strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2")), -1)
}

func hasAny(words []string, among ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(among, word) })
}

// The names of each role, the surest first. Headers in other languages need
// none: their columns are told apart by their values.
var roleWords = [roles][]string{
	roleOpen:   {"open", "openprice", "opening", "o"},
	roleHigh:   {"high", "highprice", "highest", "h", "max"},
	roleLow:    {"low", "lowprice", "lowest", "l", "min"},
	roleClose:  {"close", "closeprice", "closing", "c", "last", "price", "prices", "rate", "value", "adjclose"},
	roleVolume: {"volume", "vol", "v", "basevolume", "volumefrom", "volumes", "volumen", "tickvol"},
	roleSymbol: {"symbol", "ticker", "pair", "instrument", "market", "coin", "asset", "name"},
}

var timeWord = regexp.MustCompile(`time|date|^(t|ts|dt|mts|unix|epoch|day|at|start|end|period|datum|zeit|fecha)$`)

func isTimeWord(word string) bool {
	return timeWord.MatchString(word) && !strings.Contains(word, "sentiment")
}

// nameScore says how well a header names a role: 0 not at all, and more is better.
func nameScore(name []string, r role) int {
	if slices.ContainsFunc(name, isTimeWord) {
		return 0
	}
	for i, word := range roleWords[r] {
		switch {
		case len(name) == 1 && name[0] == word:
			return 200 - 10*i
		case !slices.Contains(name, word), r == roleSymbol, len(word) == 1 && name[len(name)-1] != word:
		case r == roleClose && i > 2 &&
			(nameScore(name, roleOpen) > 0 || nameScore(name, roleHigh) > 0 || nameScore(name, roleLow) > 0):
		case hasAny(name, "interest", "change", "chg", "cap", "pct", "percent", "ma", "sma", "ema", "prev", "previous"):
		case hasAny(name, "adj", "adjusted", "quote", "taker", "buy", "sell", "tick"):
			return 50 - i
		default:
			return 195 - 10*i
		}
	}
	return 0
}

// timeNameScore is nameScore for the time. The candle's opening is best, and its close last.
func timeNameScore(name []string) int {
	joined := strings.Join(name, " ")
	switch {
	case !slices.ContainsFunc(name, isTimeWord):
		return 0
	case strings.Contains(joined, "high") || strings.Contains(joined, "low") || strings.Contains(joined, "update"):
		return -1
	case strings.Contains(joined, "close") || hasAny(name, "end", "endtime"):
		return closingTimeScore
	case strings.Contains(joined, "open") || strings.Contains(joined, "start"):
		return closingTimeScore + 2
	}
	return closingTimeScore + 1
}

const closingTimeScore = 1

// named counts the roles that a row names, were it the header.
func (r row) named() int {
	found := map[role]bool{}
	for _, cell := range r.cells {
		name := words(cell)
		found[roleTime] = found[roleTime] || timeNameScore(name) > 0
		for role := roleOpen; role < roleSymbol; role++ {
			if len(name) <= 5 && nameScore(name, role) > 0 {
				found[role] = true
				break
			}
		}
	}
	if !found[roleTime] {
		delete(found, roleTime)
	}
	return len(found)
}

// byName finds a role's column by the header. Two that are named alike and
// differ are ambiguous, unless they are volumes: no decision rests on those.
func (l *layout) byName(r role) error {
	best, rival, most := -1, -1, 0
	for i, name := range l.header {
		score := nameScore(words(name), r)
		if score == 0 || slices.Contains(l.at[:], i) {
			continue
		}
		score *= 2
		if r == roleClose && l.withinRange(i) {
			score++ // of two prices, the one that is not a turnover
		}
		if score > most {
			best, rival, most = i, -1, score
		} else if score == most && slices.ContainsFunc(l.rows, func(r row) bool { return r.cell(i) != r.cell(best) }) {
			rival = i
		}
	}
	if rival >= 0 && r < roleVolume {
		return ambiguous("both %s and %s could be the %s; pick with --columns, as in %s=%d",
			l.name(best), l.name(rival), roleNames[r], roleNames[r], best+1)
	}
	if rival >= 0 && r == roleVolume {
		l.notes.add("the volume is %s, not %s", l.name(best), l.name(rival))
	}
	l.at[r] = best
	return nil
}

// name shows a column in a message.
func (l *layout) name(i int) string {
	if i < len(l.header) && l.header[i] != "" {
		return fmt.Sprintf("column %d (%s)", i+1, quote(l.header[i]))
	}
	return fmt.Sprint("column ", i+1)
}
