package compat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// document is a JSON Schema, or an OpenAPI description that holds them. It tells
// of the keys that no run happened to produce.
type document object

func parseYAML(t *testing.T, text string) (parsed object) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

// at follows keys from a node, and each $ref on the way. It returns nil if
// there is nothing there.
func (d document) at(node any, keys ...string) object {
	found, _ := node.(object)
	if ref, isRef := found["$ref"].(string); isRef {
		found = d.at(object(d), strings.Split(ref, "/")[1:]...)
	}
	if len(keys) == 0 || found == nil {
		return found
	}
	return d.at(found[keys[0]], keys[1:]...)
}

func list(value any) []any {
	if items, isList := value.([]any); isList || value == nil {
		return items
	}
	return []any{value}
}

// addSchema notes each key's types, choices and bounds.
func (f facts) addSchema(d document, path string, node any) {
	schema := d.at(node)
	if schema == nil {
		return
	}
	for _, kind := range list(schema["type"]) {
		f[fmt.Sprint(path, " as ", kind)] = "allowed"
	}
	for _, choice := range list(schema["enum"]) {
		f[fmt.Sprint(path, " = ", choice)] = "allowed"
	}
	for _, bound := range []string{"minimum", "maximum"} {
		if value, bounded := schema[bound]; bounded {
			f[path+" "+bound] = fmt.Sprint(value)
		}
	}
	for key, property := range d.at(schema, "properties") {
		f.addSchema(d, path+"."+key, property)
	}
	f.addSchema(d, path+"[]", schema["items"])
	f.addSchema(d, path+".*", schema["additionalProperties"])
	for _, combination := range []string{"allOf", "anyOf", "oneOf"} {
		for _, part := range list(schema[combination]) {
			f.addSchema(d, path, part)
		}
	}
}

// addOpenAPI notes each route with its parameters, its body and its answer.
func (f facts) addOpenAPI(d document) {
	for path, operations := range d.at(d["paths"]) {
		for method, node := range d.at(operations) {
			route, operation := "openapi "+strings.ToUpper(method)+" "+path, d.at(node)
			f[route] = "a route"
			for _, node := range list(operation["parameters"]) {
				parameter := d.at(node)
				f.addSchema(d, fmt.Sprint(route, ": ", parameter["in"], " ", parameter["name"]), parameter["schema"])
			}
			f.addSchema(d, route+": body $", d.at(operation, "requestBody", "content", "application/json", "schema"))
			f.addSchema(d, route+": $", d.at(operation, "responses", "200", "content", "application/json", "schema"))
		}
	}
}

func TestOpenAPICheckFollowsReferences(t *testing.T) {
	const text = `
paths:
  /trades:
    get:
      parameters: [{name: limit, in: query, schema: {type: integer, maximum: 500}}]
      responses: {"200": {content: {application/json: {schema: {type: array, items: {$ref: "#/schemas/Trade"}}}}}}
schemas:
  Trade: {properties: {side: {enum: [BUY, SELL]}, gas: {type: string}}}`
	released := facts{}
	released.addOpenAPI(parseYAML(t, text))
	for _, c := range []struct{ old, new, broken string }{
		{"Trade", "Fill", ""},
		{"500", "100", "openapi GET /trades: query limit maximum was 500, and is now 100"},
		{", SELL", "", "openapi GET /trades: $[].side = SELL is gone; it was allowed"},
		{"gas:", "fee:", "openapi GET /trades: $[].gas as string is gone; it was allowed"},
	} {
		today := facts{}
		today.addOpenAPI(parseYAML(t, strings.ReplaceAll(text, c.old, c.new)))
		require.Equal(t, c.broken, strings.Join(breaks(released, today, nil), "\n"))
	}
}
