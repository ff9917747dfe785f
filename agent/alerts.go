package agent

import (
	"fmt"
	"slices"

	"go.uber.org/zap"

	"zqagent/internal/books"
)

// alerts are the troubles that last. One stays up for as long as each cycle
// raises it again.
type alerts struct{ current, previous []books.Alert }

func (s *alerts) begin() { s.previous, s.current = s.current, s.previous[:0] }

func find(list []books.Alert, key string) int {
	return slices.IndexFunc(list, func(a books.Alert) bool { return a.Key == key })
}

// ended returns the alerts that this cycle did not raise again.
func (s *alerts) ended() []books.Alert {
	var over []books.Alert
	for _, alert := range s.previous {
		if find(s.current, alert.Key) < 0 {
			over = append(over, alert)
		}
	}
	return over
}

// keepAll is for a cycle that could not check whether its alerts still hold.
func (s *alerts) keepAll() { s.current = append(s.current, s.ended()...) }

// raise reports a trouble. It is logged and recorded once, as it begins.
func (a *Agent) raise(key, message string) {
	if find(a.alerts.current, key) >= 0 {
		return
	}
	alert := books.Alert{Key: key, Message: a.storable(message), Since: a.now.Unix()}
	if i := find(a.alerts.previous, key); i >= 0 {
		alert.Since = a.alerts.previous[i].Since
	} else {
		a.parts.Log.Warn(alert.Message, zap.String("alert", key))
		_ = a.books.Apply(&books.Failed{Message: alert.Message, Time: alert.Since}) // it is never refused
	}
	a.alerts.current = append(a.alerts.current, alert)
}

// storable makes text from outside fit to store.
func (a *Agent) storable(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%.*s", alertRunesMax, a.parts.Redact(text))
}

// stand is raise for a fault that is recorded already.
func (a *Agent) stand(key, message string, since int64) {
	if i := find(a.alerts.current, key); i >= 0 {
		a.alerts.current = slices.Delete(a.alerts.current, i, i+1) // the newest of a kind stands for all
	} else if find(a.alerts.previous, key) < 0 {
		a.parts.Log.Warn(message, zap.String("alert", key))
	}
	a.alerts.current = append(a.alerts.current, books.Alert{Key: key, Message: a.storable(message), Since: since})
}
