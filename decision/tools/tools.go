// Package tools holds what a model may call before it answers. Every tool only
// reads: nothing here can sign, send, write or run code.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai/jsonschema"

	"zqagent/decision/llm"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

const (
	outputBytesMax = 4 << 10
	errorCharsMax  = 300
	timeout        = 20 * time.Second
)

// Tool is one thing that a model may call.
type Tool struct {
	spec  llm.Tool
	run   func(ctx context.Context, env *Env, arguments string) (string, error)
	ready func(*Env) bool
	// masks is set on a tool that obeys Env.Mask. No other is offered in a blind decision.
	masks bool
}

// New makes a tool of a function. A is the struct of its arguments: the json tags
// name them, omitempty makes one optional, and description and enum tags
// explain them. New panics if A is anything else.
func New[A any](name, description string, run func(context.Context, *Env, A) (string, error)) Tool {
	schema, err := jsonschema.GenerateSchemaForType(*new(A))
	if err != nil || schema.Type != jsonschema.Object {
		panic(fmt.Sprintf("tools: the arguments of %s are no plain struct: %v", name, err))
	}
	schema.AdditionalProperties = nil // Gemini refuses it
	parameters, _ := json.Marshal(schema)
	if len(schema.Properties) == 0 {
		parameters = []byte(`{"type":"object","properties":{}}`) // OpenAI insists on the key
	}
	spec := llm.Tool{Name: name, Description: description, Parameters: parameters}
	return Tool{spec: spec, run: func(ctx context.Context, env *Env, arguments string) (string, error) {
		var args A
		if err := decode(arguments, schema.Required, &args); err != nil {
			return "", fmt.Errorf("bad arguments: %w; they must fit %s", err, parameters)
		}
		return run(ctx, env, args)
	}}
}

func decode(arguments string, required []string, into any) error {
	if strings.TrimSpace(arguments) == "" {
		arguments = "{}"
	}
	var given map[string]any
	if json.Unmarshal([]byte(arguments), &given) != nil {
		return errors.New("they are no JSON object")
	}
	for _, name := range required {
		if given[name] == nil {
			return fmt.Errorf("%s is missing", name)
		}
	}
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	var mistyped *json.UnmarshalTypeError
	if errors.As(err, &mistyped) {
		return fmt.Errorf("%s cannot be a %s", mistyped.Field, mistyped.Value)
	}
	return err
}

// When returns the tool, offered only where ready says that it can work.
func (t Tool) When(ready func(*Env) bool) Tool {
	t.ready = ready
	return t
}

func (t Tool) masking() Tool {
	t.masks = true
	return t
}

func (t Tool) offered(env *Env) bool {
	return (env.Mask == nil || t.masks) && (t.ready == nil || t.ready(env))
}

// Set is the tools that a model has.
type Set []Tool

// Builtin returns the agent's own tools. Descriptions are short because every
// prompt pays for them.
func Builtin() Set {
	return Set{
		New("calculator", "Exact arithmetic: + - * / ^ % ( )", calculator).masking(),
		New("get_time", "The time now", getTime).masking(),
		New("search", "Search memories, trades and notes", search).masking(),
		New("read_file", "Read one of the operator's notes", readFile).When(hasNotes),
		New("quote", "The pool's quote. BUY spends amount of the base, SELL of the token",
			quote).masking().When(hasQuotes),
		New("candles", "Up to 60 finished candles of any known token, at a timeframe such as 4h, 1d or 1w",
			candles).masking().When(hasCandles),
		New("positions", "Open positions, balances and profit", positions).masking(),
		New("vault_operations", "The vault's owner, latest swaps and transfers", vaultOperations).masking(),
	}
}

func hasNotes(e *Env) bool  { return e.NotesDir != "" }
func hasQuotes(e *Env) bool { return e.Quotes != nil }

// Offered describes the tools that can work in env.
func (s Set) Offered(env *Env) []llm.Tool {
	var specs []llm.Tool
	for _, t := range s {
		if t.offered(env) {
			specs = append(specs, t.spec)
		}
	}
	return specs
}

// Run runs a tool on a model's arguments. Output and error are bounded in size
// and time, and free of secrets.
func (s Set) Run(ctx context.Context, env *Env, name, arguments string) (string, error) {
	i := slices.IndexFunc(s, func(t Tool) bool { return t.spec.Name == name && t.offered(env) })
	if i < 0 {
		names := lists.Map(s.Offered(env), func(spec llm.Tool) string { return spec.Name })
		return "", fmt.Errorf("there is no tool %s; there are %s", plain.Quote(name, errorCharsMax),
			strings.Join(names, ", "))
	}
	output, err := s[i].runSafely(ctx, env, arguments)
	if err != nil {
		return "", errors.New(plain.Line(env.Secrets.String(err.Error()), errorCharsMax))
	}
	return plain.Clip(plain.Lines(env.Secrets.String(strings.TrimSpace(output))), outputBytesMax), nil
}

// runSafely keeps a tool that panics or hangs from taking the agent with it.
func (t Tool) runSafely(ctx context.Context, env *Env, arguments string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var output string
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the tool broke: %v", cause)
			}
			done <- err
		}()
		output, err = t.run(ctx, env, arguments)
	}()
	select {
	case err := <-done:
		return output, err
	case <-ctx.Done():
		return "", fmt.Errorf("%s gave no result in time", t.spec.Name)
	}
}

// limit reads an optional count.
func limit(given, usual, most int) (int, error) {
	switch {
	case given == 0:
		return usual, nil
	case given < 0 || given > most:
		return 0, fmt.Errorf("limit must be from 1 to %d", most)
	}
	return given, nil
}

// number is a decimal that a model may write with quotes or without.
type number string

func (n *number) UnmarshalJSON(text []byte) error {
	*n = number(strings.Trim(string(text), `"`))
	return nil
}
