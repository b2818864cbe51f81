-- The formula of one number, as symbols and with the numbers put in. A template has a {label} for
-- each number.
local core = require "mlp.core"
local format = require "mlp.text.format"

local arithmetic = {}

local FUNCTIONS = {
  exp = math.exp,
  ln = math.log,
  sqrt = math.sqrt,
  abs = math.abs,
  min = math.min,
  max = math.max,
  sign = function(x) return x > 0 and 1 or x < 0 and -1 or 0 end,
  sigmoid = function(z) return core.activate(z, "sigmoid")[1][1] end,
  tanh = function(z) return core.activate(z, "tanh")[1][1] end,
  Phi = function(z) return z == 0 and 0.5 or core.activate(z, "gelu")[1][1] / z end,
  phi = function(z) return math.exp(-z * z / 2) / math.sqrt(2 * math.pi) end,
  inf = math.huge,
  NaN = 0 / 0,
}

local AS_LUA =
  { ["×"] = "*", ["−"] = "-", ["²"] = "^2", ["√"] = "sqrt", ["Φ"] = "Phi", ["φ"] = "phi" }

---@param text string
---@return number
local function evaluate(text)
  return assert(
    load("return " .. text:gsub("[\194-\244][\128-\191]+", AS_LUA), "=[mlp] arithmetic", "t", FUNCTIONS)
  )()
end

---@param template string
---@param value_of fun(label: string): number
---@param digits integer
---@return string
local function with_numbers(template, value_of, digits)
  return (
    template:gsub("(%(?){(.-)}(%)?)", function(opening, label, closing)
      local value = value_of(label)
      local needs_brackets = value < 0 and (opening == "" or closing == "")
      return opening .. (needs_brackets and "(%s)" or "%s"):format(format.number(value, digits)) .. closing
    end)
  )
end

---@param template string
---@return string
function arithmetic.symbols(template) return (template:gsub("[{}]", "")) end

---@param template string
---@param value_of fun(label: string): number
---@return number
function arithmetic.value(template, value_of) return evaluate(with_numbers(template, value_of, 17)) end

---Six digits, or as many more as it takes for the printed sum to come out, as in 1 − 0.9999997.
---@param template string
---@param value_of fun(label: string): number
---@return string
function arithmetic.numbers(template, value_of)
  local exact = with_numbers(template, value_of, 17)
  local value = evaluate(exact)
  for digits = 6, 15, 3 do
    local text = with_numbers(template, value_of, digits)
    if math.abs(evaluate(text) - value) <= 5e-5 * math.abs(value) then
      return text
    end
  end
  return exact
end

return arithmetic
