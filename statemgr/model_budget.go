package statemgr

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"zqagent/trade"
)

const (
	budgetDaysKept = 7
	// budgetUnitsMax is ten million dollars. Sums of such amounts are exact in
	// Lua, whose numbers are doubles.
	budgetUnitsMax = 1e15
)

// Bill is what models have cost. A call in flight, or one whose end nobody saw,
// counts at its reservation.
type Bill struct {
	Total      trade.Amount `json:"total_usd"`
	Calls      int          `json:"calls"`
	Today      trade.Amount `json:"today_usd"`
	CallsToday int          `json:"calls_today"`
	// Unpriced counts the calls whose cost is not known, and not in Total.
	Unpriced int `json:"unpriced_calls"`
}

// BudgetStore keeps the bill. It needs no lease, and a restore never rewinds it.
type BudgetStore interface {
	// Reserve counts a call and its cost, once however often it is repeated, or
	// returns trade.ErrCallsSpent or trade.ErrDollarsSpent and counts nothing.
	Reserve(ctx context.Context, r trade.BudgetReservation, limits trade.BudgetLimits) error
	// Settle replaces a reservation by what the call cost, once.
	Settle(ctx context.Context, r trade.BudgetReservation, cost trade.Amount) error
	// Bill returns the total, and that of the UTC day of now.
	Bill(ctx context.Context, now time.Time) (Bill, error)
}

// Both stores keep the budget as counters: "calls", "spent" and "unpriced" for
// all time; "DAY:calls" and "DAY:spent"; and "DAY:ID" for each open reservation.
type counters map[string]int64

func budgetDay(t time.Time) string { return t.UTC().Format(time.DateOnly) + ":" }

func oldestDay(r trade.BudgetReservation) string {
	return budgetDay(r.Time.Add(-budgetDaysKept * 24 * time.Hour))
}

func unpricedCalls(r trade.BudgetReservation) int64 {
	if r.Unpriced {
		return 1
	}
	return 0
}

// pricedCalls is 1 when a call turned out to have a known cost after all.
func pricedCalls(r trade.BudgetReservation, cost trade.Amount) int64 {
	return unpricedCalls(r) * int64(max(0, cost.Sign()))
}

func budgetUnits(dollars trade.Amount) int64 {
	return max(0, dollars.Min(trade.USD.Int(budgetUnitsMax)).Units().Int64())
}

func (c counters) bill(now time.Time) Bill {
	day := budgetDay(now)
	return Bill{trade.USD.Int(c["spent"]), int(c["calls"]), trade.USD.Int(c[day+"spent"]),
		int(c[day+"calls"]), int(c["unpriced"])}
}

// Reserve implements BudgetStore.
func (m *MemoryStore) Reserve(_ context.Context, r trade.BudgetReservation, limits trade.BudgetLimits) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, day, cost := m.budget, budgetDay(r.Time), budgetUnits(r.Cost)
	switch _, repeat := c[day+r.ID]; {
	case repeat:
		return nil
	case c[day+"calls"] >= int64(limits.Calls):
		return trade.ErrCallsSpent
	case c[day+"spent"]+cost > budgetUnits(limits.Dollars) && (cost > 0 || r.Unpriced):
		return trade.ErrDollarsSpent
	case c[day+"calls"] == 0:
		maps.DeleteFunc(c, func(field string, _ int64) bool {
			return strings.Contains(field, ":") && field < oldestDay(r)
		})
	}
	c[day+r.ID] = cost
	c[day+"calls"]++
	c["calls"]++
	c[day+"spent"] += cost
	c["spent"] += cost
	c["unpriced"] += unpricedCalls(r)
	return nil
}

