-- The rule of each activation, loss and optimizer for one element, as templates for `why`.
local elements = {}

---@param positive string
---@param otherwise string
---@return fun(z: number): string
local function by_sign(positive, otherwise)
  return function(z) return z > 0 and positive or otherwise end
end

---@param template string
---@return fun(z: number): string
local function always(template) return by_sign(template, template) end

---$a is the output before any dropout.
---@type table<string, {value: (fun(z: number): string), slope: fun(z: number): string}>
elements.activations = {
  sigmoid = { value = always "1 / (1 + exp(−$z))", slope = always "$a × (1 − $a)" },
  tanh = { value = always "tanh($z)", slope = always "(1 − $a²)" },
  relu = { value = always "max(0, $z)", slope = always "max(0, sign($z))" },
  leaky_relu = { value = always "max(0.01 × $z, $z)", slope = always "max(0.01, sign($z))" },
  elu = { value = by_sign("$z", "(exp($z) − 1)"), slope = always "exp(min(0, $z))" },
  gelu = { value = always "$z × Φ($z)", slope = always "(Φ($z) + $z × φ($z))" },
  silu = {
    value = always "$z × sigmoid($z)",
    slope = always "sigmoid($z) × (1 + $z × (1 − sigmoid($z)))",
  },
  softplus = {
    value = function(z)
      return z > 30 and "($z + ln(1 + exp(−$z)))" or z < -20 and "exp($z)" or "ln(1 + exp($z))"
    end,
    slope = always "sigmoid($z)",
  },
  linear = { value = always "$z", slope = always "1" },
}

---Where `a` has rounded to 0 or 1, its logarithm comes from z, as in the engine.
---@param a number
---@param y number
---@return string
local function binary_cross_entropy(a, y)
  if a < 1e-4 or a > 1 - 1e-4 then
    return "(max(0, $z) − $y × $z + ln(1 + exp(−abs($z))))"
  end
  return y == 1 and "(−ln($a))"
    or y == 0 and "(−ln(1 − $a))"
    or "(−$y × ln($a) − (1 − $y) × ln(1 − $a))"
end

---A term before the division, and its gradient. $top_z and $top_a are those of the row's largest output.
---@type table<string, {term: (fun(a: number, y: number): string?), gradient: string}>
elements.losses = {
  mse = { term = function() return "($a − $y)²" end, gradient = "2 × ($a − $y)" },
  half_sse = { term = function() return "($a − $y)²" end, gradient = "($a − $y)" },
  mae = { term = function() return "abs($a − $y)" end, gradient = "sign($a − $y)" },
  huber = {
    term = function(a, y) return math.abs(a - y) <= 1 and "($a − $y)² / 2" or "(abs($a − $y) − 0.5)" end,
    gradient = "max(−1, min(1, $a − $y))",
  },
  binary_cross_entropy = { term = binary_cross_entropy, gradient = "($a − $y)" },
  cross_entropy = {
    term = function(a, y)
      return y ~= 0 and (a > 1e-30 and "(−$y × ln($a))" or "$y × ($top_z − $z − ln($top_a))") or nil
    end,
    gradient = "($a − $y)",
  },
}

local ADAM_M = "{beta1} × $old_m + (1 − {beta1}) × $g"
local ADAM_V = "{beta2} × $old_v + (1 − {beta2}) × $g²"
local ADAM_STEP = "{lr} × ($m / (1 − {beta1}^{t})) / (√($v / (1 − {beta2}^{t})) + {eps})"

---@class mlp.UpdateContext
---@field options table
---@field decays boolean weight decay applies to this parameter
---@field is_first boolean
---@field agreement number the gradient times the old m

---Each gives the new moments that it keeps, and the new parameter p.
---@type table<string, fun(context: mlp.UpdateContext): {m: string?, v: string?, p: string}>
elements.optimizers = {
  sgd = function(context)
    if context.options.momentum == 0 then
      return { p = "$old_p − {lr} × $g" }
    end
    local direction = context.options.nesterov and "($g + {momentum} × $m)" or "$m"
    return { m = "{momentum} × $old_m + $g", p = "$old_p − {lr} × " .. direction }
  end,
  adam = function() return { m = ADAM_M, v = ADAM_V, p = "$old_p − " .. ADAM_STEP } end,
  adamw = function(context)
    local decay = context.decays and " × (1 − {lr} × {weight_decay})" or ""
    return { m = ADAM_M, v = ADAM_V, p = "$old_p" .. decay .. " − " .. ADAM_STEP }
  end,
  rmsprop = function(context)
    local v, scaled = "{alpha} × $old_v + (1 − {alpha}) × $g²", "$g / (√($v) + {eps})"
    if context.options.momentum == 0 then
      return { v = v, p = "$old_p − {lr} × " .. scaled }
    end
    return { v = v, m = "{momentum} × $old_m + " .. scaled, p = "$old_p − {lr} × $m" }
  end,
  adagrad = function() return { v = "$old_v + $g²", p = "$old_p − {lr} × $g / (√($v) + {eps})" } end,
  rprop = function(context)
    local growth = context.agreement > 0 and "1.2 × " or context.agreement < 0 and "0.5 × " or ""
    return {
      v = ("max(1e-6, min(50, %s%s))"):format(growth, context.is_first and "{lr}" or "$old_v"),
      m = context.agreement < 0 and "0 × $g" or "$g",
      p = "$old_p − $v × sign($m)",
    }
  end,
}

return elements
