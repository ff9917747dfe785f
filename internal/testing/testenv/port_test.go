package testenv

import (
	"fmt"
	"net"
	"os/exec"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFreePortRefusesConnectionsWhileOtherTestsStartPrograms(t *testing.T) {
	var starters sync.WaitGroup
	t.Cleanup(starters.Wait)
	for range 4 {
		starters.Go(func() {
			for t.Context().Err() == nil {
				assert.NoError(t, exec.Command("true").Run())
			}
		})
	}
	for range 300 {
		_, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", FreePort(t)))
		require.ErrorIs(t, err, syscall.ECONNREFUSED)
	}
}

func TestAFreePortGoesToNobodyElse(t *testing.T) {
	given := map[int]bool{}
	for range 300 {
		given[FreePort(t)] = true
	}
	require.Len(t, given, 300)
	for range 300 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		require.NoError(t, listener.Close())
		require.NotContains(t, given, listener.Addr().(*net.TCPAddr).Port)
	}
}
