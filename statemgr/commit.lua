-- One commit: all of it or none, and at most once.
-- Redis does not roll a script back, so everything is checked before the first
-- write. Numbers here are doubles, so amounts pass through as text.
local view, state, events, trades, fills, decisions, lease, control, imported = unpack(KEYS)
local token, seq, whole, buys = ARGV[1], ARGV[2], ARGV[3] == '1', ARGV[4] == '1'
local viewText, eventsText, oldestDecision, decisionsKept, eventsKept = ARGV[5], ARGV[6], ARGV[7], ARGV[8], ARGV[9]

local function reply(outcome)
  return { outcome, redis.call('HKEYS', control) }
end

-- The rest of ARGV is lists, each preceded by its length.
local at = 10
local function nextList()
  local first, count = at + 1, tonumber(ARGV[at])
  at = first + count
  return first, at - 1
end
local fieldsFirst, fieldsLast = nextList()
local voidFirst, voidLast = nextList()
local tradesFirst, tradesLast = nextList()
local decisionsFirst, decisionsLast = nextList()
local doneFirst, doneLast = nextList()

local stored = redis.call('HMGET', state, 'seq', 'writer')
if stored[1] == seq and stored[2] == token then
  return reply('ok') -- a repeat, after a lost reply
end
local storedSeq = tonumber(stored[1]) or 0
if redis.call('GET', lease) ~= token or tonumber(seq) <= storedSeq
  or not whole and (not stored[1] or tonumber(seq) ~= storedSeq + 1) then
  return { 'lost', {} }
end
if buys and redis.call('HEXISTS', control, 'stopped') == 1 then
  return { 'stopped', {} }
end
-- These reads fail on a key of another type, while nothing is written yet.
if voidLast >= voidFirst or tradesLast >= tradesFirst then
  redis.call('XLEN', trades)
  redis.call('HLEN', fills)
end
if decisionsLast >= decisionsFirst then
  redis.call('XLEN', decisions)
end
if doneLast >= doneFirst or whole then
  redis.call('HLEN', control)
end

if whole then
  -- What another program left under the view's key is kept.
  local original = not stored[1] and redis.call('GET', view)
  if original then
    redis.call('SET', imported, original, 'NX')
  end
  redis.call('DEL', events)
end
redis.call('XADD', events, 'MAXLEN', '~', eventsKept, seq .. '-0', 'events', eventsText)
redis.call('HSET', state, 'seq', seq, 'writer', token, unpack(ARGV, fieldsFirst, fieldsLast))
redis.call('SET', view, viewText)

for i = voidFirst, voidLast do
  local id = redis.call('HGET', fills, ARGV[i])
  if id then
    redis.call('XDEL', trades, id)
    redis.call('HDEL', fills, ARGV[i])
  end
end
for i = tradesFirst, tradesLast, 2 do
  if redis.call('HEXISTS', fills, ARGV[i]) == 0 then
    redis.call('HSET', fills, ARGV[i], redis.call('XADD', trades, '*', 'id', ARGV[i], 'fill', ARGV[i + 1]))
  end
end
for i = decisionsFirst, decisionsLast, 3 do
  redis.call('XADD', decisions, 'MINID', oldestDecision, '*', 'id', ARGV[i], 'decision', ARGV[i + 1], 'trace', ARGV[i + 2])
end
if decisionsLast >= decisionsFirst and decisionsKept ~= '0' then
  redis.call('XTRIM', decisions, 'MAXLEN', decisionsKept)
end
for i = doneFirst, doneLast do
  redis.call('HDEL', control, ARGV[i])
end
return reply('ok')
