package configs

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"zqagent/internal/textfile"
	"zqagent/market"
)

// listItemsMax bounds every list.
const listItemsMax = 256

// decode checks a value and stores it in its field.
func (g *rawValue) decode(s setting, n *yaml.Node, field reflect.Value) error {
	switch {
	case field.Kind() == reflect.Slice:
		return g.decodeList(s, n, field)
	case field.Kind() == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return g.decode(s, n, field.Elem())
	case field.Kind() == reflect.Struct:
		return g.walk(n, s.key+".", settingsOf(field.Type(), s.key+".", nil), map[string]int{},
			func(part setting, n *yaml.Node, indirect bool) (err error) {
				if indirect {
					if n, err = g.readNamed(part, n); err != nil {
						return err
					}
				}
				return g.decode(part, n, field.FieldByIndex(part.index))
			})
	case n.Kind != yaml.ScalarNode:
		return invalid(s.key, g.origin(n),
			"expected one value, not a list or section; put text that starts with [ or { in quotes")
	case !strings.HasPrefix(n.Tag, "!!") || n.Anchor != "" && n.Value == "":
		return invalid(s.key, g.origin(n), "the value starts with ! or &; put it in quotes")
	}
	text := n.Value
	if s.tag.Get("is") != "password" {
		text = strings.TrimSpace(text)
		if strings.Contains(text, "${") {
			return invalid(s.key, g.origin(n),
				"${…} is not expanded here; write the value, or leave it out and set %s", s.variables()[0])
		}
	}
	if field.Type() == reflect.TypeFor[Path]() {
		text = g.path(text)
	}
	if err := parseInto(s, text, field); err != nil {
		subject := "the value"
		if !s.secret && safeToQuote(text) {
			subject = strconv.Quote(text)
		}
		return invalid(s.key, g.origin(n), "%s %v", subject, err)
	}
	return nil
}

// safeToQuote reports whether text is too short and plain to be a key or URL that
// was pasted into the wrong place.
func safeToQuote(text string) bool {
	return !strings.ContainsAny(text, "/@:") && !strings.HasPrefix(text, "sk-") &&
		!strings.ContainsFunc(text, unicode.IsControl) &&
		(len(text) <= 30 || len(text) <= 44 && strings.HasPrefix(text, "0x"))
}

// urlSeparator is a comma or space before a scheme; a query may hold commas of its own.
var urlSeparator = regexp.MustCompile(`[,\s]+([a-zA-Z]+://)`)

