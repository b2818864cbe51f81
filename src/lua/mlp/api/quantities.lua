-- Every number of a net, by name.
local core = require "mlp.core"
local format = require "mlp.text.format"
local registry = require "mlp.registry"
local suggest = require "mlp.suggest"
local types = require "mlp.types"

local define = registry.define

registry.topic(
  "names",
  [[
One set of names serves Lua, commands and messages. For layer 1 and so on: W1 and b1 are the
parameters; z1 and a1 the sums and activations, with a0 the input; delta1, da1, dW1 and db1 the
loss's gradients by z1, a1, W1 and b1, before clipping and weight decay; slope1 the activation's
derivative; mask1 dropout's factors; mW1, vW1, mb1 and vb1 the optimizer's moments. y, loss and
grad_norm have no layer. Read them as net.W1, and set parameters as net.W1 = {{...}}. Parameters
and moments are always current. The others hold the latest pass, as computed before its update,
until a weight is edited.]]
)

---In the order of computation.
---@param net mlp.Net
---@param only_computed? boolean
---@return string[]
local function names_of(net, only_computed)
  local names, depth = {}, #net
  ---@param stems string
  ---@param layer integer|string
  local function add(stems, layer)
    for stem in stems:gmatch "%S+" do
      local exists, is_computed = core.has(net, stem .. layer)
      names[#names + 1] = (is_computed or exists and not only_computed) and stem .. layer or nil
    end
  end
  for l = 1, depth do
    add("W b mW vW mb vb", l)
  end
  for l = 0, depth do
    add("z mask a", l)
  end
  add("y loss", "")
  for l = depth, 1, -1 do
    add("da slope delta dW db", l)
  end
  add("grad_norm", "")
  return names
end

local class = registry.classes.net
class.names, class.set = names_of, core.set

function class.get(net, name) return core.get(net, name) end

---Reads "W1", "W1[1,2]" or "W1[1][2]", and "b1[2]" where there is one row or one column.
---@param net mlp.Net
---@param text string
---@param as_used? boolean
---@return string name
---@return mlp.Matrix|number whole
---@return integer? row
---@return integer? column
local function locate(net, text, as_used)
  local name, subscript = text:gsub("%s", ""):gsub("%]%[", ","):match "^([^[]*)(.*)$"
  local whole = core.get(net, name, as_used)
  if not whole then
    local remedy =
      suggest.remedy(name, names_of(net), "the names are like W1, b1, z1, a1, delta1, dW1 and loss")
    core.fail(("a net has no quantity %s; %s"):format(types.quote(name), remedy))
  elseif subscript == "" then
    return name, whole
  elseif type(whole) == "number" then
    core.fail(name .. " is a single number, so it takes no subscript")
  end
  ---@cast whole mlp.Matrix
  local row, column = subscript:match "^%[(%d+),(%d+)%]$"
  local only = subscript:match "^%[(%d+)%]$"
  if only and (whole.rows == 1 or whole.cols == 1) then
    row, column = whole.rows == 1 and 1 or only, whole.rows == 1 and only or 1
  end
  local i, j = math.tointeger(tonumber(row)), math.tointeger(tonumber(column))
  if not (i and j and i >= 1 and i <= whole.rows and j >= 1 and j <= whole.cols) then
    core.fail(
      ("there is no %s%s: %s is %s, so its elements are %s[1,1] to %s[%d,%d]"):format(
        name,
        subscript,
        name,
        format.shape(whole):sub(2, -2),
        name,
        name,
        whole.rows,
        whole.cols
      )
    )
  end
  return name, whole, i, j
end

define {
  name = "net:get",
  params = { { "name", types.string } },
  options = {
    {
      "used",
      types.boolean,
      "Gives a parameter as the latest pass used it, before its update.",
      default = false,
    },
  },
  summary = "A quantity or one of its elements.",
  example = 'net:get("W1[1,2]")',
  ---@param net mlp.Net
  ---@param text string
  ---@param options {used: boolean}
  run = function(net, text, options)
    local _, whole, i, j = locate(net, text, options.used)
    return i and whole[i][j] or whole
  end,
}

define {
  name = "net:set",
  params = { { "name", types.string }, { "value", types.matrix } },
  summary = "Sets a parameter or one of its elements.",
  example = 'net:set("W1[1,2]", 0.5)',
  ---@param net mlp.Net
  ---@param text string
  ---@param value mlp.Matrix|number
  run = function(net, text, value)
    local name, whole, i, j = locate(net, text)
    if i and type(value) ~= "number" then
      types.check(types.number, text, value)
    end
    core.set(net, name, i and core.with_element(whole, i, j, value) or value)
  end,
}

define {
  name = "net:names",
  summary = "The names of the quantities that have a value now.",
  example = "net:names()",
  ---@param net mlp.Net
  run = function(net) return names_of(net, true) end,
}
