package decision

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"zqagent/decision/llm"
	"zqagent/internal/plain"
	"zqagent/trade"
)

const (
	reasoningCharsMax = 400
	patternCharsMax   = 60
	// replyBytesMax bounds a reply without its thinking.
	replyBytesMax = 16 << 10
	// finishOversize stands in for the finish reason of a reply that was too
	// long to keep.
	finishOversize = "oversize"
)

// Advice is one valid decision, as a model gave it.
type Advice struct {
	Action trade.Action `json:"action"`
	trade.Thesis
}

var (
	errRefused   = errors.New("the model refused")
	errTruncated = errors.New("the reply was cut off at the token limit")

	thinkingTag = regexp.MustCompile(`(?i)<(/?)(think|thinking|thought|reasoning)>`)
	// objectStart matches what is meant as an object, however badly written.
	objectStart = regexp.MustCompile(`(?i)\{\s*(["'“]|(action|confidence|reasoning|pattern)\s*:|$)`)
	// percentage matches a plain number of at most three whole digits.
	percentage = regexp.MustCompile(`^(\d{1,3})(?:\.(\d+))?$`)
)

// checkFinished returns why a reply is not a whole one.
func checkFinished(r *llm.Reply) error {
	switch {
	case r.Refusal != "":
		return fmt.Errorf("%w: %s", errRefused, plain.Quote(r.Refusal, reasoningCharsMax))
	case r.Finish == "content_filter":
		return fmt.Errorf("%w: its content filter stopped the reply", errRefused)
	case r.Finish == "length":
		return errTruncated
	case r.Finish == finishOversize:
		return fmt.Errorf("the reply is longer than %d KiB", replyBytesMax>>10)
	case r.Finish != "stop" && r.Finish != "tool_calls" && r.Finish != "":
		return fmt.Errorf("the reply ended for an unknown reason, %s", plain.Quote(r.Finish, patternCharsMax))
	}
	return nil
}

// withoutThinking drops a model's drafts. Some servers send the closing tag
// without the opening one.
func withoutThinking(text string) (string, error) {
	if !strings.Contains(text, "<") || json.Valid([]byte(text)) {
		return text, nil // any tag is inside a string
	}
	var kept strings.Builder
	from, depth := 0, 0
	for _, tag := range thinkingTag.FindAllStringSubmatchIndex(text, -1) {
		switch opens := tag[2] == tag[3]; {
		case opens && depth == 0:
			kept.WriteString(text[from:tag[0]])
			depth++
		case opens:
			depth++
		case depth == 0:
			kept.Reset()
		default:
			depth--
		}
		from = tag[1]
	}
	if depth > 0 {
		return "", errors.New("the reply was cut off inside its thinking")
	}
	return kept.String() + text[from:], nil
}

// visibleText returns what a reply says, its thinking aside.
func visibleText(content string) (string, error) {
	text, err := withoutThinking(content)
	text = strings.TrimSpace(text)
	if err == nil && text == "" {
		err = errors.New("the reply is empty")
	}
	return text, err
}

// parseAdvice reads the one decision that a reply plainly holds: bare, fenced
// or inside prose. It never mends JSON, nor chooses between two decisions.
func parseAdvice(content string) (Advice, error) {
	text, err := visibleText(content)
	if err != nil {
		return Advice{}, err
	}
	var found Advice
	for at := objectStart.FindStringIndex(text); at != nil; at = objectStart.FindStringIndex(text) {
		fields, length, err := readObject(text[at[0]:])
		if err != nil {
			return Advice{}, err
		}
		text = text[at[0]+length:]
		if fields["action"] == nil {
			continue
		}
		advice, err := readAdvice(fields)
		switch {
		case err != nil:
			return Advice{}, err
		case found.Action == "":
			found = advice
		case found.Action != advice.Action || found.Confidence != advice.Confidence:
			return Advice{}, errors.New("the reply holds two different decisions")
		}
	}
	if found.Action == "" {
		return Advice{}, errors.New(`the reply holds no JSON object with an "action"`)
	}
	return found, nil
}

// readObject reads the object that text starts with, and says how long it is.
// Unmarshal would let the last of two equal keys win.
func readObject(text string) (map[string]json.RawMessage, int, error) {
	malformed := errors.New("the reply holds JSON that is malformed or cut off")
	decoder := json.NewDecoder(strings.NewReader(text))
	_, _ = decoder.Token() // the opening brace
	fields := map[string]json.RawMessage{}
	for decoder.More() {
		token, err := decoder.Token()
		key, isKey := token.(string)
		var value json.RawMessage
		if err != nil || !isKey || decoder.Decode(&value) != nil {
			return nil, 0, malformed
		}
		key = strings.ToLower(key)
		if old, twice := fields[key]; twice && string(old) != string(value) {
			return nil, 0, fmt.Errorf("the reply gives %s twice", plain.Quote(key, patternCharsMax))
		}
		fields[key] = value
	}
	if end, err := decoder.Token(); err != nil || end != json.Delim('}') {
		return nil, 0, malformed
	}
	return fields, int(decoder.InputOffset()), nil
}

func readAdvice(fields map[string]json.RawMessage) (Advice, error) {
	var action, pattern string
	var reasoning *string
	_ = json.Unmarshal(fields["action"], &action) // anything else is refused below
	advice := Advice{Action: trade.Action(strings.ToUpper(strings.TrimSpace(action)))}
	if advice.Action != trade.Buy && advice.Action != trade.Sell && advice.Action != trade.Hold {
		return Advice{}, fmt.Errorf("action is %s, and must be BUY, SELL or HOLD", describeValue(fields["action"]))
	}
	var err error
	if advice.Confidence, err = readConfidence(fields["confidence"]); err != nil {
		return Advice{}, err
	}
	if json.Unmarshal(fields["reasoning"], &reasoning) != nil || reasoning == nil {
		return Advice{}, fmt.Errorf("reasoning is %s, and must be a string", describeValue(fields["reasoning"]))
	}
	if raw := fields["pattern"]; raw != nil && json.Unmarshal(raw, &pattern) != nil {
		return Advice{}, fmt.Errorf("pattern is %s, and must be a string", describeValue(raw))
	}
	advice.Reasoning, advice.Pattern = plain.Line(*reasoning, reasoningCharsMax), plain.Line(pattern, patternCharsMax)
	return advice, nil
}

// readConfidence rounds down, so that no gate is passed by rounding.
func readConfidence(raw json.RawMessage) (int, error) {
	if parts := percentage.FindStringSubmatch(strings.TrimSuffix(strings.Trim(string(raw), `"`), "%")); parts != nil {
		whole, _ := strconv.Atoi(parts[1])
		exact := strings.Trim(parts[2], "0") == ""
		switch {
		case whole == 0 && !exact, whole == 1 && exact && parts[2] != "":
			return 0, fmt.Errorf("confidence %s looks like a fraction of 1, "+
				"and must be a whole number from 0 to 100", describeValue(raw))
		case whole < 100 || whole == 100 && exact:
			return whole, nil
		}
	}
	return 0, fmt.Errorf("confidence is %s, and must be a whole number from 0 to 100", describeValue(raw))
}

func describeValue(raw json.RawMessage) string {
	if raw == nil {
		return "missing"
	}
	return plain.Line(string(raw), patternCharsMax)
}
