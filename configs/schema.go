package configs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/lists"
	"zqagent/internal/redact"
)

const (
	variablePrefix = "ZQ_"
	fileSuffix     = "_file"
)

// setting is one key, as its field's tags describe it.
type setting struct {
	key    string
	index  []int
	typ    reflect.Type
	tag    reflect.StructTag
	secret bool
}

var settings = settingsOf(reflect.TypeFor[Config](), "", nil)

func settingsOf(section reflect.Type, prefix string, index []int) []setting {
	var found []setting
	for field := range section.Fields() {
		key, ok := field.Tag.Lookup("key")
		if !ok {
			continue
		}
		at := slices.Concat(index, field.Index)
		if field.Type.Kind() == reflect.Struct {
			found = append(found, settingsOf(field.Type, prefix+key+".", at)...)
			continue
		}
		found = append(found, setting{prefix + key, at, field.Type, field.Tag, isSecret(field.Type)})
	}
	return found
}

func isSecret(t reflect.Type) bool {
	return t == reflect.TypeFor[Secret]() || t == reflect.TypeFor[[]Secret]()
}

func (c *Config) field(s setting) reflect.Value {
	return reflect.ValueOf(c).Elem().FieldByIndex(s.index)
}

func (s setting) isURL() bool {
	return slices.Contains([]string{"node", "redis", "http"}, s.tag.Get("is"))
}

// holdsRecords reports whether the setting is a list of mappings.
func (s setting) holdsRecords() bool {
	return s.typ.Kind() == reflect.Slice && s.typ.Elem().Kind() == reflect.Struct
}

// variables returns the variables that set it, the strongest first.
func (s setting) variables() []string {
	names := []string{variablePrefix + strings.ToUpper(strings.ReplaceAll(s.key, ".", "_"))}
	if plain := s.tag.Get("env"); plain != "" {
		names = append(names, plain)
	}
	return names
}

func findSetting(among []setting, key string) (setting, bool) {
	return lists.Find(among, func(s setting) bool { return s.key == key })
}

// Setting is one key's value in force, fit to be shown.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"` // secrets masked; empty when not set
	// Origin is a file and line, a variable, a place in the strategy, "default" or
	// "default with a strategy".
	Origin string `json:"origin"`
}

// Settings lists every setting, with where its value came from.
func (c *Config) Settings() []Setting {
	list := make([]Setting, len(settings))
	for i, s := range settings {
		list[i] = Setting{s.key, show(s, c.field(s)), "default"}
		if origin := c.origins[s.key]; origin != "" {
			list[i].Origin = origin
		}
	}
	return list
}

// Explicit reports whether a setting's value is the user's, from the file or the
// environment, and neither a default nor the strategy's.
func (c *Config) Explicit(key string) bool { return c.explicit[key] }

func show(s setting, v reflect.Value) string {
	var parts []string
	switch {
	case v.IsZero() && s.tag.Get("default") == "":
		return ""
	case v.Kind() == reflect.Pointer:
		s.tag = `default:"0"` // a zero that was asked for is shown
		return show(s, v.Elem())
	case v.Kind() == reflect.Slice && v.Type() != reflect.TypeFor[Command]():
		for i := range v.Len() {
			parts = append(parts, show(s, v.Index(i)))
		}
		return strings.Join(parts, ", ")
	case v.Kind() == reflect.Struct:
		for _, part := range settingsOf(v.Type(), "", nil) {
			if text := show(part, v.FieldByIndex(part.index)); text != "" {
				parts = append(parts, part.key+": "+text)
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case s.isURL() && (s.secret || len(redact.URLSecrets(v.String())) > 0):
		return redact.URL(v.String())
	}
	switch value := v.Interface().(type) {
	case time.Duration:
		return formatDuration(value)
	case map[string]float64:
		return showParams(value)
	case common.Address:
		return value.Hex()
	default:
		return fmt.Sprint(value)
	}
}

func isSection(among []setting, key string) bool {
	return slices.ContainsFunc(among, func(s setting) bool { return strings.HasPrefix(s.key, key+".") })
}
