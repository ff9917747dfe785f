package app

import (
	"cmp"
	"context"

	"zqagent/configs"
	"zqagent/decision/tools"
	"zqagent/internal/lists"
)

// MCPServers returns the configured tool servers, in order. None starts before it is
// used, and the agents of one process share those that are alike.
func (a *App) MCPServers() []*tools.Server {
	return lists.Map(a.Config.LLM.MCP, func(c configs.MCPServer) *tools.Server {
		spec := tools.ServerSpec{
			Name: c.Name, Tools: c.Tools, Command: c.Command, URL: c.URL.Reveal(), APIKey: c.APIKey.Reveal(),
			Env: c.Environment(), Timeout: cmp.Or(c.Timeout, tools.DefaultTimeout),
		}
		server, _ := pooled(a.pool, []any{spec}, func() (*tools.Server, error) { // it cannot fail
			server := tools.NewServer(spec, a.Redact)
			a.pool.onClose(server.Close)
			return server, nil
		})
		return server
	})
}

// externalTools returns nil if no server is configured.
func (a *App) externalTools() func(context.Context) (tools.Set, error) {
	servers := a.MCPServers()
	if len(servers) == 0 {
		return nil
	}
	return func(ctx context.Context) (tools.Set, error) { return tools.Offer(ctx, servers) }
}
