package redact

import (
	"encoding/json"
	"regexp"
)

var (
	document = regexp.MustCompile(`^\s*[{\[]`)
	// jsonString matches a string of valid JSON, and the colon after one that is a key.
	jsonString = regexp.MustCompile(`("(?:[^"\\]|\\.)*")(\s*:)?`)
	// fieldName matches the keys that the program writes itself, as in total_trades and ema_24.
	fieldName = regexp.MustCompile(`^"[a-z]+(_[a-z0-9]+)*"$`)
)

// JSON masks a document only inside its strings, so that it stays valid and keeps its
// figures and field names. Text that is no JSON object or array is masked as String does.
func (r *Redactor) JSON(text []byte) []byte {
	masked := r.String(string(text))
	switch {
	case masked == string(text):
		return text
	case !document.Match(text) || !json.Valid(text):
		return []byte(masked)
	}
	return jsonString.ReplaceAllFunc(text, func(match []byte) []byte {
		parts := jsonString.FindSubmatch(match)
		var value string
		_ = json.Unmarshal(parts[1], &value) // the document is valid
		hidden := r.String(value)
		if hidden == value || len(parts[2]) > 0 && fieldName.Match(parts[1]) {
			return match
		}
		return append([]byte(`"`+jsonEscape(hidden, false)+`"`), parts[2]...)
	})
}
