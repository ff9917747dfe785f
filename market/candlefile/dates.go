package candlefile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"zqagent/market"
)

const yearMin = 1900

var (
	dateOrders = []string{"dmy", "mdy", "ymd"}
	orderNames = map[string]string{"dmy": "day first", "mdy": "month first", "ymd": "year first"}

	dateToken = regexp.MustCompile(`\d+|\pL+`)
	// dateFiller is the words that a date may hold beside its month.
	dateFiller = regexp.MustCompile(`^(t|at|of|de|st|nd|rd|th|[年月日년월일]|` +
		`(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?)$`)
	// monthStems are how the months begin in English and its neighbours.
	monthStems = [12][]string{
		{"jan", "ene", "gen"}, {"feb", "fév", "fev"}, {"mar", "mär", "mrz", "mrt"}, {"apr", "avr", "abr"},
		{"may", "mai", "mag", "mei"}, {"jun", "juin", "giu"}, {"jul", "juil", "lug"}, {"aug", "aoû", "ago"},
		{"sep", "set"}, {"oct", "okt", "out", "ott"}, {"nov"}, {"dec", "dez", "déc", "dic"},
	}
)

func monthNamed(word string) int {
	return 1 + slices.IndexFunc(monthStems[:], func(stems []string) bool {
		return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(word, stem) })
	})
}

// dateParts returns a date's numbers, and its month if that is a word.
func dateParts(date string) (numbers []string, month int, ok bool) {
	for _, token := range dateToken.FindAllString(strings.ToLower(date), -1) {
		switch {
		case len(token) == 8 && isDigit(token[0]):
			numbers = append(numbers, token[:4], token[4:6], token[6:])
		case isDigit(token[0]):
			numbers = append(numbers, token)
		case dateFiller.MatchString(token):
		case month == 0 && monthNamed(token) > 0:
			month = monthNamed(token)
		default:
			return nil, 0, false
		}
	}
	return numbers, month, len(numbers) == 3 && month == 0 || len(numbers) == 2 && month > 0
}

// readDate returns the midnight that starts a date.
func (t *timeReader) readDate(date string) (int64, error) {
	numbers, month, ok := dateParts(date)
	if !ok {
		return 0, errNotTime
	}
	order := t.order
	switch yearLast := len(numbers[len(numbers)-1]) == 4; {
	case len(numbers[0]) == 4:
		order = "ymd"
	case month > 0 && yearLast:
		order = "dmy"
	case t.unordered == "":
		t.unordered = strings.TrimRight(date, " T,")
	}
	if month > 0 {
		numbers = slices.Insert(numbers, strings.IndexByte(order, 'm'), fmt.Sprint(month))
	}
	part := func(letter byte) string { return numbers[strings.IndexByte(order, letter)] }
	year, monthText, dayText := part('y'), part('m'), part('d')
	y, m, d := atoi(year), atoi(monthText), atoi(dayText)
	if len(year) == 2 {
		y = 1970 + (y+30)%100
	}
	midnight := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	exists := int(midnight.Month()) == m && midnight.Day() == d
	if !exists || y < yearMin || y > 9999 || len(monthText) > 2 || len(dayText) > 2 {
		if t.unordered != "" {
			return 0, fmt.Errorf("is no date when read %s; correct the row, or set --date-order", orderNames[order])
		}
		return 0, errNotTime
	}
	return midnight.Unix(), nil
}

// chooseOrder picks among the readings of one file under each date order.
func chooseOrder(readings []*reading) (*reading, error) {
	var fitting []*reading
	for _, r := range readings {
		same := func(other *reading) bool { return slices.Equal(r.candles, other.candles) }
		if r.err == nil && !slices.ContainsFunc(fitting, same) {
			fitting = append(fitting, r)
		}
	}
	// When none fits, the one that got furthest has met the row that is really broken.
	if len(fitting) == 0 {
		return nil, slices.MaxFunc(readings, func(a, b *reading) int { return a.reached() - b.reached() }).err
	}
	why := "no other order fits them all"
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(slices.Clone(fitting), func(r *reading) bool { return jumpsByMonths(r.candles) })
		why = "any other order makes them leap about"
	}
	if len(fitting) != 1 {
		return nil, ambiguous("dates such as %s can be read in more than one order; "+
			"set --date-order to dmy, mdy or ymd", quote(readings[0].times.unordered))
	}
	fitting[0].notes.add("dates are %s: %s", orderNames[fitting[0].times.order], why)
	return fitting[0], nil
}

func (r *reading) reached() int {
	if fault, ok := errors.AsType[*rowError](r.err); ok {
		return fault.line
	}
	return 0
}

// jumpsByMonths reports whether times jump as they do when days are taken for months
// or years. Steps of a month throughout are no leaps: they may be monthly candles.
func jumpsByMonths(candles []market.Candle) bool {
	months, others := 0, 0
	for i := 1; i < len(candles); i++ {
		switch step := max(candles[i].Time-candles[i-1].Time, candles[i-1].Time-candles[i].Time); {
		case step > 300*day:
			return true
		case step >= 27*day:
			months++
		case step > 0:
			others++
		}
	}
	return months > 0 && others > 0
}
