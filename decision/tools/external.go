package tools

import (
	"context"

	"zqagent/decision/llm"
)

// External makes a tool of one that another program runs, and whose arguments that checks.
func External(spec llm.Tool, run func(ctx context.Context, arguments string) (string, error)) Tool {
	return Tool{spec: spec, run: func(ctx context.Context, _ *Env, arguments string) (string, error) { return run(ctx, arguments) }}
}
