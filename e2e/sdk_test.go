package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testenv"
)

func TestZeroQuantsOwnSDKDrivesTheDevnet(t *testing.T) {
	client := testenv.Shared(t, "peers/zeroquant_client.py")
	venv := filepath.Join(testenv.Root(), ".tools", "sdk")
	if _, err := os.Stat(filepath.Join(venv, "installed")); err != nil {
		testenv.Skip(t, "ZeroQuant's SDK is not installed; run e2e/sdk-install.sh")
	}
	t.Parallel()
	dir := t.TempDir()
	devnet := startProcess(t, nil, "devnet", "--base", "WETH", "--step", "1h", "--dir", dir)
	devnet.await("The devnet is at")
	variables, err := os.ReadFile(filepath.Join(dir, "devnet.env"))
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	script := exec.CommandContext(ctx, filepath.Join(venv, "bin", "python"), client)
	script.Env, script.Dir = strings.Fields(string(variables)), dir
	out, err := script.CombinedOutput()
	require.NoError(t, err, "%s\n%s", out, devnet)
	require.Len(t, regexp.MustCompile(`(?m)^ok `).FindAll(out, -1), 15, "%s", out)
	devnet.stop()
}
