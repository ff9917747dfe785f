package agent_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPaperWalletEarnsItsRateBeyondTheBufferAndOnlyWhileItIsPaid(t *testing.T) {
	const year = 365 * 24 * hour
	d := newDesk(t, nil)
	d.cycle()
	require.Zero(t, d.state().Performance.Interest, "nothing is stored without savings")

	interest := func(after int64, ratePct float64) string {
		d.now, d.lendingPct = d.now+after, ratePct
		d.start(nil) // a restart loses nothing
		d.cycle()
		return d.state().Performance.Interest.Total.Decimal()
	}
	require.Equal(t, "0", interest(year, 10), "it earns from when it first sees a rate")
	require.Equal(t, "80", interest(year, 10), "10% of the 800 beyond the buffer")
	require.Equal(t, "80", interest(year, 0))
	require.Equal(t, "123.2", interest(year, 5))

	state := d.state()
	require.Equal(t, []string{"1123.2", "898.56", "0"},
		[]string{state.Holding(usdc.Currency).Decimal(), state.Status.Lent.Decimal(), state.View().TotalPnL.String()})
	require.Len(t, state.Ledger.Entries, 1, "only the first deposit")
}
