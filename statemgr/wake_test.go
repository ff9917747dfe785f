package statemgr

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"zqagent/internal/lists"
	"zqagent/internal/testing/testenv"
	"zqagent/statemgr/books"
)

// requireWoken requires that each command wakes a holder of the lease.
func requireWoken(t *testing.T, store *RedisStore, holder *Manager) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	woken := make(chan struct{}, 100)
	go holder.KeepLease(ctx, func() { woken <- struct{}{} })
	for _, symbol := range []string{"WETH", "WBTC"} {
		command := books.Command{Name: books.CommandForceExit, Symbol: symbol}
		require.NoError(t, store.Request(ctx, command))
		for !strings.Contains(fmt.Sprint(holder.Control().Commands), symbol) {
			select {
			case <-woken:
				require.NoError(t, holder.Hold(ctx))
			case <-time.After(wakeWait / 2):
				require.FailNow(t, "the command did not wake the holder")
			}
		}
	}
	require.NoError(t, holder.Renew(ctx))
}

func TestACommandWakesTheAgentUnderAnACL(t *testing.T) {
	for name, rules := range map[string]string{
		"as documented":          aclRules,
		"with its own keys only": strings.Replace(aclRules, "~*", "~*agent:0x*", 1),
	} {
		t.Run(name, func(t *testing.T) {
			server := testenv.StartRedis(t)
			_, admin := dialStore(t, server.URL())
			words := lists.Map(strings.Fields("ACL SETUSER agent on >sesame "+rules), func(w string) any { return w })
			require.NoError(t, admin.Do(background, words...).Err())
			store, _ := dialStore(t, "redis://agent:sesame@"+server.Addr())
			requireWoken(t, store, newClerk(t, store).Manager)
			require.Equal(t, rules == aclRules, len(admin.ACLLog(background, 10).Val()) == 0)
		})
	}
}

func TestARenewalGivesNoRightToAnothersLease(t *testing.T) {
	store, client := realRedis(t)
	first := newClerk(t, store)
	require.NoError(t, client.Del(background, store.key("lease")).Err())
	second := newClerk(t, store)
	require.ErrorIs(t, first.Renew(background), ErrLeaseLost)
	require.False(t, first.Holding())
	require.NoError(t, second.Renew(background))
	require.NoError(t, second.Commit(background))
}

func TestASpentQuotaIsNamed(t *testing.T) {
	_, client := realRedis(t)
	for _, words := range []string{"max requests limit exceeded. Limit: 500000", "max daily request limit exceeded"} {
		err := redis.NewScript("return redis.error_reply(ARGV[1])").Run(background, client, nil, "ERR "+words).Err()
		require.ErrorContains(t, ExplainRedis(err), "used up its plan's quota")
	}
}
