package configs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"zqagent/internal/lists"
	"zqagent/internal/redact"
)

// Limits on what is brought in from outside, since every prompt pays for it.
const (
	inputsMax           = 16
	descriptionBytesMax = 200
	mcpServersMax       = 8
	mcpToolsMax         = 16
)

// Input is a named series of numbers from outside.
type Input struct {
	Name         string         `key:"name" is:"name" doc:"What a strategy's input() and the prompt call it."`
	Description  string         `key:"description" doc:"Tells the model what it is, and its unit. A preset has its own."`
	Push         bool           `key:"push" doc:"Its values are signals, which are sent to POST /signal/NAME/SECRET at signals.listen."`
	Secret       Secret         `key:"secret" is:"signal" doc:"What the sender of those signals must know. It allows nothing else."`
	Preset       string         `key:"preset" oneof:"binance_funding hyperliquid_funding fear_greed" doc:"A public source."`
	Symbol       string         `key:"symbol" doc:"A funding preset's market; by default ETHUSDT on Binance and ETH on Hyperliquid. With a file of several symbols, whose values to read."`
	File         Path           `key:"file" doc:"A file of times and values, which is read again when it changes."`
	Column       string         `key:"column" doc:"The header of the file's values; by default value, or the only column that could hold them."`
	Columns      string         `key:"columns" doc:"What each of the file's columns holds, as in time,-,value or time=2,value=5."`
	Entry        string         `key:"entry" doc:"Which file of a zip, sheet of a workbook or list of a JSON document to read."`
	Timezone     string         `key:"timezone" doc:"The zone of the file's times that name none, as in Europe/Berlin or +02:00; by default UTC."`
	DateOrder    string         `key:"date_order" oneof:"dmy mdy ymd" doc:"The order of the file's dates, where they leave it open."`
	Decimal      string         `key:"decimal" oneof:"point comma" doc:"The file's decimal mark, where its numbers leave it open."`
	URL          Secret         `key:"url" is:"http" doc:"An address that answers with JSON. With a preset, a mirror or proxy."`
	Path         string         `key:"path" doc:"Leads to the number in that JSON, as in data.0.value, or to many, as in data.#.value."`
	TimePath     string         `key:"time_path" doc:"Leads to each number's stamp. Without it the number counts from when it is fetched."`
	APIKey       Secret         `key:"api_key" doc:"That server's key."`
	APIKeyHeader string         `key:"api_key_header" is:"name" doc:"The header that carries the key; by default it is sent as a bearer token."`
	Delay        *time.Duration `key:"delay" max:"365d" doc:"How long after its stamp a value is known; by default 0, and 1h for fear-greed."`
	MaxAge       time.Duration  `key:"max_age" min:"1s" doc:"How long a known value lasts before it counts as missing; by default three of the series' usual steps, and for a signal only the decision that it wakes."`
}

// MCPServer is a Model Context Protocol server, some of whose tools the model may call.
type MCPServer struct {
	Name    string        `key:"name" is:"name" doc:"Starts the names of its tools, as the model sees them."`
	Tools   []string      `key:"tools" doc:"The tools that the model may call. No other is offered."`
	Command Command       `key:"command" doc:"The program to start and its arguments, for a server that speaks over stdio. The arguments are secrets."`
	Env     []Variable    `key:"env" doc:"Its environment, which has none of the agent's."`
	URL     Secret        `key:"url" is:"http" doc:"The address of a server that speaks over HTTP."`
	APIKey  Secret        `key:"api_key" doc:"That server's bearer token."`
	Headers []Header      `key:"headers" doc:"More headers for that server. Their values are secrets."`
	Timeout time.Duration `key:"timeout" min:"10ms" max:"20s" doc:"How long its start, or one call, may take; by default 15s."`
}

// Command is a program and its arguments. It prints and marshals with the arguments masked.
type Command []string

// program returns the command's first word, unless that sets a variable.
func (c Command) program() string {
	if words := strings.Fields(strings.Join(c, " ")); len(words) > 0 && !strings.Contains(words[0], "=") {
		return words[0]
	}
	return ""
}

// String returns the program, and one mask for all that follows it.
func (c Command) String() string {
	if program := c.program(); program != strings.Join(c, " ") {
		return strings.TrimSpace(program + " " + redact.Mask)
	}
	return c.program()
}

// Format masks the arguments under every verb.
func (c Command) Format(f fmt.State, _ rune) { fmt.Fprint(f, c.String()) }

// MarshalText writes the program and a mask.
func (c Command) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// Arguments reveals all that the server's program is told: its arguments, and its
// variables as NAME=value.
func (s MCPServer) Arguments() (arguments []string) {
	if len(s.Command) > 0 {
		// Whoever takes the command for a shell's writes arguments into its first item.
		arguments = append([]string{strings.TrimPrefix(s.Command[0], s.Command.program())}, s.Command[1:]...)
	}
	return append(arguments, s.Environment()...)
}

// Environment reveals the variables, as NAME=value.
func (s MCPServer) Environment() []string {
	return lists.Map(s.Env, func(v Variable) string { return v.Name + "=" + v.Value.Reveal() })
}

