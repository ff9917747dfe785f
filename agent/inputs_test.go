package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/market/feed"
	"zqagent/trade"
)

func TestAnInputsHistoryThatComesLateStillFillsItsAverages(t *testing.T) {
	const text = `enter: sma(input("mood"), 50) == 7`
	path := filepath.Join(t.TempDir(), "mood.csv")
	d := newStrategyDesk(t, text)
	d.inputs = &feed.Inputs{Inputs: []*feed.Input{feed.NewInput(feed.InputSpec{Name: "mood", File: path})}}
	d.follow(text)
	missing := d.close(2000)
	require.Equal(t, trade.Hold, missing.Action)
	require.Equal(t, []string{"input mood"}, d.alerts())

	var rows []byte
	for hours := int64(-60); hours <= 1; hours++ {
		rows = fmt.Appendf(rows, "%d,7\n", d.now+hours*hour)
	}
	require.NoError(t, os.WriteFile(path, rows, 0o600))
	bought := d.close(2000)
	require.True(t, bought.Ordered(), "%+v", bought)
	require.Empty(t, d.alerts())
}
