package llm

import "net/http"

// formats are the response formats, strictest first.
var formats = []string{"json_schema", "json_object", "none"}

// Places in formats.
const (
	formatObject = 1
	formatNone   = 2
)

// The adaptations, as replies, logs and reports word them.
const (
	useCompletionTokens = "max_completion_tokens replaces max_tokens"
	dropTemperature     = "temperature is left out"
	dropEffort          = "reasoning_effort is left out"
	useNoEffort         = "reasoning_effort is none beside tools"
	dropFormat          = "no response format is asked for beside tools"
	useFormat           = "the response format is "
	dropToolChoice      = "tool_choice is left out"
	dropTools           = "no tools are offered"
	dropToolsForEffort  = dropTools +
		", since the model takes none while it reasons (remove llm.reasoning_effort to have them)"
	dropToolsOnce  = dropTools + " in this call"
	useResponses   = "the Responses API is used"
	leaveResponses = "Chat Completions is used, since the server lacks the Responses API"
	dropSystem     = "the system message is sent as the user's"
	fillThinking   = "every turn of the model is sent back with some reasoning_content"
)

// dialect is what a server has been found to refuse.
type dialect struct {
	format int
	// responses is set to use the Responses API, and apiFixed once that is not to change.
	responses, apiFixed bool
	completionTokens    bool // max_completion_tokens in place of max_tokens
	// noTemperatureReasoning spares the calls that ask for no thinking, which some models
	// do allow a temperature. Otherwise one summary would change every later decision.
	noTemperature, noTemperatureReasoning bool
	// noTools is set with effortForbidsTools too.
	noTools, effortForbidsTools bool
	noToolChoice                bool
	noFormatWithTools           bool
	noSystem                    bool
	noEffort                    bool
	// toolsUnreasoned is set where tools need a reasoning_effort of "none".
	toolsUnreasoned bool
	thinkingAlways  bool
}

func (s *server) currentDialect() dialect {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dialect
}

// adapt gives up what the server refused, if the call used it, and says what
// that was. It returns "" when the fault is of another kind.
func (s *server) adapt(x *exchange, f *fault) string {
	// llama.cpp refuses tools with a 500.
	refusal := f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity ||
		f.status == http.StatusNotFound || f.status == http.StatusMethodNotAllowed || f.mentions("--jinja")
	tools := f.mentions("tool", "function call", "--jinja", "encrypted")
	switch {
	case !refusal || !x.chatted:
		return ""
	case f.misgenerated() && x.usedTools:
		return dropToolsOnce
	case f.misgenerated():
		return ""
	}
	// Only a server that says so of a fresh request takes no tools at all.
	lasting := !x.midTask && f.mentions("support", "require", "enable", "not allowed", "not permitted",
		"unknown", "unrecognized", "unavailable", "not available", "no endpoints")
	noSuchPath := f.status == http.StatusMethodNotAllowed || f.status == http.StatusNotFound && !f.mentions("model")
	effort := f.mentions("reasoning_effort", "reasoning effort", "support thinking")
	format := f.mentions("response_format", "response format", "schema", "json_object", "mime type",
		"json mode", "structured output", "grammar")

	s.mu.Lock()
	defer s.mu.Unlock()
	switch d := &s.dialect; {
	case !x.dialect.responses && !x.dialect.apiFixed && f.mentions("responses api", "v1/responses"):
		d.responses = !d.apiFixed
		return useResponses
	case x.dialect.responses && !x.dialect.apiFixed && noSuchPath:
		d.responses, d.apiFixed = false, true
		return leaveResponses
	case !x.dialect.completionTokens && f.mentions("max_completion_tokens", "maxcompletiontokens"):
		d.completionTokens = true
		return useCompletionTokens
	case x.usedTemperature && f.mentions("temperature"):
		d.noTemperatureReasoning, d.noTemperature = true, d.noTemperature || x.unreasoned
		return dropTemperature
	case x.usedTools && !x.dialect.thinkingAlways && f.mentions("reasoning_content"):
		d.thinkingAlways = true
		return fillThinking
	case x.usedTools && tools && effort && x.client.opts.Effort == "" && !x.dialect.toolsUnreasoned:
		d.toolsUnreasoned = true
		return useNoEffort
	case x.usedEffort && effort && !tools:
		d.noEffort = true
		return dropEffort
	case x.usedTools && x.usedFormat && tools && format:
		d.noFormatWithTools = true
		return dropFormat
	case x.usedToolChoice && f.mentions("tool_choice"):
		d.noToolChoice = true
		return dropToolChoice
	case x.usedTools && tools && effort && x.usedEffort && !x.unreasoned:
		d.noTools, d.effortForbidsTools = true, true
		return dropToolsForEffort
	case x.usedTools && tools && !lasting:
		return dropToolsOnce
	case x.usedTools && tools:
		d.noTools = true
		return dropTools
	case x.usedFormat && format:
		d.format = max(d.format, x.dialect.format+1)
		return useFormat + formats[d.format]
	case !x.dialect.noSystem && f.mentions("system role", "'system'", "system message", "developer instruction"):
		d.noSystem = true
		return dropSystem
	}
	return ""
}

// adaptations lists how the call differed from its request and the settings.
func (x *exchange) adaptations(req *Request) (made []string) {
	add := func(applies bool, text string) {
		if applies {
			made = append(made, text)
		}
	}
	d, tools, schema := &x.dialect, len(req.Tools) > 0, req.Schema != nil
	add(d.responses && !d.apiFixed, useResponses)
	add(d.completionTokens && !d.responses, useCompletionTokens)
	add(x.server.sendsTemperature && !x.usedTemperature, dropTemperature)
	add(x.toolless, dropToolsOnce)
	add(d.noEffort && x.client.opts.Effort != "", dropEffort)
	add(x.usedTools && d.toolsUnreasoned && x.unreasoned, useNoEffort)
	add(tools && d.noTools && !d.effortForbidsTools, dropTools)
	add(tools && d.effortForbidsTools, dropToolsForEffort)
	add(tools && req.Final && d.noToolChoice, dropToolChoice)
	add(schema && x.usedTools && d.noFormatWithTools, dropFormat)
	add(schema && d.format != x.server.firstFormat, useFormat+formats[d.format])
	add(d.noSystem, dropSystem)
	add(x.usedTools && d.thinkingAlways, fillThinking)
	return made
}
