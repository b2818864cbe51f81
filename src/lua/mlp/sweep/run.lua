-- Runs the trials that a sweep still lacks, on this machine's workers and on any other ranks.
local Crew = require "mlp.sweep.crew"
local Log = require "mlp.sweep.log"
local Progress = require "mlp.sweep.progress"
local core = require "mlp.core"
local ranks = require "mlp.sweep.ranks"
local record = require "mlp.sweep.record"
local trial = require "mlp.sweep.trial"

---What a sweep computes.
---@class mlp.Plan
---@field grid mlp.Grid
---@field trial function
---@field code string a hash of the user's function
---@field settings table<string, any> whatever else decides the results

local run = {}

local SECONDS_PER_POLL = 0.1

---@param user_function function
---@return string
function run.hash_of(user_function)
  local is_lua, code = pcall(string.dump, user_function, true)
  return ("%016x"):format(record.hash(is_lua and code or ""))
end

---@param stream "stdout"|"stderr"
---@param lines string
local function show_output(stream, lines)
  core.progress()
  io[stream]:write(lines)
  io[stream]:flush()
end

---@param plan mlp.Plan
---@param is_quiet boolean
---@return fun(index: integer): mlp.Outcome
local function work_of(plan, is_quiet)
  return function(index)
    ranks.enter_worker()
    if is_quiet then
      trial.default_to_quiet()
    end
    return trial.run(plan, index)
  end
end

---@param outcomes table<integer, mlp.Outcome> from the log
---@param size integer
---@param retries boolean
---@return integer[] missing with the first one last
---@return integer failed among the others
local function missing_from(outcomes, size, retries)
  local missing, failed = {}, 0
  for index = size, 1, -1 do
    local outcome = outcomes[index]
    if not outcome or outcome.is_killed or retries and outcome.error then
      missing[#missing + 1] = index
    elseif outcome.error then
      failed = failed + 1
    end
  end
  return missing, failed
end

---@param plan mlp.Plan
---@param options table
---@return mlp.Outcome[]
local function lead(plan, options)
  local log = options.log and Log.open(options.log, plan)
  local _ <close> = log and log.journal
  local outcomes = log and log:resume() or {}
  local missing, failed = missing_from(outcomes, plan.grid.size, options.retry)
  local progress = Progress.new(plan.grid, #missing, options.quiet)
  progress:resume(options.log, failed)

  ---@type mlp.Listener
  local listener = {
    output = show_output,
    outcome = function(index, outcome)
      if log then
        log:add(index, outcome)
      end
      outcomes[index] = outcome
      progress:count(index, outcome)
    end,
  }
  local followers = ranks.gather(plan, listener)
  local size = math.max(math.min(options.workers, #missing), 1)
  local crew = Crew.new(size, ranks.cores(), work_of(plan, true), listener)
  local _ <close> = crew.pool
  while progress.done < progress.to_do do
    while #missing > 0 and (crew:room() > 0 or followers:room() > 0) do
      local taker = crew:room() >= followers:room() and crew or followers
      taker:add(table.remove(missing))
    end
    progress:tick()
    crew:poll(followers.count > 0 and ranks.SECONDS_PER_POLL or SECONDS_PER_POLL)
    followers:poll()
    if log then
      log:sync_if_due()
    end
  end
  followers:dismiss(outcomes)
  progress:finish(math.min(size + followers.workers, progress.to_do), followers.count + 1)
  return outcomes
end

---@param plan mlp.Plan
---@param options table
---@return mlp.Outcome[] # one for each trial
function run.all(plan, options)
  options.workers = options.workers or math.min(ranks.cores(), core.most_workers)
  if ranks.begin_sweep() == "leader" then
    return lead(plan, options)
  end
  local crew = Crew.new(options.workers, ranks.cores(), work_of(plan, true), ranks.reporter)
  local _ <close> = crew.pool
  return ranks.follow(plan, crew)
end

---@param plan mlp.Plan
---@param index integer
---@return mlp.Outcome
function run.alone(plan, index)
  local result
  local listener = { output = show_output, outcome = function(_, outcome) result = outcome end }
  local crew = Crew.new(1, ranks.cores(), work_of(plan, false), listener)
  local _ <close> = crew.pool
  crew:add(index)
  while not crew:is_idle() do
    crew:poll(SECONDS_PER_POLL)
  end
  return result
end

return run
