package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Redis is a redis-server that a test owns.
type Redis struct {
	Port int
	Dir  string

	t    testing.TB
	args []string
	cmd  *exec.Cmd
}

// StartRedis starts a redis-server without persistence, unless args turn it on,
// and stops it when the test ends.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	return start(t, nil, append([]string{"--save", ""}, args...))
}

// StartSentinel starts a sentinel with the given lines of configuration.
func StartSentinel(t testing.TB, config string, args ...string) *Redis {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sentinel.conf")
	require.NoError(t, os.WriteFile(path, []byte(config+"\n"), 0o600))
	return start(t, []string{path, "--sentinel"}, args)
}

func start(t testing.TB, first, args []string) *Redis {
	t.Helper()
	r := &Redis{Port: FreePort(t), Dir: t.TempDir(), t: t}
	r.args = slices.Concat(first, []string{"--port", strconv.Itoa(r.Port), "--bind", "127.0.0.1", "--dir", r.Dir}, args)
	r.Start()
	t.Cleanup(r.Kill)
	return r
}

// Addr returns the server's host and port.
func (r *Redis) Addr() string { return fmt.Sprintf("127.0.0.1:%d", r.Port) }

// URL returns the server's address as redis_url takes it.
func (r *Redis) URL() string { return "redis://" + r.Addr() }

// Start starts the server, again after Kill, on the same port and folder.
func (r *Redis) Start() {
	r.t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		Skip(r.t, "redis-server is not installed; make test installs it")
	}
	r.cmd = exec.Command("redis-server", r.args...)
	require.NoError(r.t, r.cmd.Start())
	AwaitPort(r.t, r.Addr())
}

// Kill ends the server as a power cut would.
func (r *Redis) Kill() {
	if r.cmd != nil {
		_ = r.cmd.Process.Kill()
		_ = r.cmd.Wait()
		r.cmd = nil
	}
}

// Signal sends the server a signal, such as the one that freezes it.
func (r *Redis) Signal(signal os.Signal) { require.NoError(r.t, r.cmd.Process.Signal(signal)) }
