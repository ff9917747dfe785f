package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"zqagent/agent/web"
	"zqagent/internal/app"
	"zqagent/internal/show"
)

const (
	tokenCharsMin = 16
	probeTimeout  = 3 * time.Second
	probeBytesMax = 200
)

// apiAddress returns api.listen's host and port; both are empty when it is off.
func apiAddress(a *app.App) (host, port string, err error) {
	listen := a.Config.API.Listen
	if strings.EqualFold(listen, "off") {
		return "", "", nil
	}
	host, port, _ = net.SplitHostPort(listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", "", a.Config.Invalid("api.listen", "is not a host and a port; write one such as 127.0.0.1:8080, or off")
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1" // whatever this machine's resolver makes of the name
	}
	return host, port, nil
}

// CheckAPI refuses api settings that the server would not start with.
func CheckAPI(a *app.App) error {
	host, port, err := apiAddress(a)
	switch token := a.Config.API.Token.Reveal(); {
	case port == "":
		return err
	case token == "" && !web.IsLoopback(host):
		return a.Config.Invalid("api.listen", "other machines could read and command the agent there; set api.token or ZQ_API_TOKEN, or listen on 127.0.0.1")
	case token != "" && (len(token) < tokenCharsMin || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' })):
		return a.Config.Invalid("api.token", "must be at least %d ASCII characters; openssl rand -hex 16 makes one", tokenCharsMin)
	}
	return nil
}

// ErrNotServed means that the process goes on without a server.
var ErrNotServed = errors.New("nothing is served")

// Listen opens api.listen. A port that is taken is an error only if it is needed.
func Listen(a *app.App, needed bool) (net.Listener, error) {
	host, port, _ := apiAddress(a)
	if err := CheckAPI(a); err != nil || port == "" {
		return nil, cmp.Or(err, ErrNotServed)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	switch {
	case err == nil:
		return listener, nil
	case needed:
		return nil, fmt.Errorf("api.listen: %w; stop whatever has that port, or choose another address", err)
	}
	a.RootLog.Warn("going on without a dashboard or probes, since their port is taken; api.listen can name another", zap.Error(err))
	return nil, ErrNotServed
}

// localURL returns how this machine reaches a server that listens on an address.
func localURL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Probe asks the agent at api.listen for /healthz or /readyz. It returns the
// answer, or an error unless that is a pass.
func Probe(ctx context.Context, a *app.App, path string) (string, error) {
	host, port, err := apiAddress(a)
	if port == "" {
		return "", cmp.Or(err, fmt.Errorf("api.listen is off, so there is no %s to ask; give it an address", path))
	}
	url := localURL(net.JoinHostPort(host, port)) + path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	// A transport of its own takes no proxy from the environment.
	client := http.Client{Timeout: probeTimeout, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", fmt.Errorf("no agent answers (%w); start zqagent run, or check api.listen", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, probeBytesMax))
	answer := show.Text(strings.TrimSpace(string(body)))
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %d: %s; zqagent status says why", url, response.StatusCode, answer)
	}
	return answer, err
}
