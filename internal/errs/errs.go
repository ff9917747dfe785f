// Package errs builds errors that match a cause or a kind without quoting it.
package errs

import (
	"errors"
	"fmt"
	"strings"
)

type matching struct {
	text    string
	matches []error
}

func (e *matching) Error() string   { return e.text }
func (e *matching) Unwrap() []error { return e.matches }

// Reword returns an error with that text, in which errors.Is and errors.As find the causes.
func Reword(text string, causes ...error) error { return &matching{text, causes} }

// Markf is fmt.Errorf for an error that also matches kind, without its words.
func Markf(kind error, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return Reword(err.Error(), err, kind)
}

// Join is errors.Join on one line. There must be at least one error.
func Join(separator string, all ...error) error {
	return Reword(strings.ReplaceAll(errors.Join(all...).Error(), "\n", separator), all...)
}
