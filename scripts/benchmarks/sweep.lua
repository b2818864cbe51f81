-- Two workers against one on equal small trials, and what a trial costs beyond its work.
-- usage: mlp sweep.lua [ROUNDS]
local ROUNDS, TRIALS, EMPTY_TRIALS = tonumber(arg[1]) or 9, 48, 1000

local data = mlp.dataset "spirals"

---@param p {seed: integer}
---@return table
local function trial(p)
  local net = mlp.net { 2, 16, 16, 1, hidden = "tanh", optimizer = "adam", seed = p.seed }
  return { loss = net:train(data, { epochs = 200 }).loss[200] }
end

---@param count integer
---@param work function
---@param workers integer
---@return number
local function seconds(count, work, workers)
  local seeds = {}
  for i = 1, count do
    seeds[i] = i
  end
  local started = mlp.clock()
  local results = mlp.sweep({ seed = seeds }, work, { workers = workers, quiet = true })
  assert(not results[count].error, results[count].error)
  return mlp.clock() - started
end

-- The two take turns, so that a change in the machine's load meets both.
local ratios, fastest = {}, math.huge
for round = 1, ROUNDS do
  local one = seconds(TRIALS, trial, 1)
  ratios[round], fastest = one / seconds(TRIALS, trial, 2), math.min(fastest, one)
end
table.sort(ratios)
print(
  ("two workers: %.2f× as fast as one (%.2f to %.2f) on %d trials of %.0f ms"):format(
    ratios[ROUNDS // 2 + 1],
    ratios[1],
    ratios[ROUNDS],
    TRIALS,
    1000 * fastest / TRIALS
  )
)
print(
  ("an empty trial: %.2f ms"):format(1000 * seconds(EMPTY_TRIALS, function() return {} end, 1) / EMPTY_TRIALS)
)
