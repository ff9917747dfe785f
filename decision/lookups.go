package decision

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"zqagent/decision/llm"
	"zqagent/decision/tools"
)

const needsModel = "That question needs a model; set llm.model. Without one I can do arithmetic, tell the time, " +
	`show positions, profit, operations and candles, and follow "quote buy 100 WETH", "search WORDS" and "read FILE".`

// lookups answers questions when there is no model. It maps the words of a plain
// question to tool calls, and answers with their results.
type lookups struct {
	question string
	env      *tools.Env
	history  *conversation
}

func words(list string) *regexp.Regexp { return regexp.MustCompile(`(?i)\b(` + list + `)\b`) }

var (
	asksToRead   = regexp.MustCompile(`(?i)^read\s+(?:the\s+)?(?:(?:file|note)\s+)?(.+)$`)
	asksToSearch = regexp.MustCompile(`(?i)^(?:search|find|look up)\s+(?:for\s+)?(.+)$`)
	asksForQuote = regexp.MustCompile(`(?i)\bquote\b.*\b(buy|sell)\w*\s+([\d.]+)`)
	asksOpinion  = words(`should|would|will|could|think|predict|forecast|` +
		`recommend|advise|advice|explain|better|best|good|tomorrow`)
	asksEarlier = words(`did i (just )?(ask|say)|(last|previous) question`)
	asksTime    = words(`what time|the time|time is it|the date|what day|today's date`)
	asksCandles = words(`candles?|prices?`)
	asksTrades  = words(`buy|bought|sell|sold|trades?|traded|swaps?|operations?|` +
		`vault|owner|owns|deposits?|withdrawals?`)
	asksStanding = words(`why|positions?|hold(ings?)?|balances?|profit|pnl|win rate|` +
		`performance|status|decisions?|decided?|how many|how much`)

	// arithmetic is a question that is nothing but a sum.
	arithmetic = regexp.MustCompile(`^(?:please )?(?:what is|what's|how much is|calculate|compute|evaluate)?:?` +
		`([-+*/^%×÷−().,\de\s]*\d[-+*/^%×÷−().,\de\s]*)=?$`)
	operators = strings.NewReplacer(" plus ", "+", " minus ", "-", " times ", "*", " x ", "*",
		" multiplied by ", "*", " divided by ", "/",
		" to the power of ", "^", "% of ", "%*", " percent of ", "%*", "$", "")
)

func (*lookups) Name() string { return RulesName }

func (l *lookups) Complete(_ context.Context, req *llm.Request) (llm.Reply, error) {
	var results []string
	for _, m := range req.Messages {
		if m.Role == llm.ToolRole {
			results = append(results, m.Content)
		}
	}
	message := llm.Message{Role: llm.Assistant, Content: strings.Join(results, "\n")}
	switch {
	case len(results) > 0:
	case asksEarlier.MatchString(l.question):
		message.Content = l.earlier()
	default:
		message.Calls = l.plan()
		if len(message.Calls) == 0 {
			message.Content = needsModel
		}
	}
	return llm.Reply{Model: RulesName, Message: message}, nil
}

func (l *lookups) earlier() string {
	for _, t := range slices.Backward(l.history.Turns) {
		if t.Speaker == operator {
			return "You asked: " + t.Text
		}
	}
	return "You have asked nothing before."
}

func (l *lookups) plan() (calls []llm.ToolCall) {
	type args = map[string]any
	call := func(name string, arguments args) {
		text, _ := json.Marshal(arguments) // strings and numbers always encode
		calls = append(calls, llm.ToolCall{Name: name, Arguments: string(text)})
	}
	q := strings.TrimRight(l.question, "?. ")
	if m := arithmetic.FindStringSubmatch(operators.Replace(strings.ToLower(q))); m != nil {
		call("calculator", args{"expression": strings.TrimSpace(m[1])})
	} else if m := asksToRead.FindStringSubmatch(q); m != nil {
		call("read_file", args{"path": m[1]})
	} else if m := asksToSearch.FindStringSubmatch(q); m != nil {
		call("search", args{"query": m[1]})
	} else if m := asksForQuote.FindStringSubmatch(q); m != nil {
		call("quote", args{"token": l.token(), "action": m[1], "amount": m[2]})
	}
	if len(calls) > 0 || asksOpinion.MatchString(q) {
		return calls
	}
	traded := asksTrades.MatchString(q)
	if asksTime.MatchString(q) {
		call("get_time", args{})
	}
	if asksCandles.MatchString(q) && !traded {
		call("candles", args{"token": l.token(), "limit": 5})
	}
	if traded {
		call("vault_operations", args{"limit": 5})
	}
	// A bare "why" is a look-up only when it is about a trade.
	found := asksStanding.FindAllString(strings.ToLower(q), -1)
	if traded && len(found) > 0 || slices.ContainsFunc(found, specific) {
		call("positions", args{})
	}
	return calls
}

func specific(word string) bool { return word != "why" && !strings.HasPrefix(word, "how ") }

// token returns the token that the question names, or else the first.
func (l *lookups) token() (symbol string) {
	for i, t := range l.env.Tokens {
		if i == 0 || strings.Contains(strings.ToUpper(l.question), strings.ToUpper(t.Symbol)) {
			symbol = t.Symbol
		}
	}
	return symbol
}
