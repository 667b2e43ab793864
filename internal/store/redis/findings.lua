-- Appends the new findings of one replica to findingsKey, and stores their exchanges in evidenceKey. Times are milliseconds.
local findingsKey, evidenceKey, expiriesKey, receiptKey = unpack(KEYS)
local maxFindings, maxBytes, ttl, exampleTTL, findingCount = unpack(ARGV, 1, 5)
local now, firstExchangeIndex = redis.call('TIME')[1] * 1000, 6 + findingCount

for i = 6, firstExchangeIndex - 1 do redis.call('XADD', findingsKey, 'MAXLEN', '~', maxFindings, '*', 'finding', ARGV[i]) end
redis.call('XTRIM', findingsKey, 'MINID', now - ttl)
redis.call('PEXPIRE', findingsKey, ttl)
if firstExchangeIndex > 6 then redis.call('SET', receiptKey, 1, 'PX', ttl) end

-- The field "bytes" holds the total size of the other fields.
local totalBytes = tonumber(redis.call('HGET', evidenceKey, 'bytes') or 0)
for i = firstExchangeIndex, #ARGV, 3 do
  local id, isExample, exchange = unpack(ARGV, i, i + 2)
  totalBytes = totalBytes + #exchange - redis.call('HSTRLEN', evidenceKey, id)
  redis.call('HSET', evidenceKey, id, exchange)
  redis.call('ZADD', expiriesKey, 'GT', now + (isExample == '1' and exampleTTL or ttl), id)
end

-- Eviction is in order of expiry, so repeated findings never displace an example.
while true do
  local id, expiry = unpack(redis.call('ZRANGE', expiriesKey, 0, 0, 'WITHSCORES'))
  if not id or totalBytes <= tonumber(maxBytes) and tonumber(expiry) > now then break end
  totalBytes = totalBytes - redis.call('HSTRLEN', evidenceKey, id)
  redis.call('HDEL', evidenceKey, id)
  redis.call('ZREM', expiriesKey, id)
end
redis.call('HSET', evidenceKey, 'bytes', totalBytes)
redis.call('PEXPIRE', evidenceKey, exampleTTL)
return redis.call('PEXPIRE', expiriesKey, exampleTTL)
