package configs

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestTheCommittedSchemaIsCurrent(t *testing.T) {
	if *update {
		require.NoError(t, os.WriteFile("schema.json", Schema(), 0o644))
	}
	stored, err := os.ReadFile("schema.json")
	require.NoError(t, err)
	require.Equal(t, string(Schema()), string(stored), "run: go test ./configs -update")
}

// validator judges YAML by the schema, as an editor does.
func validator(t *testing.T) func(text string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return func(text string) error {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(text), &value))
		encoded, err := json.Marshal(value)
		require.NoError(t, err)
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		require.NoError(t, err)
		return schema.Validate(value)
	}
}

func TestTheSchemaAdmitsTheExamplesAndEveryDefault(t *testing.T) {
	validate := validator(t)
	files, err := filepath.Glob("*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NoError(t, validate(string(text)), file)
	}
	for _, s := range settings {
		text := "{" + strings.ReplaceAll(s.key, ".", ": {") + `: ` + s.tag.Get("default") + " " + strings.Repeat("}", 1+strings.Count(s.key, "."))
		assert.NoError(t, validate(text), text)
	}
}

func TestTheSchemaAndTheLoaderAgree(t *testing.T) {
	validate := validator(t)
	for text, good := range map[string]bool{
		"rpc_url: https://a.test":                                     true,
		"rpc_url: [https://a.test, wss://b.test]":                     true,
		"rpc_url: [a.test]":                                           false,
		"vault_address: " + dead:                                      true,
		`vault_address: "0x1234"`:                                     false,
		"interval: 1h30m":                                             true,
		"interval: 60":                                                false,
		"dry_run: no":                                                 false,
		"trading:":                                                    true,
		"trading: {max_hold: 0, stake_amount: 0.5}":                   true,
		"trading: {stake_amount: -1}":                                 false,
		"trading: {stake_amout: 5}":                                   false,
		"trading: {min_confidence: 100}":                              true,
		"trading: {min_confidence: 101}":                              false,
		"trading: {min_confidence: 0.7}":                              false,
		"market: {source: nasdaq}":                                    false,
		"llm: {fallbacks: [{model: a, api_key_file: k}]}":             true,
		"llm: {fallbacks: [{brand: a}]}":                              false,
		`notify: {telegram: {token: "12:ab", chat_id: -1001}}`:        true,
		`notify: {telegram: {token: "12:ab", chat_id: "@a_channel"}}`: false,
		`notify: {telegram: {token: "bot12:ab", chat_id: 1}}`:         false,
	} {
		_, err := load(t, text)
		assert.Equal(t, good, err == nil, "the loader, on %s: %v", text, err)
		err = validate(text)
		assert.Equal(t, good, err == nil, "the schema, on %s: %v", text, err)
	}
}
