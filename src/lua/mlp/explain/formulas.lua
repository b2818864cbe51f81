-- The mathematics of each activation, loss and optimizer, as text. `$z`, `$a` and `$e` stand for
-- a layer's z, its a, and the error a − y.
local format = require "mlp.text.format"

local formulas = {}

---@type table<string, {value: string, slope: string?}>
formulas.activations = {
  sigmoid = { value = "1 / (1 + exp(−$z))", slope = "$a(1 − $a)" },
  tanh = { value = "", slope = "(1 − $a²)" },
  relu = { value = "max(0, $z)", slope = "(1 where $z > 0, else 0)" },
  leaky_relu = { value = "max(0.01 $z, $z)", slope = "(1 where $z > 0, else 0.01)" },
  elu = { value = "$z where $z > 0, else exp($z) − 1", slope = "min(1, exp($z))" },
  gelu = { value = "$z Φ($z)", slope = "(Φ($z) + $z φ($z))" },
  silu = { value = "$z sigmoid($z)", slope = "(sigmoid($z) + $a(1 − sigmoid($z)))" },
  softplus = { value = "ln(1 + exp($z))", slope = "sigmoid($z)" },
  linear = { value = "$z", slope = "1" },
  softmax = { value = "exp($z) / Σ exp($z) in each row" },
}

---@class mlp.LossFormula
---@field name? string
---@field about string
---@field sum string over all elements, before the division
---@field gradient string before the division
---@field over_outputs? boolean the mean is over outputs as well as rows
---@field halved? boolean the sum is halved, and the gradient has lost its 2 to that
---@field term fun(a: number, y: number): string? one element of the sum; nil if it is 0
---@field sign? string in front of the sum of terms

---@param x number
---@return string
local function factor(x) return (x < 0 and "(%s)" or "%s"):format(format.number(x)) end

---@param a number
---@param y number
---@return string
local function square(a, y) return factor(a - y) .. "²" end

---@param weight number
---@param probability number
---@return string?
local function log_term(weight, probability)
  local times = weight == 1 and "" or format.number(weight) .. " "
  return weight ~= 0 and ("%sln %s"):format(times, format.number(probability)) or nil
end

---@type table<string, mlp.LossFormula>
local LOSSES = {
  mse = {
    about = "mean squared error",
    sum = "Σ ($e)²",
    gradient = "2($e)",
    over_outputs = true,
    term = square,
  },
  half_sse = {
    about = "half the sum of squares",
    sum = "Σ ($e)²",
    gradient = "($e)",
    halved = true,
    term = square,
  },
  mae = {
    about = "mean absolute error",
    sum = "Σ |$e|",
    gradient = "sign($e)",
    over_outputs = true,
    term = function(a, y) return format.number(math.abs(a - y)) end,
  },
  huber = {
    about = "e²/2 up to |e| = 1, then |e| − ½",
    sum = "Σ huber($e)",
    gradient = "clamp($e, −1, 1)",
    over_outputs = true,
    term = function(a, y)
      return math.abs(a - y) <= 1 and square(a, y) .. "/2"
        or ("(%s − ½)"):format(format.number(math.abs(a - y)))
    end,
  },
  cross_entropy = {
    about = "cross-entropy",
    sum = "−Σ y ln $a",
    gradient = "($e)",
    sign = "−",
    term = function(a, y) return log_term(y, a) end,
  },
  binary_cross_entropy = {
    about = "binary cross-entropy",
    sum = "−Σ (y ln $a + (1 − y) ln(1 − $a))",
    gradient = "($e)",
    over_outputs = true,
    sign = "−",
    term = function(a, y)
      local terms = { log_term(y, a) }
      terms[#terms + 1] = log_term(1 - y, 1 - a)
      return table.concat(terms, " + ")
    end,
  },
}

for name, loss in pairs(LOSSES) do
  loss.name = name
end

---How many numbers the loss is the mean of.
---@param loss mlp.LossFormula
---@param y mlp.Matrix
---@return integer
function formulas.divisor(loss, y) return y.rows * (loss.over_outputs and y.cols or 1) end

---@param divisor integer
---@return string # such as " / 6"
function formulas.division(divisor) return divisor > 1 and " / " .. divisor or "" end

---@param options table as net.options gives them
---@return mlp.LossFormula
function formulas.loss(options)
  local is_binary = options.loss == "cross_entropy" and options.output == "sigmoid"
  return LOSSES[is_binary and "binary_cross_entropy" or options.loss]
end

---@param template string
---@param layer integer
---@return string
function formulas.for_layer(template, layer)
  return (template:gsub("%$e", "$a − y"):gsub("%$([za])", "%1" .. layer))
end

---@param options table
---@return string[]
local function adam(options)
  return {
    "m ← $beta1 m + (1 − $beta1) g",
    "v ← $beta2 v + (1 − $beta2) g²",
    ("p ← %s − lr × (m / (1 − $beta1^$t)) / (√(v / (1 − $beta2^$t)) + $eps)"):format(
      options.optimizer == "adamw" and options.weight_decay > 0 and "p′" or "p"
    ),
  }
end

---Each gives the lines that take a parameter p with gradient g to its new value.
---@type table<string, fun(options: table): string[]>
local OPTIMIZERS = {
  sgd = function(options)
    if options.momentum == 0 then
      return { "p ← p − lr × g" }
    end
    return {
      "m ← $momentum m + g",
      options.nesterov and "p ← p − lr × (g + $momentum m)" or "p ← p − lr × m",
    }
  end,
  adam = adam,
  adamw = adam,
  rmsprop = function(options)
    local average = "v ← $alpha v + (1 − $alpha) g²"
    if options.momentum == 0 then
      return { average, "p ← p − lr × g / (√v + $eps)" }
    end
    return { average, "m ← $momentum m + g / (√v + $eps)", "p ← p − lr × m" }
  end,
  adagrad = function() return { "v ← v + g²", "p ← p − lr × g / (√v + $eps)" } end,
  rprop = function()
    return {
      "v ← 1.2 v if g has the sign of m, 0.5 v if the opposite; v starts at lr",
      "m ← g, or 0 if g has the opposite sign",
      "p ← p − v × sign(m)",
    }
  end,
}

---The update rule with the net's settings put in, after any clipping.
---@param options table as net.options gives them
---@param iteration integer
---@return string[]
function formulas.update_rule(options, iteration)
  local lines = OPTIMIZERS[options.optimizer](options)
  if (options.weight_decay or 0) > 0 then
    table.insert(
      lines,
      1,
      options.optimizer == "adamw" and "p′ = p × (1 − lr × $weight_decay) for weights, and p for biases"
        or "g ← g + $weight_decay p, for weights only"
    )
  end
  local extras =
    { t = iteration, beta1 = options.betas and options.betas[1], beta2 = options.betas and options.betas[2] }
  for i, line in ipairs(lines) do
    lines[i] = line:gsub(
      "%$([%w_]+)",
      function(name) return format.number(extras[name] or options[name], 9) end
    )
  end
  return lines
end

return formulas