func (g *rawValue) decodeList(s setting, n *yaml.Node, field reflect.Value) error {
	items := n.Content
	if n.Kind == yaml.ScalarNode {
		var err error
		if items, err = splitList(s, n); err != nil {
			return invalid(s.key, g.origin(n), "%v", err)
		}
	} else if n.Kind != yaml.SequenceNode {
		return invalid(s.key, g.origin(n), `expected a list; start each item with "- "`)
	}
	if len(items) > listItemsMax {
		return invalid(s.key, g.origin(n), "has %d items; keep at most %d", len(items), listItemsMax)
	}
	field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	for i, item := range items {
		if err := g.decode(s, textfile.ResolveAlias(item), field.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// splitList reads a list that was given as one text: JSON, or separated by commas.
func splitList(s setting, n *yaml.Node) ([]*yaml.Node, error) {
	text := strings.TrimSpace(n.Value)
	if strings.HasPrefix(text, "[") || s.holdsRecords() {
		list, err := textfile.ParseYAML(text)
		if err != nil || list.Root == nil || list.Root.Kind != yaml.SequenceNode {
			return nil, errors.New("is not a list; write it as JSON, between [ and ]")
		}
		return list.Root.Content, nil
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if s.isURL() {
		parts = strings.Split(urlSeparator.ReplaceAllString(strings.Trim(text, ", "), "\x00$1"), "\x00")
	}
	items := make([]*yaml.Node, len(parts))
	for i, part := range parts {
		items[i] = scalar(part)
		items[i].Line = n.Line
	}
	return items, nil
}

// parseInto parses one value. Its errors complete a sentence about the value, and
// never quote it.
func parseInto(s setting, text string, field reflect.Value) error {
	switch field.Interface().(type) {
	case common.Address:
		address, err := parseAddress(text)
		field.Set(reflect.ValueOf(address))
		return err
	case time.Duration:
		nanoseconds, err := bounded(s, text, parseDuration)
		field.SetInt(nanoseconds.IntPart())
		return err
	case bool:
		// YAML's two versions disagree on yes and no, and dry_run must not be guessed at.
		if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return errors.New("is neither true nor false; write one of those")
		}
		field.SetBool(strings.EqualFold(text, "true"))
	case int, uint64:
		n, err := bounded(s, text, parseWhole)
		field.Set(reflect.ValueOf(n.IntPart()).Convert(field.Type()))
		return err
	case float64:
		n, err := bounded(s, text, parseNumber)
		field.SetFloat(n.InexactFloat64())
		if errors.Is(err, errNegative) && strings.HasSuffix(s.key, "_pct") {
			return errors.New("is negative; it is a percentage without a sign, so 10% is 10, " +
				"which freqtrade writes as -0.1")
		}
		return err
	case Decimal:
		n, err := bounded(s, text, parseNumber)
		if err != nil {
			return err
		}
		field.SetString(n.String())
		return checkText(s.tag.Get("is"), n.String())
	default:
		if choices := strings.Fields(s.tag.Get("oneof")); len(choices) > 0 {
			text = strings.ToLower(text)
			if !slices.Contains(choices, text) {
				return fmt.Errorf("is not known; write one of %s", strings.Join(choices, ", "))
			}
		}
		field.SetString(text)
		return checkText(s.tag.Get("is"), text)
	}
	return nil
}

// bounded parses a value and the setting's bounds alike, and compares them.
func bounded(s setting, text string, parse func(string) (decimal.Decimal, error)) (decimal.Decimal, error) {
	n, err := parse(text)
	if err != nil {
		return decimal.Zero, err
	}
	if least, err := parse(s.tag.Get("min")); err == nil && n.LessThan(least) {
		return decimal.Zero, fmt.Errorf("is too small; the least is %s", s.tag.Get("min"))
	}
	if most, err := parse(s.tag.Get("max")); err == nil && n.GreaterThan(most) {
		return decimal.Zero, fmt.Errorf("is too large; the most is %s", s.tag.Get("max"))
	}
	return n, nil
}

var (
	plainNumber  = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)
	durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w) ?`)
	largest      = decimal.NewFromInt(math.MaxInt64)
	errNegative  = errors.New("is negative; write it without the minus sign")
)

func parseNumber(text string) (decimal.Decimal, error) {
	if digits, negative := strings.CutPrefix(text, "-"); negative && plainNumber.MatchString(digits) {
		return decimal.Zero, errNegative
	}
	if len(text) > 100 || !plainNumber.MatchString(text) {
		return decimal.Zero, errors.New("is not a plain number; write digits with a point, " +
			"such as 100 or 0.25, and no unit")
	}
	return decimal.NewFromString(text)
}

func parseWhole(text string) (decimal.Decimal, error) {
	n, err := parseNumber(text)
	switch {
	case err != nil:
		return n, err
	case !n.IsInteger():
		return n, errors.New("has a fraction; write a whole number")
	case n.GreaterThan(largest):
		return n, errors.New("is too large; write a smaller number")
	}
	return n, nil
}

var durationUnits = map[string]time.Duration{
	"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": market.Day, "w": market.Week,
}

// parseDuration returns nanoseconds.
func parseDuration(text string) (decimal.Decimal, error) {
	total := decimal.Zero
	switch {
	case text == "0":
		return total, nil
	case strings.HasPrefix(text, "-"):
		return total, errNegative
	case plainNumber.MatchString(text):
		return total, errors.New("has no unit; add s, m, h or d, as in 90s")
	}
	for rest, first := text, true; first || rest != ""; first = false {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || len(text) > 100 {
			return total, errors.New("is not a duration; write one such as 500ms, 90s, 5m, 1h30m or 7d")
		}
		total = total.Add(decimal.RequireFromString(part[1]).Mul(decimal.NewFromInt(int64(durationUnits[part[2]]))))
		rest = rest[len(part[0]):]
	}
	if total.GreaterThan(largest) {
		return total, errors.New("is too long; stay under 290 years")
	}
	return total, nil
}

func formatDuration(d time.Duration) string {
	for _, unit := range []string{"d", "h", "m", "s", "ms"} {
		if d > 0 && d%durationUnits[unit] == 0 {
			return fmt.Sprint(int64(d/durationUnits[unit]), unit)
		}
	}
	return d.String()
}

func parseAddress(text string) (common.Address, error) {
	digits, prefixed := strings.CutPrefix(text, "0x")
	address := common.HexToAddress(text)
	switch mixed := digits != strings.ToLower(digits) && digits != strings.ToUpper(digits); {
	case hexKey.MatchString(text):
		return address, errors.New("has the length of a private key; an address is 0x and 40 hex digits")
	case !prefixed || !common.IsHexAddress(text):
		return address, errors.New("is not an address; write 0x and 40 hex digits")
	case mixed && address.Hex() != text:
		return address, errors.New("fails its checksum, so a character is wrong; copy the address again")
	case address == common.Address{}:
		return address, errors.New("is the zero address; write the real one, or leave the setting out")
	}
	return address, nil
}

var hexKey = regexp.MustCompile(`^(0x)?[0-9a-fA-F]{64}$`)

// textPatterns are the checks that "is" tags name, where a pattern can say them.
var textPatterns = map[string]struct{ pattern, fault string }{
	"name": {`^[\w.-]{1,64}$`, "is not a name; use up to 64 letters from a to z, digits, dots, dashes and underscores"},
	// A symbol may also be an exchange's pair, or a pool's id.
	"symbol": {`^\w[\w./+-]{0,65}$`, "is not a symbol; write one such as WETH"},
	"key":    {hexKey.String(), "is not a private key; write 64 hex digits, with or without 0x"},
	"redis":  {`^(redis[\w+-]*|unix)://\S+$`, "is not a Redis URL; write one such as redis://localhost:6379"},
	"bot":    {`^\d+:[\w-]+$`, "is not a bot's token; copy it whole from BotFather: digits, a colon and letters"},
	"chat":   {`^-?[1-9]\d{0,17}$`, "is not a chat's id; write the number, as docs/alerts.md explains, and not a name"},
	"signal": {`^[\w.~-]{16,200}$`, "must be 16 to 200 letters, digits, dots, dashes and underscores, since it goes " +
		"into a URL; openssl rand -hex 16 makes one"},
	"listen": {`^(off|\S*:\d{1,5})$`, "is not a host and a port; write one such as 127.0.0.1:8081, or off"},
	// These two patterns are for editors. checkURL is what judges.
	"node": {`^(http|ws)s?://\S+$`, ""},
	"http": {`^https?://\S+$`, ""},
}

// checkText applies the check that a setting's "is" tag names.
func checkText(is, text string) error {
	switch check := textPatterns[is]; {
	case is == "node":
		return checkURL(text, "https", "http", "wss", "ws")
	case is == "http":
		return checkURL(text, "https", "http")
	case !regexp.MustCompile(check.pattern).MatchString(text):
		return errors.New(check.fault)
	case (is == "positive" || is == "gwei") && text == "0":
		return errors.New("is zero; write a larger number")
	case is == "gwei" && decimal.RequireFromString(text).Exponent() < -9:
		return errors.New("is finer than one wei; keep at most 9 decimals")
	case is != "password" && strings.ContainsFunc(text, unicode.IsControl):
		return errors.New("holds a line break or control character; write it on one line")
	}
	return nil
}

func checkURL(text string, schemes ...string) error {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) ||
		strings.ContainsFunc(text, unicode.IsSpace) {
		return fmt.Errorf("is not a URL; start it with %s://, and percent-encode any special characters",
			strings.Join(schemes, ":// or "))
	}
	return nil
}
