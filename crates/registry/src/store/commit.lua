-- Writes several tables at once, if the store is still at the expected revision.
-- KEYS: the table that holds the revision, then each table to write.
-- ARGV: the expected revision; then, for each table, its number of rows and each row's key and value.
if (redis.call('HGET', KEYS[1], 'revision') or '0') ~= ARGV[1] then
  return 0
end
local at = 2
for index = 2, #KEYS do
  local last = at + 2 * tonumber(ARGV[at])
  -- Lua's stack cannot hold every row of a large batch at once.
  for first = at + 1, last, 2000 do
    redis.call('HSET', KEYS[index], unpack(ARGV, first, math.min(first + 1999, last)))
  end
  at = last + 1
end
return 1
