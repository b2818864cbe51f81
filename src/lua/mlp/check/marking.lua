-- Marks a hand calculation.
local Problem = require "mlp.check.replay"
local answers = require "mlp.check.answers"
local diagnose = require "mlp.check.diagnosis"
local report = require "mlp.check.report"

local MOST_DECIMALS = 12

---Rounds each step as a person does who writes it down to the answers' decimals and goes on.
---@param list mlp.Answer[]
---@return function?
local function rounder(list)
  local decimals = 0
  for _, answer in ipairs(list) do
    for _, cell in ipairs(answer.cells) do
      decimals = math.max(decimals, cell.decimals)
    end
  end
  local scale = 10.0 ^ decimals
  ---@param x number
  local function round(x) return (x * scale + 0.5) // 1 / scale end
  return decimals >= 3 and decimals <= MOST_DECIMALS and function(_, value) return value:map(round) end or nil
end

---Goes on from the user's own values, as the user did.
---@param list mlp.Answer[]
---@return fun(name: string, value: mlp.Matrix): mlp.Matrix
local function taker(list)
  local own = {}
  for _, answer in ipairs(list) do
    own[answer.name] = answer.matrix
  end
  return function(name, value)
    local m = own[name]
    return m and m.rows == value.rows and m.cols == value.cols and m or value
  end
end

---@type table<table, fun(): string>
local reports = setmetatable({}, { __mode = "k" })
local Result = { __tostring = function(result) return reports[result]() end }

---@param net mlp.Net whose latest pass holds the rows
---@param given table
---@param digits? integer
---@return {ok: boolean, first: string?, mistake: string?, factor: number?}
return function(net, given, digits)
  local problem = Problem.new(net)
  local list = answers.read(problem, given, digits)
  ---@type mlp.Sheet
  local sheet = { problem = problem, answers = list, wrong = {}, round = rounder(list) }
  local rounded, own = sheet.round and problem:replay({}, sheet.round) or {}, problem:replay({}, taker(list))
  local verdicts = {}
  for i, answer in ipairs(list) do
    local candidates = { problem.done[answer.name], rounded[answer.name] }
    local is_right = answers.compare(answer, candidates) <= 1
    candidates[#candidates + 1] = own[answer.name]
    local follows = is_right or answers.compare(answer, candidates) <= 1
    verdicts[i] = (is_right or follows and #sheet.wrong == 0) and "right" or follows and "carried" or "wrong"
    sheet.wrong[#sheet.wrong + 1] = verdicts[i] ~= "right" and answer or nil
  end
  local diagnosis = #sheet.wrong > 0 and diagnose(sheet) or nil
  local result = setmetatable({
    ok = #sheet.wrong == 0,
    first = sheet.wrong[1] and sheet.wrong[1].name,
    mistake = diagnosis and diagnosis.mistake.name,
    factor = diagnosis and diagnosis.factor,
  }, Result)
  reports[result] = function() return report(sheet, verdicts, diagnosis) end
  return result
end
