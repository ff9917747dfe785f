package signals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// message is what a sender wrote.
type message struct {
	value      float64
	ticker, id string
	// sent is zero if it names no time.
	sent time.Time
}

// The parts that a message can have.
const (
	partValue    = "value"
	partAction   = "action"
	partPosition = "position"
	partTicker   = "ticker"
	partTime     = "time"
	// partNow is TradingView's time of the alert. Its "time" is when the bar opened.
	partNow = "timenow"
	partID  = "id"
)

// partOfKey has the keys that are read. Any other, such as a price, is passed over.
var partOfKey = map[string]string{
	"value": partValue, "signal": partValue,
	"action": partAction, "side": partAction, "order_action": partAction,
	"position": partPosition, "market_position": partPosition,
	"ticker": partTicker, "symbol": partTicker, "token": partTicker, "pair": partTicker,
	"time": partTime, "timestamp": partTime, "timenow": partNow, "id": partID,
}

// words have a value each, and are an order's action or the position after it.
var words = map[string]struct {
	part  string
	value float64
}{
	"buy": {partAction, 1}, "sell": {partAction, -1}, "close": {partAction, 0}, "exit": {partAction, 0},
	"long": {partPosition, 1}, "short": {partPosition, -1}, "flat": {partPosition, 0},
	"true": {partValue, 1}, "false": {partValue, 0},
}

var (
	numberPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	datePattern   = regexp.MustCompile(`^\d{4}-\d\d-\d\dT`)
	// orderFill is the text that TradingView suggests for a strategy's alert.
	orderFill = regexp.MustCompile(
		`order (buy|sell) @ \S+ filled on (\S+)\. New strategy position is (-?[\d.]+)\.?$`)
)

const remedy = "send buy, sell, long, flat or one number, and if you like a ticker and a time"

// parse reads a body as JSON or as words. Whatever could be read in two ways is refused.
func parse(body []byte) (message, error) {
	text := strings.TrimSpace(strings.TrimPrefix(string(body), "\ufeff"))
	found := parts{}
	var err error
	switch fill := orderFill.FindStringSubmatch(text); {
	case strings.Contains(text, "{{"):
		err = errors.New("it has a {{placeholder}} that was not filled in; check its spelling, and the kind of alert")
	case strings.HasPrefix(text, "{"):
		err = found.readJSON(text)
	case fill != nil:
		found[partAction], found[partTicker], found[partPosition] = fill[1], fill[2], fill[3]
	default:
		err = found.readWords(strings.Trim(text, `"`))
	}
	if err != nil {
		return message{}, err
	}
	m := message{ticker: found[partTicker], id: found[partID]}
	if m.value, err = found.value(); err == nil {
		m.sent, err = parseTime(cmp.Or(found[partNow], found[partTime]))
	}
	return m, err
}

// parts has the text of each part that was found.
type parts map[string]string

func (p parts) set(part, text string) error {
	if earlier, twice := p[part]; twice && !strings.EqualFold(earlier, text) {
		return fmt.Errorf("it has more than one %s, or words that are not understood; %s", part, remedy)
	}
	p[part] = text
	return nil
}

func (p parts) readJSON(text string) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &fields) != nil {
		return errors.New(`it starts as JSON and is none; write one object, as in {"action": "buy"}`)
	}
	for key, raw := range fields {
		part, known := partOfKey[strings.ToLower(key)]
		var field string
		if json.Unmarshal(raw, &field) != nil {
			field = string(bytes.TrimSpace(raw))
		}
		if field = strings.TrimSpace(field); known && field != "" {
			if err := p.set(part, field); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p parts) readWords(text string) error {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;&", r) }
	for word := range strings.FieldsFuncSeq(text, separates) {
		part := cmp.Or(words[strings.ToLower(word)].part, partTicker)
		if key, value, named := strings.Cut(word, "="); named {
			part, word = partOfKey[strings.ToLower(key)], value
		} else if numberPattern.MatchString(word) {
			part = partValue
		} else if datePattern.MatchString(word) {
			part = partTime
		}
		if part == "" {
			continue
		}
		if err := p.set(part, word); err != nil {
			return err
		}
	}
	if isNumber := numberPattern.MatchString(p[partValue]); isNumber && p[partAction]+p[partPosition] != "" {
		return errors.New("it has both a word and a number, which may be a price; " + remedy)
	}
	return nil
}

// value prefers the position to the action, since a buy may only close a short.
func (p parts) value() (float64, error) {
	values := map[string]float64{}
	for _, part := range []string{partValue, partPosition, partAction} {
		text, given := p[part]
		word, isWord := words[strings.ToLower(text)]
		number, err := strconv.ParseFloat(text, 64)
		switch {
		case !given:
		case isWord:
			values[part] = word.value
		case err != nil || !numberPattern.MatchString(text):
			return 0, fmt.Errorf("its %s is no number and no known word; %s", part, remedy)
		case part == partPosition && number != 0: // a number of contracts
			values[part] = math.Copysign(1, number)
		default:
			values[part] = number
		}
	}
	action, hasAction := values[partAction]
	position, hasPosition := values[partPosition]
	switch value, hasValue := values[partValue]; {
	case hasValue && hasAction && (value > 0) != (action > 0), hasValue && hasPosition && (value > 0) != (position > 0):
		return 0, errors.New("its value and its word disagree; send only one of them")
	case hasValue:
		return value, nil
	case hasAction && action <= 0 && position > 0:
		return 0, errors.New("it sells and stays long, and cannot say how much; " +
			"send the share to hold as a number, to a strategy with a weight")
	case hasPosition:
		return position, nil
	case hasAction:
		return action, nil
	}
	return 0, errors.New("it has no number and no known word; " + remedy)
}

// millisecondsFrom parts Unix seconds from milliseconds.
const millisecondsFrom = 1e11

func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && number > 0 && number < 1000*millisecondsFrom {
		if number < millisecondsFrom {
			number *= 1000
		}
		return time.UnixMilli(int64(number)), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil || at.Unix() <= 0 {
		return at, errors.New("its time cannot be read; write one such as 2026-01-05T09:00:00Z, or Unix seconds")
	}
	return at, nil
}
