package notify

import (
	"crypto/sha256"
	"fmt"

	"zqagent/internal/plain"
	"zqagent/operator/report"
	"zqagent/statemgr/books"
)

// question is a waiting buy, as a message carries it.
type question struct {
	report.ApprovalJSON
	// agent tells apart the dry runs of one chat, whose buys can share an id.
	agent   string
	buttons bool
}

// tag stands for the agent's name, which may not fit in a button.
func (r *Reporter) tag() string { return fmt.Sprintf("#%x", sha256.Sum256([]byte(r.Name)))[:17] }

// postForOperator tells of a buy that waits, of one that waits no longer, and of a reload.
func (r *Reporter) postForOperator(c *books.Commit) {
	for _, event := range c.Events {
		switch e := event.(type) {
		case *books.Proposed:
			q := question{report.NewApprovalJSON(&e.Proposal), r.tag(), r.routes.Load().Telegram.Commands}
			q.Reasoning = r.Redact(q.Reasoning)
			r.Post(Message{Event: Approval, Key: q.ID, Text: "APPROVE? " + report.Proposal(&e.Proposal), Data: q})
		case *books.Replied:
			if e.Command == "" {
				r.Post(Message{Event: Expired, Key: e.Decision.Hex(), Text: report.Reply(e.Reply)})
			} else if e.Command == books.CommandReload && !e.Refused {
				r.Post(Message{Event: Reload, Text: plain.Flat(e.Text)})
			}
		}
	}
}
