package decision

import (
	"regexp"
	"strings"

	"zqagent/internal/input"
	"zqagent/internal/plain"
)

const inputDescriptionCharsMax = 200

// inputFacts reads each input as the question is asked. A blind prompt loses the
// token's name wherever the operator has written it; the values are shown as they are.
func inputFacts(req *Request, blind bool) []input.Reading {
	readings := req.Inputs.Read(req.Time)
	if !blind || len(readings) == 0 {
		return readings
	}
	symbol := regexp.MustCompile(`(?i)(^|[^a-z])(` + regexp.QuoteMeta(req.Token.Symbol) + `|w?eth(er(eum)?)?|(w|cb)?btc|bitcoin)(usd[ct]?)?($|[^a-z])`)
	for i := range readings {
		r := &readings[i]
		r.Name, r.Description = symbol.ReplaceAllString(r.Name, "${1}coin${7}"), symbol.ReplaceAllString(r.Description, "${1}coin${7}")
	}
	return readings
}

func renderInputs(p *promptBuilder, readings []input.Reading) {
	if len(readings) > 0 {
		p.line("\nInputs from outside the market:")
	}
	for _, r := range readings {
		line := []string{r.String()}
		if r.Description != "" {
			line = append(line, plain.Line(r.Description, inputDescriptionCharsMax))
		}
		p.line("- %s", strings.Join(line, ": "))
	}
}