// Settle implements BudgetStore.
func (m *MemoryStore) Settle(_ context.Context, r trade.BudgetReservation, cost trade.Amount) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, day := m.budget, budgetDay(r.Time)
	if reserved, open := c[day+r.ID]; open {
		delete(c, day+r.ID)
		c[day+"spent"] += budgetUnits(cost) - reserved
		c["spent"] += budgetUnits(cost) - reserved
		c["unpriced"] -= pricedCalls(r, cost)
	}
	return nil
}

// Bill implements BudgetStore.
func (m *MemoryStore) Bill(_ context.Context, now time.Time) (Bill, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.budget.bill(now), nil
}

// Amounts pass through these scripts as text, and HINCRBY does the sums.
var (
	reserveScript = redis.NewScript(`
local key, day, id, cost, unpriced, oldest = KEYS[1], ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[7]
if redis.call('HEXISTS', key, day .. id) == 1 then return 'ok' end
local calls = tonumber(redis.call('HGET', key, day .. 'calls') or 0)
local spent = tonumber(redis.call('HGET', key, day .. 'spent') or 0)
if calls >= tonumber(ARGV[5]) then return 'calls' end
if spent + tonumber(cost) > tonumber(ARGV[6]) and (cost ~= '0' or unpriced == '1') then return 'dollars' end
if calls == 0 then
  for _, field in ipairs(redis.call('HKEYS', key)) do
    if string.find(field, ':', 1, true) and field < oldest then redis.call('HDEL', key, field) end
  end
end
redis.call('HSET', key, day .. id, cost)
for _, prefix in ipairs({day, ''}) do
  redis.call('HINCRBY', key, prefix .. 'calls', 1)
  redis.call('HINCRBY', key, prefix .. 'spent', cost)
end
redis.call('HINCRBY', key, 'unpriced', unpriced)
return 'ok'`)

	settleScript = redis.NewScript(`
if redis.call('HDEL', KEYS[1], ARGV[1] .. ARGV[2]) == 1 then
  redis.call('HINCRBY', KEYS[1], ARGV[1] .. 'spent', ARGV[3])
  redis.call('HINCRBY', KEYS[1], 'spent', ARGV[3])
  redis.call('HINCRBY', KEYS[1], 'unpriced', ARGV[4])
end
return 'ok'`)
)

// Reserve implements BudgetStore.
func (r *RedisStore) Reserve(ctx context.Context, res trade.BudgetReservation, limits trade.BudgetLimits) error {
	if err := r.KeepBill(ctx, r.KnownBill()); err != nil {
		return err
	}
	outcome, err := reserveScript.Run(ctx, r.client, []string{r.key("budget")},
		budgetDay(res.Time), res.ID, budgetUnits(res.Cost), unpricedCalls(res), limits.Calls,
		budgetUnits(limits.Dollars), oldestDay(res)).Text()
	switch outcome {
	case "calls":
		return trade.ErrCallsSpent
	case "dollars":
		return trade.ErrDollarsSpent
	}
	return ExplainRedis(err)
}

// Settle implements BudgetStore.
func (r *RedisStore) Settle(ctx context.Context, res trade.BudgetReservation, cost trade.Amount) error {
	err := settleScript.Run(ctx, r.client, []string{r.key("budget")},
		budgetDay(res.Time), res.ID, budgetUnits(cost)-budgetUnits(res.Cost), -pricedCalls(res, cost)).Err()
	if err != nil {
		return ExplainRedis(err)
	}
	return r.KeepBill(ctx, r.KnownBill())
}

// Bill implements BudgetStore.
func (r *RedisStore) Bill(ctx context.Context, now time.Time) (Bill, error) {
	fields, err := r.client.HGetAll(ctx, r.key("budget")).Result()
	if err != nil {
		return Bill{}, ExplainRedis(err)
	}
	c := counters{}
	for field, text := range fields {
		if c[field], err = strconv.ParseInt(text, 10, 64); err != nil {
			return Bill{}, fmt.Errorf("field %.60q of %s is no whole number; correct it with HSET",
				field, r.key("budget"))
		}
	}
	return c.bill(now), nil
}
