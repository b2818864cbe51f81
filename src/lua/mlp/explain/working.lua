-- The lines that `why` prints, each one number's formula, arithmetic and value.
local arithmetic = require "mlp.explain.arithmetic"
local core = require "mlp.core"
local format = require "mlp.text.format"
local screen = require "mlp.text.screen"

local MOST_TERMS, TERMS_OF_MANY = 5, 4
local DEEPEST_INDENT = 6

---@class mlp.Working
---@field net mlp.Net
---@field options table
---@field private matrices table<string, mlp.Matrix|number>
---@field labelled table<string, number> numbers that are not read from the net by their label
---@field private entries {label: string, steps: string[], depth: integer}[]
---@field depth integer of the next line
local Working = {}
Working.__index = Working

---@param net mlp.Net
---@return mlp.Working
function Working.new(net)
  local options = net.options
  local labelled = { lr = core.get(net, "lr", true), t = net.iteration }
  for _, name in ipairs { "momentum", "alpha", "eps", "weight_decay", "clip" } do
    labelled[name] = options[name]
  end
  labelled.beta1, labelled.beta2 = table.unpack(options.betas or {})
  return setmetatable(
    { net = net, options = options, matrices = {}, labelled = labelled, entries = {}, depth = 0 },
    Working
  )
end

---A quantity as the pass used it, or with "new " before its name as the update left it.
---@param name string
---@return mlp.Matrix
function Working:matrix(name)
  local plain, is_new = name:gsub("^new ", "")
  self.matrices[name] = self.matrices[name] or core.get(self.net, (plain:gsub("^old ", "")), is_new == 0)
  return self.matrices[name] --[[@as mlp.Matrix]]
end

---@param label string
---@return number
function Working:value(label)
  local name, i, j = label:match "^(.*)%[(%d+),(%d+)%]$"
  if self.labelled[label] then
    return self.labelled[label]
  end
  return name and self:matrix(name)[tonumber(i)][tonumber(j)] or self:matrix(label) --[[@as number]]
end

---@param template string
---@return number
function Working:evaluate(template)
  return arithmetic.value(template, function(label) return self:value(label) end)
end

---@param label string
---@param template string
function Working:line(label, template)
  local numbers = arithmetic.numbers(template, function(each) return self:value(each) end)
  local steps = {}
  for _, step in ipairs { arithmetic.symbols(template), numbers, format.number(self:value(label)) } do
    steps[#steps + 1] = step ~= steps[#steps] and step or nil
  end
  table.insert(self.entries, { label = label, steps = steps, depth = self.depth })
end

---@param text string
function Working:remark(text) table.insert(self.entries, { label = text, steps = {}, depth = self.depth }) end

---@return integer
function Working:line_count() return #self.entries end

---The template of a sum. Of many terms it shows the largest, and the sum of the rest.
---@param values number[]
---@param template_of fun(k: integer): string
---@return string template
---@return integer[] shown the places of the terms, largest first
function Working:sum(values, template_of)
  local ranked = {}
  for k = 1, #values do
    ranked[k] = k
  end
  ---@param k integer
  local function size(k) return values[k] == values[k] and math.abs(values[k]) or math.huge end
  table.sort(ranked, function(a, b) return size(a) > size(b) or size(a) == size(b) and a < b end)
  local count = #values <= MOST_TERMS and #values or TERMS_OF_MANY
  local parts, rest = {}, 0
  for place = 1, count do
    parts[place] = template_of(count < #values and ranked[place] or place)
  end
  if count < #values then
    for place = count + 1, #values do
      rest = rest + values[ranked[place]]
    end
    local label = ("(%d smaller terms)"):format(#values - count)
    self.labelled[label], parts[count + 1] = rest, "{" .. label .. "}"
  end
  return table.concat(parts, " + "), table.move(ranked, 1, count, 1, {})
end

---Breaks before a + or − where it can, and otherwise before any operator.
---@param step string
---@param lead string
---@return string
local function wrapped(step, lead)
  local indent, pieces = (" "):rep(format.width(lead)), {}
  for summand in step:gsub(" %+ ", "\n+ "):gmatch "[^\n]+" do
    if format.width(summand) + #indent > screen.width() then
      summand = summand:gsub(" (/ )", "\n%1"):gsub(" (× )", "\n%1"):gsub(" (− )", "\n%1")
    end
    table.move(format.lines(summand), 1, #format.lines(summand), #pieces + 1, pieces)
  end
  pieces[1] = lead .. pieces[1]
  return format.fill(pieces, " ", screen.width(), indent)
end

---@return string
function Working:text()
  local lines = {}
  for i, entry in ipairs(self.entries) do
    local indent = ("  "):rep(math.min(entry.depth, DEEPEST_INDENT))
    local label = indent .. screen.styled("bold", entry.label)
    lines[i] = label .. " = " .. table.concat(entry.steps, " = ")
    if #entry.steps == 0 then
      lines[i] = screen.styled("dim", format.wrap(entry.label, screen.width(), indent))
    elseif format.width(lines[i]) > screen.width() then
      local parts = {}
      for place, step in ipairs(entry.steps) do
        parts[place] = wrapped(step, (place == 1 and label or (" "):rep(format.width(label))) .. " = ")
      end
      lines[i] = table.concat(parts, "\n")
    end
  end
  return table.concat(lines, "\n")
end

return Working
