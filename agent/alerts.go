package agent

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"zqagent/statemgr/books"
)

// alerts are the troubles that last. One stays up for as long as each cycle raises it again.
type alerts struct {
	*shared
	now               time.Time
	current, previous []books.Alert
}

func (a *alerts) begin(now time.Time) { a.now, a.previous, a.current = now, a.current, a.previous[:0] }

func indexOfAlert(list []books.Alert, key string) int {
	return slices.IndexFunc(list, func(a books.Alert) bool { return a.Key == key })
}

func (a *alerts) raised(key string) bool { return indexOfAlert(a.current, key) >= 0 }

// stands reports whether this cycle or the one before has raised an alert.
func (a *alerts) stands(key string) bool { return a.raised(key) || indexOfAlert(a.previous, key) >= 0 }

// raise reports a trouble. It is logged and recorded once, as it begins.
func (a *alerts) raise(key, message string) {
	if a.raised(key) {
		return
	}
	alert := books.Alert{Key: key, Message: a.storable(message), Since: a.now.Unix()}
	if i := indexOfAlert(a.previous, key); i >= 0 {
		alert.Since = a.previous[i].Since
	} else {
		a.parts.Log.Warn(alert.Message, zap.String("alert", key))
		_ = a.books.Apply(&books.Failed{Message: alert.Message, Time: alert.Since}) // it is never refused
	}
	a.current = append(a.current, alert)
}

// raiseRecorded is raise for a fault that the books already have. The newest with a key stands for all.
func (a *alerts) raiseRecorded(key, message string, since int64) {
	if i := indexOfAlert(a.current, key); i >= 0 {
		a.current = slices.Delete(a.current, i, i+1)
	} else if indexOfAlert(a.previous, key) < 0 {
		a.parts.Log.Warn(message, zap.String("alert", key))
	}
	a.current = append(a.current, books.Alert{Key: key, Message: a.storable(message), Since: since})
}

// ended returns the alerts that this cycle did not raise again.
func (a *alerts) ended() (over []books.Alert) {
	for _, alert := range a.previous {
		if !a.raised(alert.Key) {
			over = append(over, alert)
		}
	}
	return over
}

// keepAll is for a cycle that could not check whether its alerts still hold.
func (a *alerts) keepAll() { a.current = append(a.current, a.ended()...) }