// secrets leaves out the names that the agent itself has to say.
func (s MCPServer) secrets() []string {
	return slices.DeleteFunc(redact.ArgumentSecrets(s.Arguments()), func(secret string) bool {
		return secret == s.Name || slices.Contains(s.Tools, secret)
	})
}

// Variable is one variable of a program's environment.
type Variable struct {
	Name  string `key:"name" is:"name" doc:"Its name."`
	Value Secret `key:"value" doc:"Its value."`
}

func (c *Config) checkInputs() error {
	const key = "inputs"
	if len(c.Inputs) > inputsMax {
		return c.Invalid(key, "has %d items; keep at most %d", len(c.Inputs), inputsMax)
	}
	seen := map[string]bool{}
	for i, in := range c.Inputs {
		name, fromJSON := strings.ToLower(in.Name), in.Preset == "" && in.File == "" && !in.Push
		switch {
		case name == "":
			return c.Invalid(key, "item %d has no name; add it", i+1)
		case seen[name]:
			return c.Invalid(key, "%s is listed twice; keep one", in.Name)
		case in.Push && in.Secret == "":
			return c.Invalid(key, "%s is pushed and has no secret; add secret_file, "+
				"and make that file with openssl rand -hex 16", in.Name)
		case !in.Push && in.Secret != "":
			return c.Invalid(key, "%s has a secret, which only a pushed input takes; add push: true", in.Name)
		case in.Push && (in.Preset != "" || in.File != "" || in.URL != "" || in.Delay != nil):
			return c.Invalid(key, "%s is pushed, so it takes no preset, file, url or delay; remove that, "+
				"and give a backtest its file with --input", in.Name)
		case in.Push && c.usesElsewhere(in.Secret):
			return c.Invalid(key, "the secret of %s is also a key or a token of the agent's, and senders "+
				"keep it less safe; make another with openssl rand -hex 16", in.Name)
		case fromJSON && in.URL == "":
			return c.Invalid(key, "%s has no source; give it a preset, a file or a url, or push: true", in.Name)
		case in.File != "" && (in.Preset != "" || in.URL != ""):
			return c.Invalid(key, "%s has a file and another source; keep one, "+
				"and give a backtest its file with --input", in.Name)
		case fromJSON && in.Path == "":
			return c.Invalid(key, "%s has a url and no path; say where its number is, as in data.0.value", in.Name)
		case !fromJSON && (in.Path != "" || in.TimePath != ""):
			return c.Invalid(key, "%s has a path, which only a url of your own takes; remove it, "+
				"or for a file set column", in.Name)
		case in.Symbol != "" && in.File == "" && !strings.HasSuffix(in.Preset, "_funding"):
			return c.Invalid(key, "%s has a symbol, which only a funding preset or a file takes; remove it", in.Name)
		case in.Symbol != "" && in.File == "" && checkText("symbol", in.Symbol) != nil:
			return c.Invalid(key, "the symbol of %s is none; write one such as ETHUSDT", in.Name)
		case in.File == "" && in.Columns+in.Entry+in.Timezone+in.DateOrder+in.Decimal != "":
			return c.Invalid(key, "%s has no file, and only a file takes columns, entry, timezone, "+
				"date_order and decimal; remove them", in.Name)
		case len(in.Description) > descriptionBytesMax:
			return c.Invalid(key, "the description of %s has %d bytes, and every prompt pays for them; "+
				"keep at most %d", in.Name, len(in.Description), descriptionBytesMax)
		}
		seen[name] = true
	}
	return nil
}

// usesElsewhere reports whether a signal's secret is also one that allows more.
func (c *Config) usesElsewhere(secret Secret) bool {
	others := *c
	others.Inputs = nil
	bare := func(text string) string { return strings.TrimPrefix(strings.ToLower(text), "0x") }
	return slices.Contains(lists.Map(others.Secrets(), bare), bare(secret.Reveal()))
}

// serverName leaves room in the 64 characters that model servers allow a tool's name.
var serverName = regexp.MustCompile(`^[a-zA-Z][\w-]{0,15}$`)

func (c *Config) checkMCPServers() error {
	const key = "llm.mcp"
	seen, tools := map[string]bool{}, 0
	for i, server := range c.LLM.MCP {
		tools += len(server.Tools)
		switch {
		case !serverName.MatchString(server.Name):
			return c.Invalid(key, "item %d needs a name of up to 16 letters, digits, "+
				"dashes and underscores; start it with a letter", i+1)
		case seen[server.Name]:
			return c.Invalid(key, "%s is listed twice; keep one", server.Name)
		case (len(server.Command) == 0) == (server.URL == ""):
			return c.Invalid(key, "%s needs either a command or a url; give it one", server.Name)
		case len(server.Tools) == 0:
			return c.Invalid(key, "%s names no tools, and only named ones are offered; list them under tools",
				server.Name)
		case i >= mcpServersMax || tools > mcpToolsMax:
			return c.Invalid(key, "has too many, and every prompt pays for them; "+
				"keep at most %d servers and %d tools in all", mcpServersMax, mcpToolsMax)
		}
		seen[server.Name] = true
	}
	if tools > 0 && c.LLM.MaxSteps < 2 {
		return c.Invalid(key, "llm.max_steps is 1, which allows no tool to be called; raise it, or remove the servers")
	}
	return nil
}
