-- One sync cycle of one replica: sets its watermark, records any loss of facts, and stores its facts.
-- Returns the lowest watermark of all replicas, and the time of the latest loss. Times are milliseconds.
local membersKey, lossKey, indexKey = KEYS[1], KEYS[2], KEYS[3]
local factPrefix, replicaID = ARGV[1], ARGV[2]
local now, watermark, ackedWatermark, lostUntil, leaseDuration, reconnectDelay, maxAge, maxFacts, maxKeys = unpack(ARGV, 3, 11)
now, maxFacts = tonumber(now), tonumber(maxFacts)

local storedWatermark = tonumber(redis.call('ZSCORE', membersKey, replicaID) or 0)
-- Redis checks maxmemory only at the first write of a script, so this ZADD makes the cycle atomic.
redis.call('ZADD', membersKey, watermark, replicaID)

local groupLostUntil = math.max(tonumber(redis.call('GET', lossKey) or 0), tonumber(lostUntil))
-- Redis has lost acknowledged writes, and possibly the entries of replicas that have not reconnected yet.
if storedWatermark < tonumber(ackedWatermark) then groupLostUntil = math.max(groupLostUntil, now + reconnectDelay) end
-- A replica whose lease expired may have had unwritten facts.
if redis.call('ZREMRANGEBYSCORE', membersKey, '-inf', now - leaseDuration) > 0 then groupLostUntil = math.max(groupLostUntil, now) end
redis.call('SET', lossKey, groupLostUntil, 'PX', maxAge)
redis.call('PEXPIRE', membersKey, maxAge)

-- A hash field is dedupKey plus "1" for its first fact or "2" for its latest. The field "order" lists them, oldest first.
local function storeFact(hexKey, dedupKey, fact)
  local key, field = factPrefix .. hexKey, dedupKey .. '1'
  local order = redis.call('HGET', key, 'order') or ''
  if order:find(field, 1, true) then
    field = dedupKey .. '2'
    order = order:gsub(field, '')
  end
  if #order >= maxFacts * #field then
    redis.call('HDEL', key, order:sub(1, #field))
    order = order:sub(#field + 1)
  end
  redis.call('HSET', key, field, fact, 'order', order .. field)
  redis.call('PEXPIRE', key, maxAge)
  redis.call('ZADD', indexKey, ARGV[3], hexKey)
end

-- Each fact is two arguments: its dedupKey and keys, as 16 hex digits each, and its encoding.
for i = 12, #ARGV, 2 do
  local hexKeys = ARGV[i]
  for offset = 17, #hexKeys, 16 do storeFact(hexKeys:sub(offset, offset + 15), hexKeys:sub(1, 16), ARGV[i + 1]) end
end

if #ARGV > 11 then
  redis.call('PEXPIRE', indexKey, maxAge)
  local excessCount = redis.call('ZCARD', indexKey) - maxKeys
  local evicted = excessCount > 0 and redis.call('ZPOPMIN', indexKey, excessCount) or {}
  for i = 1, #evicted, 2 do redis.call('DEL', factPrefix .. evicted[i]) end
end

return {tonumber(redis.call('ZRANGE', membersKey, 0, 0, 'WITHSCORES')[2] or 0), groupLostUntil}
