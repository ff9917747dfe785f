package decision

import (
	"context"
	"slices"

	"zqagent/internal/plain"
	"zqagent/statemgr/books"
)

// addExternalTools gives a task the tools of those servers that answer now. The task goes
// on without the others, and records why.
func (l *loop) addExternalTools(ctx context.Context, opts *Options, t *Task) {
	if opts.ExternalTools == nil || t.Prompt == nil || l.maxSteps <= 1 {
		return
	}
	set, err := opts.ExternalTools(ctx)
	l.tools = slices.Concat(l.tools, set)
	for _, spec := range set.Offered(l.env) {
		l.external = append(l.external, spec.Name)
	}
	if err != nil {
		t.ToolsError = plain.Line(err.Error(), errorCharsMax)
	}
}

// externalFaults has the last failure of an external tool recorded among the agent's errors.
func (l *loop) externalFaults(t *Task) []books.Event {
	fault := t.ToolsError
	for _, step := range t.Steps {
		for i, result := range step.Results {
			if name := step.Message.Calls[i].Name; result.Error != "" && slices.Contains(l.external, name) {
				fault = "the model's call of " + name + " failed: " + result.Error
			}
		}
	}
	if fault == "" {
		return nil
	}
	return []books.Event{&books.Failed{Message: fault, Time: t.Started.Unix()}}
}
