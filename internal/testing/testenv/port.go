package testenv

import (
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// FreePort returns a port that nothing listens on, and keeps it until the test ends.
//
// Its socket is bound and never listens, so a server that names the port can have it, and
// the system gives it to nobody else. Listening and closing would not do: a program that
// another test is starting holds a copy of the listener for a moment, and takes connections.
func FreePort(t testing.TB) int {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	syscall.CloseOnExec(socket)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	require.NoError(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	require.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{}))
	address, err := syscall.Getsockname(socket)
	require.NoError(t, err)
	return address.(*syscall.SockaddrInet4).Port
}

// AwaitPort waits until something listens at addr.
func AwaitPort(t testing.TB, addr string) {
	t.Helper()
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", addr)
		if err == nil {
			_ = conn.Close()
		}
		return err == nil
	}, time.Minute, 10*time.Millisecond, "nothing listens on %s", addr)
}
