package decision

import (
	"strings"

	"zqagent/decision/mask"
	"zqagent/internal/plain"
	"zqagent/market/feed"
)

const inputDescriptionCharsMax = 200

// inputFacts reads each input as the question is asked. Under a mask tokens lose their
// names wherever the operator has written them; the values are shown as they are.
func inputFacts(req *Request, m *mask.Mask) []feed.InputReading {
	readings := req.Inputs.Read(req.Time)
	if m == nil || len(readings) == 0 {
		return readings
	}
	rename := m.Renamer()
	for i := range readings {
		r := &readings[i]
		r.Name, r.Description = rename(r.Name), rename(r.Description)
	}
	return readings
}

func renderInputs(p *promptBuilder, readings []feed.InputReading) {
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
