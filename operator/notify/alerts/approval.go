package alerts

import (
	"crypto/sha256"
	"fmt"

	"zqagent/internal/plain"
	"zqagent/operator/notify"
	"zqagent/operator/report"
	"zqagent/statemgr/books"
)

// The events of the operator's own business.
const (
	approvalEvent notify.Event = "approval"
	expiredEvent  notify.Event = "expired"
	reloadEvent   notify.Event = "reload"
)

// question is a waiting buy, as a message carries it.
type question struct {
	report.ApprovalJSON
	// agent tells apart the dry runs of one chat, whose buys can share an id.
	agent   string
	buttons bool
}

// Buttons are for Telegram.
func (q question) Buttons() [][2]string {
	if !q.buttons {
		return nil
	}
	args := " " + q.ID[:18] + " " + q.agent
	return [][2]string{{"Approve", "approve" + args}, {"Reject", "reject" + args}}
}

// tag stands for the agent's name, which may not fit in a button.
func (r *reporter) tag() string { return fmt.Sprintf("#%x", sha256.Sum256([]byte(r.name)))[:17] }

// postForOperator tells of a buy that waits, of one that waits no longer, and of a reload.
func (r *reporter) postForOperator(c *books.Commit) {
	for _, event := range c.Events {
		switch e := event.(type) {
		case *books.Proposed:
			q := question{report.NewApprovalJSON(&e.Proposal), r.tag(), r.routes.Load().notify.Telegram.Commands}
			q.Reasoning = r.member.App.Redact.String(q.Reasoning)
			r.post(notify.Message{Event: approvalEvent, Key: q.ID, Text: "APPROVE? " + report.Proposal(&e.Proposal), Data: q})
		case *books.Replied:
			if e.Command == "" {
				r.post(notify.Message{Event: expiredEvent, Key: e.Decision.Hex(), Text: report.Reply(e.Reply)})
			} else if e.Command == books.CommandReload && !e.Refused {
				r.post(notify.Message{Event: reloadEvent, Text: plain.Flat(e.Text)})
			}
		}
	}
}
