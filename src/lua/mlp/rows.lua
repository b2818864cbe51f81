-- Raw rows as people write them, with categories and labels by name, for a net with an encoding.
local core = require "mlp.core"
local format = require "mlp.text.format"
local screen = require "mlp.text.screen"
local suggest = require "mlp.suggest"
local types = require "mlp.types"

local rows = {}

local UNSEEN = "column '%s' has a category that the net has not seen ('%s', row %d); it counts as none"

---@param row any
---@return boolean
local function has_words(row)
  local count = 0
  for key, value in pairs(type(row) == "table" and row or {}) do
    if type(key) == "string" or type(value) == "string" or value == false then
      return true
    end
    count = count + 1
  end
  return count > 0 and count < #row -- a nil, which is meant as a gap
end

---@param record any
---@param features table[]
---@return table # its cells in the order of the features
local function by_place(record, features)
  if type(record) ~= "table" then
    core.fail(("a row must be a table of cells, as the first one is, not %s"):format(types.quote(record)))
  elseif record[1] ~= nil then
    return #record == #features and record
      or core.fail(
        ("a row has %d cells, but the net takes %d; net.encoding lists them"):format(#record, #features)
      )
  end
  local by_name, cells = {}, {}
  for key, value in pairs(record) do
    by_name[tostring(key):lower()] = value
  end
  for j, feature in ipairs(features) do
    cells[j] = record[feature.name] or by_name[feature.name:lower()]
    if cells[j] == nil then
      local nearest = suggest.nearest(feature.name, suggest.keys(record))
      local remedy = nearest and ("is '%s' meant to be that?"):format(nearest) or "give false for a gap"
      core.fail(("a row has no '%s', which the net was trained with; %s"):format(feature.name, remedy))
    end
  end
  return cells
end

---@param net mlp.Net
---@param feature table
---@param j integer
---@param cell any
---@return number? # nil for a category that the net has not seen
local function as_number(net, feature, j, cell)
  if cell == false or cell ~= cell then
    return 0 / 0
  elseif cell == nil then
    core.fail(("a row has nil for '%s'; give false for a gap"):format(feature.name))
  elseif not feature.categories then
    return types.check(types.number, ("'%s'"):format(feature.name), cell)
  end
  return core.find_category(net, j, tostring(cell))
end

---Rows of plain numbers, and anything for a net without an encoding, stay as they are.
---@param net mlp.Net
---@param x any
---@return any
---@return string? unseen a notice of the first category that the net has not seen
function rows.inputs(net, x)
  local is_one_row = type(x) == "table" and type(x[1]) ~= "table"
  local encoding = type(x) == "table" and has_words(is_one_row and x or x[1]) and core.encoding(net)
  if not encoding then
    return x
  end
  local numbers, unseen = {}, nil
  for i, record in ipairs(is_one_row and { x } or x) do
    local cells = by_place(record, encoding.features)
    numbers[i] = {}
    for j, feature in ipairs(encoding.features) do
      local number = as_number(net, feature, j, cells[j])
      numbers[i][j] = number or -1
      unseen = unseen or not number and UNSEEN:format(feature.name, cells[j], i) or nil
    end
  end
  return numbers, unseen
end

---Labels that are text become the outputs that they stand for.
---@param net mlp.Net
---@param y any
---@return any
function rows.targets(net, y)
  local encoding = type(y) == "table" and type(y[1]) == "string" and core.labels(net) and core.encoding(net)
  if not encoding then
    return y
  end
  local outputs, targets = net.sizes[#net + 1], {}
  for i, label in ipairs(y) do
    local place = core.find_category(net, #encoding.features + 1, tostring(label))
      or core.fail(("the net has no label %s; see net.labels"):format(types.quote(label)))
    targets[i] = {}
    for j = 1, outputs do
      targets[i][j] = outputs == 1 and place or j == place + 1 and 1 or 0
    end
  end
  return targets
end

---As rows.inputs, and says so if there are categories that the net has not seen.
---@param net mlp.Net
---@param x any
---@return any
function rows.checked(net, x)
  local unseen
  if type(x) == "table" then
    x, unseen = rows.inputs(net, x)
  end
  unseen = unseen or core.find_unseen(net, x)
  if unseen then
    screen.notice(format.printable(unseen))
  end
  return x
end

return rows
