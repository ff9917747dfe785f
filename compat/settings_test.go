package compat

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// plainVariables are the names that settings have beside their ZQ_ ones.
var plainVariables = map[string]string{
	"rpc_url": "RPC_URL", "redis_url": "REDIS_URL", "private_key": "PRIVATE_KEY",
	"vault_address": "VAULT_ADDRESS", "factory_address": "FACTORY_ADDRESS",
	"permission_manager_address": "PERMISSION_MANAGER_ADDRESS", "swap_intent_address": "SWAP_INTENT_ADDRESS",
	"llm.base_url": "OPENAI_BASE_URL", "llm.api_key": "OPENAI_API_KEY",
}

func TestReleasedSettingsRemain(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		p, today := newProgram(t), facts{}
		schema := parseYAML(t, p.run("config", "--schema"))
		today.addSchema(schema, "schema: $", schema)
		defaults := loadSettings(p)
		for _, s := range defaults {
			today["default: "+s.Key] = fmt.Sprintf("%q", s.Value)
		}

		every := r.input(t, filepath.Join("testdata", "every-setting.yaml"))
		files := []string{every}
		for _, name := range []string{"example.yaml", "reference.yaml", "zeroquant.yaml"} {
			files = append(files, r.input(t, filepath.Join(tree(), "configs", name)))
		}
		for _, file := range files {
			for _, s := range loadSettings(p, "--changed", "--config", file) {
				today[filepath.Base(file)+": "+s.Key] = fmt.Sprintf("%q", s.Value)
			}
		}

		values := flatten(t, "", parseYAML(t, readText(t, every)))
		today.addVariables(p, values)
		delete(values, "keystore_file")
		values["private_key"] = strings.Repeat("01", 32)
		if values["guard.keystore_file"] != "" {
			delete(values, "guard.keystore_file")
			delete(values, "chain.confirmations")
			values["guard.private_key"], values["chain.confirm_after"] = strings.Repeat("02", 32), "3m"
		}
		today.addVariables(p, values)

		if recording() {
			for _, s := range defaults {
				require.Contains(t, today, variable(s.Key), "add %s to testdata/every-setting.yaml", s.Key)
			}
		}
		r.keeps(t, "settings.txt", today)
	})
}

type setting struct{ Key, Value, Origin string }

func loadSettings(p program, args ...string) []setting {
	p.t.Helper()
	return decode[[]setting](p.t, p.run(append([]string{"config", "--json"}, args...)...))
}

func variable(key string) string { return "ZQ_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_")) }

// flatten returns each setting of a file as a variable would hold it.
func flatten(t *testing.T, prefix string, section object) map[string]string {
	values := map[string]string{}
	for key, value := range section {
		switch value := value.(type) {
		case object:
			maps.Copy(values, flatten(t, prefix+key+".", value))
		case []any:
			if _, isText := value[0].(string); isText {
				values[prefix+key] = strings.Join(decode[[]string](t, encode(t, value)), ",")
			} else {
				values[prefix+key] = encode(t, value)
			}
		default:
			values[prefix+key] = fmt.Sprint(value)
		}
	}
	return values
}

// addVariables gives the values under their ZQ_ names and under their plain ones,
// the secrets also from files, and notes what each variable was seen to set. The
// schema must have been added, since it tells which settings have a _file form.
func (f facts) addVariables(p program, values map[string]string) {
	for _, form := range []struct{ plain, file bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		var env []string
		for key, value := range values {
			name := variable(key)
			if form.plain && plainVariables[key] != "" {
				name = plainVariables[key]
			}
			if form.file && f["schema: $."+key+"_file as string"] != "" {
				path := filepath.Join(p.t.TempDir(), "secret")
				writeText(p.t, path, value+"\n")
				name, value = name+"_FILE", path
			}
			env = append(env, name+"="+value)
		}
		for _, s := range loadSettings(p.with(env...), "--changed") {
			f[s.Origin] = fmt.Sprintf("sets %s to %q", s.Key, s.Value)
		}
	}
}
