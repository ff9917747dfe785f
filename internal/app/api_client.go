package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/configs"
	"zqagent/internal/fetch"
	"zqagent/internal/plain"
	"zqagent/operator/web"
)

const (
	probeTimeout  = 3 * time.Second
	probeCharsMax = 200
)

// localClient has a transport of its own, which takes no proxy from the environment.
var localClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// getAPI returns what the process at api.listen answers, or an error unless that is a success.
func getAPI(ctx context.Context, a *App, path string, header http.Header) ([]byte, error) {
	host, port, err := apiAddress(a)
	if port == "" {
		return nil, cmp.Or(err, fmt.Errorf("api.listen is off, so there is no %s to ask; give it an address", path))
	}
	address := localURL(net.JoinHostPort(host, port)) + path
	reply, err := fetch.Send(ctx, fetch.Request{
		URL: address, Header: header, Timeout: probeTimeout, NoRedirects: true, Via: localClient,
	})
	switch reply.Status {
	case 0:
		err = fmt.Errorf("no agent answers (%s: %w); start zqagent run, or check api.listen", address, err)
	case http.StatusOK:
	default:
		err = fmt.Errorf("%s answers %d: %s; zqagent status says why",
			address, reply.Status, plain.Line(string(reply.Body), probeCharsMax))
	}
	return reply.Body, err
}

// Probe asks the agent at api.listen for /healthz or /readyz.
func Probe(ctx context.Context, a *App, path string) (string, error) {
	body, err := getAPI(ctx, a, path, nil)
	return plain.Line(string(body), probeCharsMax), err
}

// AgentAnswer is what a running agent says of itself. It is zero if none answered.
type AgentAnswer struct {
	Running bool
	// BlockedExit says which exit is due and why it is not mined, or is empty.
	BlockedExit string
}

// AskRunning asks the process at api.listen about its live agent of a vault, by routes that need
// no Redis. name is the one that the agent's file gives it.
func AskRunning(ctx context.Context, a *App, name string, vault common.Address) AgentAnswer {
	if vault == (common.Address{}) {
		return AgentAnswer{}
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	agents := getList[web.Health](ctx, a, "/api/v1/vaults")
	for _, h := range agents {
		// The server limits requests, so of many agents only the likely ones are looked into.
		likely := len(agents) == 1 || h.Name == name || h.State == web.StateExitBlocked
		if !likely || h.DryRun || h.LastProcess == nil {
			continue
		}
		// Names repeat between processes, so only the settings tell whose agent it is.
		settings := getList[configs.Setting](ctx, a, "/api/v1/show_config?vault="+url.QueryEscape(h.Name))
		isVault := func(s configs.Setting) bool {
			return s.Key == "vault_address" && common.HexToAddress(s.Value) == vault
		}
		if !slices.ContainsFunc(settings, isVault) {
			continue
		}
		if h.State == web.StateExitBlocked {
			return AgentAnswer{Running: true, BlockedExit: plain.Flat(h.Reason)}
		}
		return AgentAnswer{Running: true}
	}
	return AgentAnswer{}
}

// getList returns the list that a route of the API gives, or nothing if it fails.
func getList[T any](ctx context.Context, a *App, path string) (list []T) {
	header := http.Header{}
	if token := a.Config.API.Token.Reveal(); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	if body, err := getAPI(ctx, a, path, header); err != nil || json.Unmarshal(body, &list) != nil {
		return nil
	}
	return list
}
