package decision

import (
	"encoding/json"
	"fmt"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Check is what today's code makes of a recorded decision.
type Check struct {
	// Checked is false where no inputs were recorded, as for an exit rule.
	Checked bool `json:"checked"`
	// Difference says how the answer would differ, and is empty if it would not.
	Difference string `json:"difference,omitempty"`
	// PromptChanged is set when the same inputs would be put in other words, to
	// which the model might have replied otherwise.
	PromptChanged bool `json:"prompt_changed,omitempty"`
}

// ReadTrace returns the task behind a decision, or nil if none was recorded.
func ReadTrace(record *books.DecisionRecord) (*Task, error) {
	if len(record.Trace) == 0 {
		return nil, nil
	}
	task := new(Task)
	if err := json.Unmarshal(record.Trace, task); err != nil {
		return nil, fmt.Errorf("the trace of decision %s cannot be read: %w", record.ID.Hex(), err)
	}
	return task, nil
}

// Verify runs a decision's recorded inputs through today's prompt or rule, and
// its recorded replies through today's checks. It makes no call.
func Verify(record *books.DecisionRecord, instructions string) Check {
	task, err := ReadTrace(record)
	if err != nil {
		return Check{Checked: true, Difference: err.Error()}
	}
	check, today := Check{Checked: true}, Advice{Action: trade.Hold}
	switch {
	case task != nil && task.Rule != nil:
		today = task.Rule.advice()
	case task != nil && task.Facts != nil:
		check.PromptChanged = len(task.Prompt) != 2 ||
			task.Prompt[0].Content != task.Facts.fixedPart(instructions) ||
			task.Prompt[1].Content != task.Facts.render()
		if advice := task.reparse(); advice != nil {
			today = *advice
		}
	default:
		return Check{}
	}
	if today.Action != record.Action || today.Confidence != record.Confidence {
		check.Difference = fmt.Sprintf("it was %s at %d, and would be %s at %d", record.Action,
			record.Confidence, today.Action, today.Confidence)
	}
	return check
}

// reparse returns the first of the task's replies that is valid today, or nil.
func (t *Task) reparse() *Advice {
	again := Task{Facts: t.Facts}
	for i := 0; i < len(t.Steps) && !again.Done; i++ {
		if step := &t.Steps[i]; step.Failure == "" {
			_ = again.judge(&step.Reply, true) // an invalid reply leaves it open
		}
	}
	return again.Advice
}
