package statemgr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"zqagent/statemgr/books"
)

// The lease's scripts take the lease and control keys, then the token, the
// holder's prefix and the time to live. Each may run twice without harm.
var (
	acquireScript = redis.NewScript(`
local held = redis.call('GET', KEYS[1])
if held and string.sub(held, 1, #ARGV[2]) ~= ARGV[2] then return {'standby', {}} end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
return {'ok', redis.call('HKEYS', KEYS[2])}`)

	releaseScript = redis.NewScript(`
local held = redis.call('GET', KEYS[1])
if held and string.sub(held, 1, #ARGV[2]) == ARGV[2] then redis.call('DEL', KEYS[1]) end
return {'ok', {}}`)
)

func tokenText(t books.LeaseToken) string { return t.Holder + "/" + strconv.Itoa(t.Epoch) }

func (r *RedisStore) leaseScript(
	ctx context.Context, script *redis.Script, token books.LeaseToken, ttl time.Duration,
) (books.Control, error) {
	return r.script(ctx, script, []string{r.key("lease"), r.key("control")}, tokenText(token),
		token.Holder+"/", ttl.Milliseconds())
}

// Acquire implements Store.
func (r *RedisStore) Acquire(ctx context.Context, token books.LeaseToken, ttl time.Duration) (books.Control, error) {
	control, err := r.leaseScript(ctx, acquireScript, token, ttl)
	if errors.Is(err, errRedisFull) && r.makeRoom(ctx) == nil {
		return r.leaseScript(ctx, acquireScript, token, ttl)
	}
	return control, err
}

// Renew implements Store, in one command where a script would count as three. A copy that has
// lost the lease thus extends its successor's once, which gives it no right to write.
func (r *RedisStore) Renew(ctx context.Context, token books.LeaseToken, ttl time.Duration) error {
	held, err := r.client.GetEx(ctx, r.key("lease"), ttl).Result()
	if errors.Is(err, redis.Nil) || err == nil && held != tokenText(token) {
		return ErrLeaseLost
	}
	return failure(err)
}

// Release implements Store.
func (r *RedisStore) Release(ctx context.Context, token books.LeaseToken) error {
	_, err := r.leaseScript(ctx, releaseScript, token, 0)
	return err
}

// Held implements Store.
func (r *RedisStore) Held(ctx context.Context) (bool, error) {
	n, err := r.client.Exists(ctx, r.key("lease")).Result()
	return n > 0, failure(err)
}

// The control hash's meaning is in its field names: "stopped", and
// "<command>:<symbol>" for each command that waits, with a space and its terms
// as JSON if it has any. Values are times.
const fieldStopped = "stopped"

func commandField(c books.Command) string {
	if c.Terms == (books.Terms{}) {
		return c.Name + ":" + c.Symbol
	}
	terms, _ := json.Marshal(c.Terms) // it has only strings and a number
	return c.Name + ":" + c.Symbol + " " + string(terms)
}

// parseCommand takes terms only as commandField writes them, so that every command can be deleted.
func parseCommand(name, rest string) books.Command {
	symbol, terms, _ := strings.Cut(rest, " ")
	c := books.Command{Name: name, Symbol: symbol}
	if json.Unmarshal([]byte(terms), &c.Terms) != nil || commandField(c) != name+":"+rest {
		return books.Command{Name: name, Symbol: rest}
	}
	return c
}

func parseControl(fields []string) books.Control {
	var control books.Control
	slices.Sort(fields)
	for _, field := range fields {
		if name, rest, ok := strings.Cut(field, ":"); ok {
			control.Commands = append(control.Commands, parseCommand(name, rest))
		}
		if id, found := strings.CutPrefix(field, fieldSignal); found {
			control.LastSignal, _ = strconv.ParseInt(id, 10, 64) // a damaged field names none
		}
		control.BuyingPaused = control.BuyingPaused || field == fieldStopped
	}
	slices.SortStableFunc(control.Commands, func(a, b books.Command) int {
		return cmp.Compare(a.Terms.Given, b.Terms.Given)
	})
	return control
}

// Control implements Store.
func (r *RedisStore) Control(ctx context.Context) (books.Control, error) {
	fields, err := r.client.HKeys(ctx, r.key("control")).Result()
	return parseControl(fields), failure(err)
}

// MirrorStops has SetStopped also write to an agent's backup folder, which may be nil, so that a
// pause outlives Redis from the moment that it is confirmed.
func (r *RedisStore) MirrorStops(backup *Folder) { r.backup = backup }

// SetStopped implements Store.
func (r *RedisStore) SetStopped(ctx context.Context, stopped bool) (err error) {
	if stopped {
		err = r.client.HSet(ctx, r.key("control"), fieldStopped, time.Now().Unix()).Err()
	} else {
		err = r.client.HDel(ctx, r.key("control"), fieldStopped).Err()
	}
	if err == nil {
		_ = r.backup.setStopped(stopped) // the agent writes it too, and reports a failure
		r.announce(ctx)
	}
	return failure(err)
}

// Request implements Store.
func (r *RedisStore) Request(ctx context.Context, command books.Command) error {
	err := r.client.HSet(ctx, r.key("control"), commandField(command), time.Now().Unix()).Err()
	if err == nil {
		r.announce(ctx)
	}
	return failure(err)
}
