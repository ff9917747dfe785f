package strategy

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"zqagent/decision/strategy/formula"
	"zqagent/internal/lists"
	"zqagent/market"
)

type (
	object = map[string]any
	names  = []string
)

// Schema returns the JSON Schema of a strategy file, for editors. It takes the
// settings that a strategy may give from the schema of a settings file. It judges
// a file's shape, and only Parse its expressions.
func Schema(settingsSchema []byte) ([]byte, error) {
	settings, err := settableSchema(settingsSchema)
	if err != nil {
		return nil, err
	}
	number := object{"type": "number"}
	param := closed(object{
		"value": number, "min": number, "max": number, "step": object{"type": "number", "exclusiveMinimum": 0},
	})
	param["type"], param["required"] = names{"number", "object"}, names{"value"}
	param["dependencies"] = object{"min": names{"max"}, "max": names{"min"}, "step": names{"min", "max"}}
	functions := "Functions: " + strings.Join(formula.Functions(), ", ") + "."
	properties := object{
		"description": object{"type": names{"string", "null"}, "description": "What the strategy does, in a sentence."},
		"timeframe": object{
			"type": "string", "pattern": market.TimeframePattern,
			"description": "The length of a candle, such as 15m, 4h, 1d or 1w. It wins over trading.timeframe.",
		},
		"params": named("Named numbers. Give one a range with {value: 20, min: 10, max: 100, step: 5}.", param),
		"values": named("Named expressions, which the rules can use and each decision shows.",
			object{"type": names{"string", "number", "boolean"}, "description": functions}),
		"max_buys": object{
			"type": names{"integer", "string"}, "minimum": 1, "maximum": maxBuysMax, "default": 1,
			"description": "How many buys one position may have.",
		},
		"rebalance_pct": object{"type": names{"number", "string"}, "minimum": 0, "maximum": 100,
			"default": rebalancePctDefault,
			"description": "Trades to the weight only when it differs from the share held by more than " +
				"this percentage of the larger."},
		"settings": settings,
	}
	for _, k := range keys {
		rule := object{"type": names{"string", "number"}, "exclusiveMinimum": 0}
		switch k.unit {
		case Boolean:
			rule = object{"type": names{"string", "boolean"}}
		case Number:
			rule = object{"type": names{"string", "number"}, "minimum": 0, "maximum": 1}
		}
		rule["description"], rule["minLength"] = k.doc, 1
		properties[k.name] = rule
	}
	requires := func(name string) object { return object{"required": names{name}} }
	schema := closed(properties)
	schema["$schema"], schema["title"], schema["type"] = "http://json-schema.org/draft-07/schema#",
		"zqagent strategy", "object"
	weights := []object{requires("weight"), requires("portfolio_weight")}
	without := func(others ...string) object { return object{"not": object{"anyOf": lists.Map(others, requires)}} }
	schema["anyOf"] = append([]object{requires("enter")}, weights...)
	schema["dependencies"] = object{
		"rebalance_pct": object{"anyOf": weights}, "add_at": names{"max_buys"}, "weight": without(notWithWeight...),
		"portfolio_weight": without(append(names{"weight"}, notWithWeight...)...),
	}
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

// closed is a section with only these keys.
func closed(properties object) object {
	return object{"type": names{"object", "null"}, "properties": properties, "additionalProperties": false}
}

// named is a section whose keys the user names.
func named(description string, each object) object {
	return object{
		"type": names{"object", "null"}, "description": description, "maxProperties": namesMax,
		"additionalProperties": each,
		"propertyNames": object{
			"pattern": namePattern.String(), "not": object{"enum": slices.Concat(formula.Reserved(), grammar)},
		},
	}
}

func settableSchema(settingsSchema []byte) (object, error) {
	var all struct {
		Properties map[string]struct{ Properties object }
	}
	if err := json.Unmarshal(settingsSchema, &all); err != nil {
		return nil, err
	}
	sections := object{}
	for name, section := range all.Properties {
		maps.DeleteFunc(section.Properties, func(key string, _ any) bool {
			return !slices.Contains(Settable, name+"."+key)
		})
		if len(section.Properties) > 0 {
			sections[name] = closed(section.Properties)
		}
	}
	settings := closed(sections)
	settings["description"] = "Defaults for exits, protections and learning. " +
		"The settings file and the environment override them."
	return settings, nil
}
