-- A sweep's log: a line of JSON that describes the grid, and then one for each finished trial.
local core = require "mlp.core"
local format = require "mlp.text.format"
local record = require "mlp.sweep.record"
local screen = require "mlp.text.screen"
local suggest = require "mlp.suggest"

---@class mlp.Log
---@field journal any the caller closes it
---@field path string
---@field plan mlp.Plan
---@field sync_due? number when the lines that were added must have reached the disk
local Log = {}
Log.__index = Log

local OPENING = '{"about":"mlp sweep 1",' -- keys are sorted, so this one is first
local SECONDS_TO_SYNC = 0.1

---@param path string
---@param plan mlp.Plan
---@return mlp.Log
function Log.open(path, plan)
  return setmetatable({ journal = core.open_journal(path), path = path, plan = plan }, Log)
end

---@param value any
---@return string
local function brief(value)
  local text = value == nil and "absent" or format.printable(record.spell(value))
  return #text > 60 and text:sub(1, utf8.offset(text, 0, 58) - 1) .. "..." or text
end

---@param theirs any
---@param ours table<string, any>
---@return string? # the first difference, in words
local function difference(theirs, ours)
  theirs = type(theirs) == "table" and theirs or {}
  for _, side in ipairs { ours, theirs } do
    for _, name in ipairs(suggest.keys(side)) do
      local _, old = pcall(record.encode, theirs[name])
      if ours[name] == nil or old ~= record.encode(ours[name]) then
        local there, here = brief(theirs[name]), brief(ours[name])
        return there == here and name .. " has other values"
          or ("%s is %s there and %s here"):format(format.printable(name), there, here)
      end
    end
  end
  return nil
end

---@param header table
function Log:check_header(header)
  local differs = difference(header.grid, self.plan.grid.values)
    or difference(header.settings, self.plan.settings)
  if differs then
    core.fail(
      ("the log %s is from a different grid: %s; name another log, or delete this one"):format(
        self.path,
        differs
      )
    )
  end
end

---@param line string
---@return integer? index
---@return mlp.Outcome?
function Log:parse(line)
  local entry, grid = core.from_json(line), self.plan.grid
  local index = entry and math.type(entry.trial) == "integer" and entry.trial or 0
  if index < 1 or index > grid.size or difference(entry.params, grid:params(index)) then
    return nil
  end
  return index, record.outcome(entry)
end

---Reads what earlier runs have done. A file that is refused is left as it was.
---@return table<integer, mlp.Outcome>
function Log:resume()
  local plan, start = self.plan, core.read_journal(self.journal, #OPENING):sub(1, #OPENING)
  local is_log = start == OPENING:sub(1, #start)
  local text = is_log and core.read_journal(self.journal) or ""
  local whole = text:match "^.*()\n" or 0 -- a kill can cut the last line
  local lines = format.lines(text:sub(1, whole))
  local header = is_log and (whole == 0 and {} or core.from_json(lines[1]))
    or core.fail(("%s is not the log of a sweep, so it was left alone; name another file"):format(self.path))
  if whole > 0 then
    self:check_header(header)
  end
  core.cut_journal(self.journal, whole)
  if whole == 0 then
    self:append { about = "mlp sweep 1", code = plan.code, grid = plan.grid.values, settings = plan.settings }
    return {}
  end
  local outcomes, damaged = {}, {}
  for number = 2, #lines do
    local index, outcome = self:parse(lines[number])
    if index and outcome then
      outcomes[index] = outcome
    elseif lines[number]:find "%S" then
      damaged[#damaged + 1] = number
    end
  end
  if #damaged > 0 then
    local count = format.counted(#damaged, "damaged line")
    screen.notice(("%s: passed over %s, from line %d"):format(format.printable(self.path), count, damaged[1]))
  end
  if header.code ~= plan.code and next(outcomes) then
    local message =
      "the trial function was edited or moved since %s was begun; delete it if its results are stale"
    screen.notice(format.wrap(message:format(format.printable(self.path)), screen.width(), "", "  "))
  end
  return outcomes
end

---@param entry table
function Log:append(entry)
  core.append_journal(self.journal, record.encode(entry) .. "\n")
  self.sync_due = self.sync_due or core.clock() + SECONDS_TO_SYNC
end

---@param index integer
---@param outcome mlp.Outcome
function Log:add(index, outcome)
  self:append {
    trial = index,
    params = self.plan.grid:params(index),
    values = outcome.values,
    error = outcome.error,
    is_killed = outcome.is_killed,
  }
end

---A line survives a kill once it is written. Only a power cut needs this, which is too slow to do for
---each of many small trials.
function Log:sync_if_due()
  if self.sync_due and core.clock() >= self.sync_due then
    core.sync_journal(self.journal)
    self.sync_due = nil
  end
end

return Log
