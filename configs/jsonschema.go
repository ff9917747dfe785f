package configs

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

type object = map[string]any

const durationPattern = `^(0|(\d+(\.\d+)? ?(ms|s|m|h|d|w) ?)+)$`

// Schema returns the JSON Schema of a settings file, for editors. It judges
// each value alone; Load also judges them together.
func Schema() []byte {
	schema := sectionSchema(reflect.TypeFor[Config]())
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "zqagent settings"
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		panic(err) // a bound or default in the tags is wrong
	}
	return append(text, '\n')
}

// sectionSchema admits null throughout, since a key without a value keeps its default.
func sectionSchema(section reflect.Type) object {
	properties := object{}
	for field := range section.Fields() {
		key, ok := field.Tag.Lookup("key")
		if !ok {
			continue
		}
		value := valueSchema(field.Type, field.Tag)
		if doc := field.Tag.Get("doc"); doc != "" {
			value["description"] = doc
		}
		if text, ok := field.Tag.Lookup("default"); ok {
			value["default"] = defaultValue(field.Type, text)
		}
		properties[key] = value
		if isSecret(field.Type) {
			properties[key+fileSuffix] = object{
				"type": orNull("string"), "description": "A file that holds " + key + ".",
			}
		}
	}
	return object{"type": orNull("object"), "properties": properties, "additionalProperties": false}
}

func orNull(types ...string) []string { return append(types, "null") }

func valueSchema(t reflect.Type, tag reflect.StructTag) object {
	switch t {
	case reflect.TypeFor[common.Address]():
		// Without quotes, an editor takes an address for a number.
		return object{"type": orNull("string", "number"), "pattern": `^0x[0-9a-fA-F]{40}$`}
	case reflect.TypeFor[time.Duration]():
		return object{"type": orNull("string", "integer"), "pattern": durationPattern, "minimum": 0, "maximum": 0}
	case reflect.TypeFor[Decimal]():
		return object{"type": orNull("string", "number"), "pattern": plainNumber.String(), "minimum": 0}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return valueSchema(t.Elem(), tag)
	case reflect.Struct:
		return sectionSchema(t)
	case reflect.Slice:
		return object{"type": orNull("array", "string"), "items": valueSchema(t.Elem(), tag), "maxItems": listItemsMax}
	case reflect.Map:
		return object{"type": orNull("object", "string"), "additionalProperties": object{"type": "number"}}
	case reflect.Bool:
		return object{"type": orNull("boolean")}
	case reflect.Int, reflect.Uint64:
		return numberSchema("integer", tag)
	case reflect.Float64:
		return numberSchema("number", tag)
	}
	return textSchema(tag)
}

func numberSchema(kind string, tag reflect.StructTag) object {
	schema := object{"type": orNull(kind), "minimum": 0}
	for bound, keyword := range map[string]string{"min": "minimum", "max": "maximum"} {
		if text := tag.Get(bound); text != "" {
			schema[keyword] = json.Number(text)
		}
	}
	return schema
}

func textSchema(tag reflect.StructTag) object {
	var choices []any
	for choice := range strings.FieldsSeq(tag.Get("oneof")) {
		choices = append(choices, choice)
	}
	if choices != nil {
		return object{"enum": append(choices, nil)}
	}
	schema, is := object{"type": orNull("string")}, tag.Get("is")
	if is == "chat" || is == "key" {
		schema["type"] = orNull("string", "number")
	}
	if pattern := textPatterns[is].pattern; pattern != "" {
		schema["pattern"] = pattern
	}
	return schema
}

func defaultValue(t reflect.Type, text string) any {
	switch {
	case t.Kind() == reflect.Slice:
		return strings.Split(text, ",")
	case t.Kind() == reflect.String, t == reflect.TypeFor[time.Duration]():
		return text
	}
	return json.RawMessage(text)
}
