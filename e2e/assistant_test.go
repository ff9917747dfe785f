package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testenv"
)

func TestTheOfficialPythonClientCancelsASearchAndThenBacktests(t *testing.T) {
	python := filepath.Join(testenv.Root(), ".tools", "mcp", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		testenv.Skip(t, "the Python client of MCP is not installed; run scripts/install.sh test")
	}
	t.Parallel()
	folder := t.TempDir()
	candles, err := os.ReadFile(testenv.Shared(t, "data/clean/eth-usd-1h.csv"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "eth.csv"), candles, 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	out, err := exec.CommandContext(ctx, python, "testdata/assistant.py", binary, folder).CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "Sharpe")
	if tried := regexp.MustCompile(`(\d+)\s+variants`).FindSubmatch(out); tried != nil {
		count, _ := strconv.Atoi(string(tried[1]))
		require.Less(t, count, 10_000, "the search went on to its end")
	}
}
