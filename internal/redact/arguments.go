package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// secretName matches a flag, a variable or a header that a secret follows.
	secretName   = regexp.MustCompile(`(?i)key|token|secret|pass|auth|credential|bearer`)
	passwordName = regexp.MustCompile(`(?i)(secret|pass(word|phrase|wd)?)$`)
	// argumentPart cuts an argument such as --flag=VALUE, a header, a line for a shell, or JSON.
	argumentPart = regexp.MustCompile(`\w+://[^\s"']+|[^\s"'=:,;&{}\[\]]+`)
	flagName     = regexp.MustCompile(`^--?[a-zA-Z][a-z-]{0,30}$`)
	addressForm  = regexp.MustCompile(`^0x[0-9a-fA-F]{40}$`)
	// everyday matches what the agent itself may have to say: a word, a number, an IP address, a path.
	everyday = regexp.MustCompile(`^(\pL\p{Ll}{0,11}|\d{1,9}(\.\d{1,6}){0,3}|[.~]{0,2}(/[a-z_.-]{1,20}\d?)+/?)$`)
)

// ArgumentSecrets returns what may be a key among a program's arguments, or its variables
// as NAME=VALUE. It leaves out plain words, numbers, paths and addresses, which would be
// masked wherever the agent says them, unless they follow a name such as --api-key.
func ArgumentSecrets(arguments []string) (secrets []string) {
	add := func(name, value string) {
		if strings.Contains(value, "://") && !strings.ContainsFunc(value, unicode.IsSpace) {
			secrets = append(secrets, URLSecrets(value)...)
		} else if mayBeKey(name, value) {
			secrets = append(secrets, value)
		}
	}
	before := ""
	for _, argument := range arguments {
		// A password may hold any character, so it is taken whole as well as in parts.
		if name, value, named := strings.Cut(argument, "="); named && len(argumentPart.FindAllString(name, 2)) == 1 {
			add(name, value)
		}
		if isName(before) {
			add(before, argument)
		}
		parts := argumentPart.FindAllString(argument, -1)
		for i, part := range parts {
			if i > 0 || !variableName.MatchString(argument) {
				add(before, part)
			}
			before = part
		}
		if len(parts) > 1 {
			before = ""
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// variableName matches the start of NAME=VALUE, but not a key that is padded with =.
var variableName = regexp.MustCompile(`^[A-Za-z_][\w.-]{0,63}=[^=]`)

func isName(text string) bool { return strings.HasPrefix(text, "-") && secretName.MatchString(text) }

func mayBeKey(name, value string) bool {
	mixed := strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, unicode.IsDigit)
	switch {
	case flagName.MatchString(value) || addressForm.MatchString(value):
		return false
	case passwordName.MatchString(name):
		return value != ""
	case len(value) < keyBytesMin:
		return mixed && len(value) >= shortBytes
	}
	return secretName.MatchString(name) || secretName.MatchString(value) || !everyday.MatchString(value)
}

// ForArguments returns a Redactor for a program's own errors. It masks every part of its
// arguments but the flags, since there a plain word may be a key too.
func ForArguments(arguments []string) *Redactor {
	const partBytesMin = 4
	r := New(ArgumentSecrets(arguments)...)
	for _, argument := range arguments {
		for _, part := range argumentPart.FindAllString(variableValue(argument), -1) {
			if len(part) >= partBytesMin && !flagName.MatchString(part) {
				r.Add(part)
			}
		}
	}
	return r
}

// variableValue returns the value of NAME=VALUE, and any other argument as it is.
func variableValue(argument string) string {
	if _, value, _ := strings.Cut(argument, "="); variableName.MatchString(argument) {
		return value
	}
	return argument
}
