package notify

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"zqagent/internal/plain"
	"zqagent/statemgr/books"
)

// quietMax is the longest that a trouble must stay away to count as over. One
// that stays away this long after that starts with a clean record.
const quietMax = time.Hour

// Troubles turns the active alerts into few messages: one as a trouble begins, a reminder now and
// then, and one when it has stayed away. One goroutine uses it.
type Troubles struct {
	// RecoverAfter is how long a trouble must stay away. It doubles each time that
	// the trouble returns soon after its recovery was told.
	RecoverAfter time.Duration
	// RemindAfter is the time between reminders; 0 is never.
	RemindAfter time.Duration

	known map[string]*trouble
}

type trouble struct {
	message string
	// goneAt is zero while the trouble is active, and overAt until its end is reported.
	since, toldAt, goneAt, overAt time.Time
	quiet                         time.Duration
	returns                       int
}

// Inherit takes over the alerts that an earlier process left, so that their end
// is told. Those that still stand are told again.
func (t *Troubles) Inherit(alerts []books.Alert) {
	t.known = map[string]*trouble{}
	for _, alert := range alerts {
		t.known[alert.Key] = &trouble{message: alert.Message, since: time.Unix(alert.Since, 0), quiet: t.RecoverAfter}
	}
}

// Keep forgets every trouble but one. The copy that holds the lease reports the rest.
func (t *Troubles) Keep(key string) {
	maps.DeleteFunc(t.known, func(other string, _ *trouble) bool { return other != key })
}

// Raise notes that a trouble is active, and leaves the others as they were.
func (t *Troubles) Raise(now time.Time, alert books.Alert) []Message {
	if t.known == nil {
		t.known = map[string]*trouble{}
	}
	known := t.known[alert.Key]
	switch {
	case known == nil || known.forgotten(now):
		known = &trouble{since: now, quiet: t.RecoverAfter}
	case !known.overAt.IsZero():
		known = &trouble{since: now, quiet: min(2*known.quiet, quietMax)}
	case !known.goneAt.IsZero():
		known.returns++
	}
	t.known[alert.Key], known.message, known.goneAt = known, alert.Message, time.Time{}
	text := "ALERT: " + alert.Message
	if !known.toldAt.IsZero() {
		if t.RemindAfter == 0 || now.Sub(known.toldAt) < t.RemindAfter {
			return nil
		}
		text = fmt.Sprintf("STILL, after %s: %s", plain.Duration(now.Sub(known.since)), alert.Message)
	}
	known.toldAt = now
	return []Message{{Event: Alert, Key: alert.Key, Text: plain.Flat(text)}}
}

func (k *trouble) forgotten(now time.Time) bool {
	return !k.overAt.IsZero() && now.Sub(k.overAt) >= quietMax
}

// See takes all the active alerts, and returns the messages that are due.
func (t *Troubles) See(now time.Time, active []books.Alert) (messages []Message) {
	for _, alert := range active {
		messages = append(messages, t.Raise(now, alert)...)
	}
	for _, key := range slices.Sorted(maps.Keys(t.known)) {
		known := t.known[key]
		if !known.overAt.IsZero() || hasAlert(active, key) {
			continue
		}
		if known.goneAt.IsZero() {
			known.goneAt = now
		}
		if now.Sub(known.goneAt) >= known.quiet {
			known.overAt = now
			messages = append(messages, Message{Event: Recovered, Key: key, Text: known.recovery()})
		}
	}
	return messages
}

// Finish returns the recoveries that still wait to be told, which no later
// process would know of.
func (t *Troubles) Finish() (messages []Message) {
	for _, key := range slices.Sorted(maps.Keys(t.known)) {
		if known := t.known[key]; !known.goneAt.IsZero() && known.overAt.IsZero() {
			messages = append(messages, Message{Event: Recovered, Key: key, Text: known.recovery()})
		}
	}
	t.known = nil
	return messages
}

func (k *trouble) recovery() string {
	lasted := plain.Duration(k.goneAt.Sub(k.since))
	if k.returns > 0 {
		lasted += fmt.Sprintf(", on and off %d times", k.returns+1)
	}
	return plain.Flat(fmt.Sprintf("Recovered after %s. It was: %s", lasted, k.message))
}

func hasAlert(alerts []books.Alert, key string) bool {
	return slices.ContainsFunc(alerts, func(a books.Alert) bool { return a.Key == key })
}
