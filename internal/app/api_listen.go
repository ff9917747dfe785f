package app

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"zqagent/operator/web"
)

const tokenCharsMin = 16

// apiAddress returns api.listen's host and port; both are empty when it is off.
func apiAddress(a *App) (host, port string, err error) {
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
func CheckAPI(a *App) error {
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

// serve answers at api.listen until the App closes, and returns the URL. That is empty if api.listen
// is off, or if its port is taken and not needed.
func (a *App) serve(needed bool, opts web.Options) (url string, err error) {
	host, port, _ := apiAddress(a)
	if err := CheckAPI(a); err != nil || port == "" {
		return "", err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	switch {
	case err == nil:
		opts.Token, opts.Log = a.Config.API.Token.Reveal(), zap.NewStdLog(a.RootLog)
		a.OnClose(web.Serve(listener, opts))
		return localURL(listener.Addr().String()), nil
	case needed:
		return "", fmt.Errorf("api.listen: %w; stop whatever has that port, or choose another address", err)
	}
	a.RootLog.Warn("going on without a dashboard or probes, since their port is taken; api.listen can name another",
		zap.Error(err))
	return "", nil
}

// localURL returns how this machine reaches a server that listens on an address.
func localURL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
