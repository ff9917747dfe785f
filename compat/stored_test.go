package compat

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testchain"
)

// storedChain is the chain under a release's Redis. Its keys are throwaways.
type storedChain struct {
	testchain.Recording
	InFlight hexutil.Bytes // the signed buy, which is in no block
}

// recordStored keeps all that the agent has stored, its chain, and what it shows of them.
func (r *rig) recordStored(released release) {
	t := r.t
	inFlight, err := r.chain.Pending()[0].MarshalBinary()
	require.NoError(t, err)
	writeText(t, released.path("chain.json"), encode(t, storedChain{r.chain.Record(), inFlight}))
	writeText(t, released.path("redis.json"), encode(t, dumpRedis(t, r.redis)))
	require.NoError(t, os.CopyFS(released.path("snapshots"), os.DirFS(r.snapshots)))
	released.keeps(t, "shown.txt", r.shown())
}

// openStored starts a rig where the release was killed. It returns the buy that
// was in flight, which the node does not have.
func openStored(t *testing.T, released release) (*rig, hexutil.Bytes) {
	t.Helper()
	var stored storedChain
	require.NoError(t, json.Unmarshal([]byte(readText(t, released.path("chain.json"))), &stored))
	r := newRig(t, testchain.Replay(t, stored.Recording))
	r.program = r.with("ZQ_TRADING_TOKENS=WETH,WBTC")
	withBillOfToday(decode[dump](t, readText(t, released.path("redis.json")))).load(t, r.redis)
	require.NoError(t, os.CopyFS(r.snapshots, os.DirFS(released.path("snapshots"))))
	return r, stored.InFlight
}

// withBillOfToday copies the budget's counters of the recorded day to today, as an
// upgrade finds them, and to tomorrow, in case the test runs past midnight.
func withBillOfToday(d dump) dump {
	for _, command := range d {
		if !strings.HasSuffix(command[1], ":budget") || !aDay.MatchString(command[2]) {
			continue
		}
		for days := range 2 {
			day := time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly)
			d = append(d, []string{"HSET", command[1], aDay.ReplaceAllString(command[2], day), command[3]})
		}
	}
	return d
}

// shown returns what the reading commands say.
func (r *rig) shown() facts {
	shown := facts{}
	show := func(p program, name string, args ...string) any {
		value := decode[any](r.t, p.run(append(args, "--json")...))
		shown.addValues(name+": $", value)
		return value
	}
	show(r.program, "status", "status")
	show(r.dryRun(), "status of the dry run", "status")
	show(r.program, "trades", "trades")
	show(r.program, "patterns", "patterns")
	show(r.program, "replay --verify", "replay", "--verify")
	past := show(r.program, "replay", "replay", "--limit=0")
	for _, item := range slices.Concat(member[[]any](r.t, past, "decisions"), member[[]any](r.t, past, "tasks")) {
		id := member[string](r.t, item, "id")
		show(r.program, fmt.Sprintf("replay %.10s", id), "replay", id)
	}
	// By id, since a migration adds a snapshot of its own.
	for _, snapshot := range decode[[]object](r.t, r.run("snapshot", "list", "--json")) {
		shown.addValues(fmt.Sprint("snapshot list: ", snapshot["id"]), snapshot)
	}
	rows, err := csv.NewReader(strings.NewReader(r.run("trades", "--csv"))).ReadAll()
	require.NoError(r.t, err)
	for i, row := range rows[1:] {
		for column, cell := range row {
			shown[fmt.Sprintf("trades --csv: row %d, %s", i+1, rows[0][column])] = strconv.Quote(cell)
		}
	}
	// Prompts may be reworded; the decisions that follow from the replies may not change.
	delete(shown, "replay --verify: $.prompts_changed")
	delete(shown, "status of the dry run: $.alerts[0].since") // it is raised as the command runs
	return shown
}
