package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/configs"
	"zqagent/internal/plain"
)

const (
	probeTimeout   = 3 * time.Second
	probeBytesMax  = 200
	answerBytesMax = 1 << 20

	stateExitBlocked = "exit_blocked"
)

// getAPI sends a request to the process at api.listen, with the token if one is given.
func getAPI(ctx context.Context, a *App, path, token string) (*http.Response, error) {
	host, port, err := apiAddress(a)
	if port == "" {
		return nil, cmp.Or(err, fmt.Errorf("api.listen is off, so there is no %s to ask; give it an address", path))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, localURL(net.JoinHostPort(host, port))+path, nil)
	if err != nil {
		return nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	// A transport of its own takes no proxy from the environment.
	client := http.Client{Timeout: probeTimeout, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("no agent answers (%w); start zqagent run, or check api.listen", err)
	}
	return response, nil
}

// Probe asks the agent at api.listen for /healthz or /readyz. It returns the
// answer, or an error unless that is a pass.
func Probe(ctx context.Context, a *App, path string) (string, error) {
	response, err := getAPI(ctx, a, path, "")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, probeBytesMax))
	answer := plain.Flat(strings.TrimSpace(string(body)))
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %d: %s; zqagent status says why", response.Request.URL, response.StatusCode, answer)
	}
	return answer, err
}

// AgentAnswer is what a running agent says of itself. It is zero if none answered.
type AgentAnswer struct {
	Running bool
	// BlockedExit says which exit is due and why it is not mined, or is empty.
	BlockedExit string
}

// vaultHealth is an item of /api/v1/vaults.
type vaultHealth struct {
	Name        string     `json:"name"`
	DryRun      bool       `json:"dry_run"`
	State       string     `json:"state"`
	Reason      string     `json:"reason"`
	LastProcess *time.Time `json:"last_process"`
}

// AskRunning asks the process at api.listen about its live agent of a vault, by routes that need
// no Redis. name is the one that the agent's file gives it.
func AskRunning(ctx context.Context, a *App, name string, vault common.Address) AgentAnswer {
	if vault == (common.Address{}) {
		return AgentAnswer{}
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	agents := getList[vaultHealth](ctx, a, "/api/v1/vaults")
	for _, h := range agents {
		// The server limits requests, so of many agents only the likely ones are looked into.
		if likely := len(agents) == 1 || h.Name == name || h.State == stateExitBlocked; !likely || h.DryRun || h.LastProcess == nil {
			continue
		}
		// Names repeat between processes, so only the settings tell whose agent it is.
		settings := getList[configs.Setting](ctx, a, "/api/v1/show_config?vault="+url.QueryEscape(h.Name))
		if !slices.ContainsFunc(settings, func(s configs.Setting) bool { return s.Key == "vault_address" && common.HexToAddress(s.Value) == vault }) {
			continue
		}
		if h.State == stateExitBlocked {
			return AgentAnswer{Running: true, BlockedExit: plain.Flat(h.Reason)}
		}
		return AgentAnswer{Running: true}
	}
	return AgentAnswer{}
}

// getList returns the list that a route of the API gives, or nothing if it fails.
func getList[T any](ctx context.Context, a *App, path string) (list []T) {
	response, err := getAPI(ctx, a, path, a.Config.API.Token.Reveal())
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, answerBytesMax)).Decode(&list) != nil {
		return nil
	}
	return list
}
