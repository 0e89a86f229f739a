-- Writes several tables at once, if the store still has the expected head.
-- KEYS: the table that holds the head, then each table to write.
-- ARGV: the expected head, empty for none; then, for each table, its number of rows and each row's key and value.
if (redis.call('HGET', KEYS[1], 'head') or '') ~= ARGV[1] then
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
