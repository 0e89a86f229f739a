-- For wrk: checks every answer, stops at a count, and prints the calls, microseconds and failures.
local threads = {}
local expected, left

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  wrk.method, wrk.body, expected, left = arguments[1], arguments[2], arguments[3], tonumber(arguments[4])
  failures = 0
end

function response(status, _, body)
  if status ~= 200 or not string.find(body, expected, 1, true) then
    failures = failures + 1
  end
  left = left - 1
  if left == 0 then
    wrk.thread:stop()
  end
end

function done(summary)
  local errors = summary.errors
  local failed = threads[1]:get("failures") + errors.connect + errors.read + errors.write + errors.timeout
  print(summary.requests, summary.duration, failed)
end
