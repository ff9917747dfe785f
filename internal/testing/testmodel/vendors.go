package testmodel

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// Vendors wrap a script in what one kind of server refuses, and in the way that
// it dresses its replies.
var Vendors = map[string]func(Script) Script{
	"OpenAI":                    openAI,
	"OpenAI reasoning":          func(s Script) Script { return reasoning(openAI(s)) },
	"OpenAI newest":             newestOpenAI,
	"Ollama or vLLM with tools": schemaSilencesTools,
	"Azure":                     func(s Script) Script { return reasoning(openAI(s)) },
	"OpenRouter":                openRouter,
	"DeepSeek":                  deepSeek,
	"Anthropic":                 anthropic,
	"Gemini":                    gemini,
	"Ollama":                    ollama,
	"vLLM":                      vLLM,
	"llama.cpp":                 llamaCpp,
}

func refuse(message string) Reply { return Fail(http.StatusBadRequest, "", message) }

func (r Request) calledWithout(lacks func(Message) bool) bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return len(m.Calls) > 0 && lacks(m) })
}

func openAI(script Script) Script {
	return func(r Request) Reply {
		open := 0
		for _, m := range r.Messages {
			if open += len(m.Calls); m.Role == "tool" {
				open--
			}
		}
		switch {
		case r.Format.Type == "json_object" && !strings.Contains(strings.ToLower(r.Prompt()), "json"):
			return refuse("'messages' must contain the word 'json' in some form, " +
				"to use 'response_format' of type 'json_object'.")
		case open != 0:
			return refuse("An assistant message with 'tool_calls' must be followed by messages responding " +
				"to each call.")
		}
		return script(r)
	}
}

func reasoning(script Script) Script {
	return func(r Request) Reply {
		switch {
		case r.MaxTokens > 0:
			return Fail(http.StatusBadRequest, "unsupported_parameter",
				"Unsupported parameter: 'max_tokens' is not supported with this model. "+
					"Use 'max_completion_tokens' instead.")
		case r.Temperature != nil && *r.Temperature != 1:
			return Fail(http.StatusBadRequest, "unsupported_value",
				"Unsupported value: 'temperature' does not support 0 with this model. "+
					"Only the default (1) value is supported.")
		}
		return script(r)
	}
}

// openRouter fails its first generation, inside a 200. Its provider takes no temperature,
// which it says in a wrapped error, and demands its reasoning back.
func openRouter(script Script) Script {
	wrapped := func(message string) Reply {
		body, _ := json.Marshal(object{
			"error": object{
				"code": http.StatusBadRequest, "message": "Provider returned error",
				"metadata": object{"raw": refuse(message).Body},
			},
		})
		return Reply{Status: http.StatusBadRequest, Body: string(body)}
	}
	return func(r Request) Reply {
		switch {
		case r.N == 0:
			return Reply{Status: http.StatusOK, Body: `{"error":{"code":502,"message":"Provider returned error"}}`}
		case r.Temperature != nil:
			return wrapped("`temperature` is deprecated for this model.")
		case r.calledWithout(func(m Message) bool { return !strings.Contains(string(m.Details), "sealed") }):
			return wrapped("A part is missing its thought_signature.")
		}
		reply := script(r)
		reply.Details = json.RawMessage(`[{"type":"reasoning.encrypted","data":"sealed"}]`)
		return reply
	}
}

func deepSeek(script Script) Script {
	return func(r Request) Reply {
		switch {
		case r.Format.Type == "json_schema":
			return refuse("This response_format type is unavailable now")
		case len(r.Tools) > 0 && slices.ContainsFunc(r.Messages,
			func(m Message) bool { return m.Role == "assistant" && m.Thinking == "" }):
			return refuse("The reasoning_content in the thinking mode must be passed back to the API.")
		}
		reply := openAI(script)(r)
		if reply.Thinking = "Let me think."; reply.Status != 0 {
			return reply
		}
		return Reply{Status: http.StatusOK, Body: "\n\n\n" + reply.encode(r)} // blank lines while queued
	}
}

func anthropic(script Script) Script {
	return func(r Request) Reply {
		switch {
		case r.Format.Type == "json_object":
			return refuse("response_format.type: Input should be 'json_schema'")
		case r.Format.Type == "json_schema" && !r.Format.Schema.Strict:
			return refuse("response_format.json_schema.strict: Input should be True")
		case r.Temperature != nil:
			return refuse("`temperature` is deprecated for this model.")
		}
		return script(r)
	}
}

func gemini(script Script) Script {
	fail := func(message string) Reply {
		body, _ := json.Marshal([]object{
			{"error": object{"code": http.StatusBadRequest, "message": message, "status": "INVALID_ARGUMENT"}},
		})
		return Reply{Status: http.StatusBadRequest, Body: string(body)}
	}
	return func(r Request) Reply {
		switch {
		case strings.Contains(r.Body, `"seed":`), strings.Contains(r.Body, `"frequency_penalty":`):
			return fail("Invalid JSON payload received. Unknown name")
		case len(r.Tools) > 0 && r.Format.Type != "":
			return fail("Function calling with a response mime type: 'application/json' is unsupported")
		case r.calledWithout(func(m Message) bool { return !strings.Contains(string(m.Calls[0].Extra), "signed") }):
			return fail("A part is missing its thought_signature.")
		}
		reply := script(r)
		reply.Signature = "signed"
		return reply
	}
}

// ollama stands for a model without tools. It also refuses what the real server
// silently gets wrong, so that a test notices.
func ollama(script Script) Script {
	return func(r Request) Reply {
		switch {
		case len(r.Tools) > 0:
			return refuse("library/" + r.Model + " does not support tools")
		case r.Effort != "":
			return refuse(`"` + r.Model + `" does not support thinking`)
		case r.MaxTokens == 0 || r.Temperature == nil:
			return Fail(http.StatusTeapot, "", "the reply would be unbounded, or sampled at 1.0")
		}
		reply := script(r)
		reply.Content = "```json\n" + reply.Content + "\n```"
		return reply
	}
}

// schemaSilencesTools holds the model to the response format, which no tool call fits.
func schemaSilencesTools(script Script) Script {
	return func(r Request) Reply {
		if r.Format.Type != "" {
			r.Tools = nil
		}
		return script(r)
	}
}

// vLLM runs without a reasoning parser and without a tool parser.
func vLLM(script Script) Script {
	return func(r Request) Reply {
		if len(r.Tools) > 0 {
			return Reply{Status: http.StatusBadRequest,
				Body: `{"object":"error","message":"\"auto\" tool choice requires ` +
					`--enable-auto-tool-choice and --tool-call-parser to be set","code":400}`}
		}
		reply := script(r)
		reply.Content = Decide("SELL", 99, "a draft").Content + "</think>\n" + reply.Content
		return reply
	}
}

// llamaCpp runs without --jinja.
func llamaCpp(script Script) Script {
	return func(r Request) Reply {
		if len(r.Tools) > 0 {
			return Reply{Status: http.StatusInternalServerError,
				Body: `{"error":{"code":500,"message":"tools param requires --jinja flag","type":"server_error"}}`}
		}
		return script(r)
	}
}
