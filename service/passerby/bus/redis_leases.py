"""Share the cameras out by expiring leases, on Redis's clock. Only a camera's holder can write for it."""

from passerby.bus import redis_keys as keys

LEASE_KEYS = (keys.WORKERS, keys.LEASES, keys.RENEWED, keys.PULSE, keys.TRACKLETS)
# Returns the cameras that this worker should run. One that it holds past its share is left out, and is given up
# at a later call, once the worker is no longer busy with it.
LEASE = """
local workers_key, leases, renewed, pulse, stream = unpack(KEYS)
local me, state, capacity, lease_s = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local cameras, busy = cjson.decode(ARGV[5]), cjson.decode(ARGV[6])
local full = redis.call('XLEN', stream) >= tonumber(ARGV[7])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6

-- When all have been silent, it was Redis that was away: each gets a lease's time to take up what it had.
if now - (redis.call('HGET', pulse, 'heard') or 0) > lease_s / 2 then
  redis.call('HSET', pulse, 'frozen', tostring(now + lease_s))
end
redis.call('HSET', pulse, 'heard', tostring(now))
local frozen = now < tonumber(redis.call('HGET', pulse, 'frozen'))

local before = redis.call('HGET', workers_key, me)
local joined = before and cjson.decode(before).joined or tostring(now)
redis.call('HSET', workers_key, me, cjson.encode({capacity = capacity, joined = joined, heard = now, state = state}))

-- The workers stand in line by age and round their running total, so the shares add up exactly.
local total, ahead, workers = 0, 0, redis.call('HGETALL', workers_key)
for i = 1, #workers, 2 do
  local worker = cjson.decode(workers[i + 1])
  if now - worker.heard > 600 then
    redis.call('HDEL', workers_key, workers[i])
  elseif now - worker.heard < lease_s then
    total = total + worker.capacity
    local older = tonumber(worker.joined) - tonumber(joined)
    if older < 0 or (older == 0 and workers[i] < me) then ahead = ahead + worker.capacity end
  end
end
local function up_to(part) return math.ceil(#cameras * part / total - 1e-6) end
local share = capacity > 0 and up_to(ahead + capacity) - up_to(ahead) or 0

local mine, free = {}, {}
for _, camera in ipairs(cameras) do
  local holder = redis.call('HGET', leases, camera)
  if holder == me or (not holder and busy[camera] and frozen) then
    -- While the stream is full its reports cannot leave, so giving a camera up would only leave it unwatched.
    local keep = capacity > 0 and (#mine < share or frozen or full)
    if keep then table.insert(mine, camera) end
    if keep or busy[camera] then
      if not holder then redis.call('HSET', leases, camera, me) end
      redis.call('HSET', renewed, camera, tostring(now))
    else
      redis.call('HDEL', leases, camera)
    end
  elseif not frozen and (not holder or now - (redis.call('HGET', renewed, camera) or 0) > lease_s) then
    table.insert(free, camera)
  end
end
for _, camera in ipairs(free) do
  if #mine >= share then break end
  redis.call('HSET', leases, camera, me)
  redis.call('HSET', renewed, camera, tostring(now))
  table.insert(mine, camera)
end
return mine
"""

PUBLISH_KEYS = (keys.LEASES, keys.ERASED, keys.TRACKLETS, keys.PULSE)
PUBLISH = """
local leases, erased, stream, pulse = unpack(KEYS)
local me, camera, id, report, max_entries = unpack(ARGV)
if redis.call('SISMEMBER', erased, id) == 1 then return 'erased' end
if redis.call('EXISTS', pulse) == 0 then return 'wait' end -- Redis has lost the leases, which are about to be renewed
if redis.call('HGET', leases, camera) ~= me then return 'fenced' end
if redis.call('XLEN', stream) >= tonumber(max_entries) then return 'wait' end
return redis.call('XADD', stream, '*', 'tracklet', report)
"""

SHOW = """
local me, camera, view, life_ms = unpack(ARGV)
if redis.call('HGET', KEYS[1], camera) == me then redis.call('SET', KEYS[2], view, 'PX', life_ms) end
"""
