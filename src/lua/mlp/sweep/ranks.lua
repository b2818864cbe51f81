-- A sweep under MPI. A function cannot be sent, so every rank runs the script to get the trial. Rank 0
-- leads: it runs ahead to each sweep before the followers go there, hands out the trials, and keeps the
-- log. What comes after the last sweep is run by it alone.
--
-- The leader sends "seed", "go" (on to the next sweep), "trial" and "outcomes". A follower sends "ready",
-- "stdout", "stderr" and "outcome". A message is its kind, a number and a text.
local core = require "mlp.core"
local record = require "mlp.sweep.record"
local rehearsal = require "mlp.sweep.rehearsal"

local ranks = { SECONDS_PER_POLL = 0.002 }

local LEADER, LAYOUT = 0, "<zi8"

---@type {rank: integer, size: integer, neighbours: integer}?, boolean?
local world, is_launched = core.world()
local sweeps_begun = 0

---@param to integer
---@param kind string
---@param number integer
---@param text? string
local function send(to, kind, number, text) core.send(to, LAYOUT:pack(kind, number) .. (text or "")) end

---@class mlp.Message
---@field from integer
---@field kind string
---@field number integer
---@field text string

---@param pause? number seconds to sleep if nothing has come
---@return mlp.Message?
local function receive(pause)
  local bytes, from = core.receive(pause)
  if not bytes then
    return nil
  end
  local kind, number, rest = LAYOUT:unpack(bytes)
  return { from = from, kind = kind, number = number, text = bytes:sub(rest) }
end

---A follower's process ends in here once the leader's script is over.
---@return mlp.Message
local function await()
  while true do
    local message = receive(ranks.SECONDS_PER_POLL)
    if message then
      return message
    end
  end
end

---Comes before the script. All ranks get the same seeds, so they build the same nets and data.
function ranks.line_up()
  assert(world)
  local seed = world.rank == LEADER and core.fresh_seed() or await().number
  core.repeat_seeds(seed)
  math.randomseed(seed)
  if world.rank == LEADER then
    for rank = 1, world.size - 1 do
      send(rank, "seed", seed)
    end
  else
    rehearsal.begin()
    await()
  end
end

---A worker is not a rank: a sweep inside its trial stays on this machine, and its files are real.
function ranks.enter_worker()
  world = nil
  rehearsal.finish()
end

---@return integer # this process's share
function ranks.cores() return math.max(core.info().threads // (world and world.neighbours or 1), 1) end

---@return "leader"|"follower"
function ranks.begin_sweep()
  if is_launched then
    core.fail "under an MPI launcher a sweep needs the mlp program: mpirun mlp FILE.lua"
  end
  sweeps_begun = sweeps_begun + 1
  return world and world.rank ~= LEADER and "follower" or "leader"
end

---@param plan mlp.Plan
---@return string
local function signature(plan)
  return record.encode { sweeps_begun, plan.code, plan.grid.values, plan.settings }
end

---The other ranks as the leader sees them. Without MPI there are none.
---@class mlp.Followers
---@field count integer
---@field workers integer
---@field free integer[] a rank for each idle worker
---@field listener mlp.Listener
local Followers = {}
Followers.__index = Followers

---Lets the followers run the script up to this sweep, and waits until they are there.
---@param plan mlp.Plan
---@param listener mlp.Listener
---@return mlp.Followers
function ranks.gather(plan, listener)
  local count, workers_of, free = world and world.size - 1 or 0, {}, {}
  if count > 0 and core.mark_sweep(true) then
    core.fail "an earlier sweep broke off with an error, so the MPI ranks cannot start another"
  end
  for rank = 1, count do
    send(rank, "go", 0)
  end
  for _ = 1, count do
    local ready = await()
    if ready.text ~= signature(plan) then
      core.fail(
        ("rank %d came to another sweep than rank 0; the grid must not depend on the time or the machine"):format(
          ready.from
        )
      )
    end
    workers_of[ready.from] = ready.number
  end
  for turn = core.most_workers, 1, -1 do -- so that a few trials spread over the ranks
    for rank = 1, count do
      free[#free + 1] = workers_of[rank] >= turn and rank or nil
    end
  end
  return setmetatable({ count = count, workers = #free, free = free, listener = listener }, Followers)
end

---@return integer
function Followers:room() return #self.free end

---@param index integer
function Followers:add(index) send(table.remove(self.free), "trial", index) end

---Takes a bounded number of messages, so that a talkative rank cannot hold up the others' next trials.
function Followers:poll()
  for _ = 1, 4 * self.workers do
    local message = receive()
    if not message then
      return
    elseif message.kind == "outcome" then
      table.insert(self.free, message.from)
      self.listener.outcome(message.number, assert(record.outcome(core.from_json(message.text))))
    else
      self.listener.output(message.kind, message.text)
    end
  end
end

---The followers get the results too, since the next sweep may depend on them.
---@param outcomes mlp.Outcome[]
function Followers:dismiss(outcomes)
  if self.count > 0 then
    local text = record.encode(outcomes)
    for rank = 1, self.count do
      send(rank, "outcomes", 0, text)
    end
    core.mark_sweep(false)
  end
end

---@type mlp.Listener
ranks.reporter = {
  output = function(stream, lines) send(LEADER, stream, 0, lines) end,
  outcome = function(index, outcome) send(LEADER, "outcome", index, record.encode(outcome)) end,
}

---Runs the trials that the leader sends. Returns only if the script has another sweep.
---@param plan mlp.Plan
---@param crew mlp.Crew
---@return mlp.Outcome[]
function ranks.follow(plan, crew)
  send(LEADER, "ready", crew.size, signature(plan))
  while true do
    local message = receive()
    if not message then
      crew:poll(ranks.SECONDS_PER_POLL)
    elseif message.kind == "trial" then
      crew:add(message.number)
    else
      await()
      local outcomes = core.from_json(message.text)
      for index, decoded in ipairs(outcomes) do
        outcomes[index] = record.outcome(decoded)
      end
      return outcomes
    end
  end
end

return ranks
