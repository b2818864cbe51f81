-- The phase that has just run, as a worked example. Every result is read from the engine.
local block = require "mlp.text.block"
local equation = require "mlp.explain.equation"
local format = require "mlp.text.format"
local formulas = require "mlp.explain.formulas"
local net_text = require "mlp.text.net"
local position = require "mlp.explain.position"
local screen = require "mlp.text.screen"

local shape = format.shape

local MOST_TERMS = 8

---What each phase's explanation has to work with.
---@class mlp.Explanation
---@field net mlp.Net
---@field options table
---@field phase mlp.Phase
---@field parts string[]
local Explanation = {}
Explanation.__index = Explanation

---@param e mlp.Equation
function Explanation:add(e) table.insert(self.parts, equation.text(e)) end

---@param l integer
---@return string
function Explanation:activation(l) return self.options.hidden[l] or self.options.output end

---@param l integer
---@return boolean
function Explanation:has_dropout(l) return self.options.dropout > 0 and l < #self.net end

---@param name string
---@param formula string
---@param left mlp.Matrix
---@param right mlp.Matrix
---@param bias? mlp.Matrix
function Explanation:add_product(name, formula, left, right, bias)
  local value = self.net[name]
  self:add {
    name = name,
    formula = formula,
    note = ("%s·%s%s → %s"):format(
      shape(left),
      shape(right),
      bias and " + " .. shape(bias) or "",
      shape(value)
    ),
    terms = { left, "·", right, bias and " + ", bias },
    value = value,
  }
end

function Explanation:forward()
  local net, l = self.net, self.phase.layer
  local bias = self.options.bias and net["b" .. l] or nil
  self:add_product(
    "z" .. l,
    ("a%d·W%d%s"):format(l - 1, l, bias and " + b" .. l or ""),
    net["a" .. l - 1],
    net["W" .. l],
    bias
  )
  local formula, definition = self:activation(l) .. "($z)", formulas.activations[self:activation(l)].value
  if self:has_dropout(l) then
    local rate = format.number(self.options.dropout)
    self:add {
      name = "mask" .. l,
      formula = ("0 with probability %s, else 1 / (1 − %s)"):format(rate, rate),
      value = net["mask" .. l],
    }
    formula = formula .. " ⊙ mask" .. l
  elseif definition ~= "" then
    formula = formula .. " = " .. definition
  end
  self:add { name = "a" .. l, formula = formulas.for_layer(formula, l), value = net["a" .. l] }
end

---" / 6" for a mean over six numbers.
---@param extra integer
---@return string
function Explanation:division(extra)
  local y = self.net.y
  local divisor = extra * y.rows * (formulas.loss(self.options).over_outputs and y.cols or 1)
  return divisor > 1 and " / " .. divisor or ""
end

---@param loss mlp.LossFormula
---@param division string
---@return string[]? terms
function Explanation:loss_terms(loss, division)
  local a, y, terms = self.net["a" .. #self.net], self.net.y, {}
  if a.rows * a.cols > MOST_TERMS * MOST_TERMS then
    return nil
  end
  for i = 1, a.rows do
    for j = 1, a.cols do
      local term = loss.term(a[i][j], y[i][j])
      if term then
        terms[#terms + 1] = #terms > 0 and " + " or (loss.sign or "") .. "("
        terms[#terms + 1] = term
      end
    end
  end
  terms[#terms] = terms[#terms] .. ")" .. division
  return #terms <= 2 * MOST_TERMS and terms or nil
end

function Explanation:loss()
  local net, l, loss = self.net, #self.net, formulas.loss(self.options)
  local a, y, division = net["a" .. l], net.y, self:division(loss.halved and 2 or 1)
  self:add {
    name = formulas.for_layer("$e", l),
    formula = "output − target",
    terms = { a, " − ", y },
    value = a - y,
  }
  self:add {
    name = "loss",
    formula = formulas.for_layer(loss.sum, l) .. division,
    note = loss.about,
    terms = self:loss_terms(loss, division),
    value = net.loss,
  }
end

---@param l integer
function Explanation:delta_from_da(l)
  local net, activation = self.net, self:activation(l)
  local da, formula, terms = net["da" .. l], ("∂loss/∂$z = da%d ⊙ "):format(l), nil
  if activation == "softmax" then
    formula = ("∂loss/∂$z = $a ⊙ (da%d − Σ (da%d ⊙ $a) in each row)"):format(l, l)
  elseif self:has_dropout(l) then
    formula = ("%smask%d ⊙ %s′($z)"):format(formula, l, activation)
    terms = { da, " ⊙ ", net["mask" .. l], " ⊙ ", net["slope" .. l] }
  else
    formula = formula .. formulas.activations[activation].slope
    terms = { da, " ⊙ ", net["slope" .. l] }
  end
  self:add {
    name = "delta" .. l,
    formula = formulas.for_layer(formula, l),
    terms = terms,
    value = net["delta" .. l],
  }
end

---@param l integer
function Explanation:delta(l)
  local net = self.net
  if l < #net then
    self:add_product(
      "da" .. l,
      ("∂loss/∂a%d = delta%d·W%dᵀ"):format(l, l + 1, l + 1),
      net["delta" .. l + 1],
      net["W" .. l + 1]:t()
    )
    return self:delta_from_da(l)
  end
  local is_direct, division = self.options.loss == "cross_entropy", self:division(1)
  local gradient = formulas.loss(self.options).gradient
  gradient = division == "" and gradient:match "^%((.*)%)$" or gradient .. division
  local name = (is_direct and "delta" or "da") .. l
  self:add {
    name = name,
    formula = formulas.for_layer(("∂loss/∂%s = %s"):format(is_direct and "$z" or "$a", gradient), l),
    value = net[name],
  }
  return is_direct or self:delta_from_da(l)
end

function Explanation:backward()
  local net, l = self.net, self.phase.layer
  self:delta(l)
  local delta = net["delta" .. l]
  self:add_product(
    "dW" .. l,
    ("∂loss/∂W%d = a%dᵀ·delta%d"):format(l, l - 1, l),
    net["a" .. l - 1]:t(),
    delta
  )
  if self.options.bias then
    self:add {
      name = "db" .. l,
      formula = ("∂loss/∂b%d = delta%d%s"):format(
        l,
        l,
        delta.rows > 1 and ", summed over its rows" or ""
      ),
      value = net["db" .. l],
    }
  end
end

---@param name string
---@param formula string
function Explanation:add_change(name, formula)
  local before, after = self.net:get(name, { used = true }), self.net[name]
  local lines, lead = equation.heading(screen.styled("bold", name) .. formula, shape(after)), "     "
  local room = screen.width() - #lead
  local change = equation.arrange({ before, " → ", after }, room)
  if not change then
    change = block.beside { "before  ", block.statistics(before, room - 8) }
    block.append(change, block.beside { "after   ", block.statistics(after, room - 8) })
    block.append(change, block.beside { "change  ", block.statistics(after - before, room - 8) })
  end
  table.insert(
    self.parts,
    table.concat(lines, "\n") .. "\n" .. table.concat(block.beside { lead, change }, "\n")
  )
end

---Shows a rule of more than one line once, for all parameters.
---@return string? formula for one parameter, with %s for its name, if the rule is short
function Explanation:rule()
  local rule, clip = formulas.update_rule(self.options, self.phase.iteration), self.options.clip
  if clip then
    local norm = self.net.grad_norm
    table.insert(
      rule,
      1,
      ("g ← g × min(1, clip / grad_norm) = g × min(1, %s / %s)"):format(
        format.number(clip),
        format.number(norm)
      )
    )
  end
  if #rule == 1 then
    return (rule[1]:gsub("^p", ""):gsub("%f[%w]p%f[%W]", "$p"):gsub("%f[%w]g%f[%W]", "d$p"))
  end
  table.insert(
    self.parts,
    "  for each parameter p, with its gradient g:\n    " .. table.concat(rule, "\n    ")
  )
  return nil
end

function Explanation:update()
  local formula, has, is_frozen = self:rule(), {}, {}
  for _, name in ipairs(self.net:names()) do
    has[name] = true
  end
  for _, name in ipairs(self.options.freeze) do
    is_frozen[name] = true
  end
  for l = 1, #self.net do
    for _, name in ipairs { "W" .. l, self.options.bias and "b" .. l or nil } do
      if is_frozen[name] then
        table.insert(self.parts, ("  %s is frozen"):format(screen.styled("bold", name)))
      else
        for _, moment in ipairs { "m", "v" } do
          if has[moment .. name] then
            self:add {
              name = moment .. name,
              formula = ("the new %s of %s"):format(moment, name),
              value = self.net[moment .. name],
            }
          end
        end
        self:add_change(name, formula and formula:gsub("%$p", name) or ", before → after")
      end
    end
  end
end

---@param net mlp.Net
---@param phase mlp.Phase the one that has just run
---@return string
return function(net, phase)
  local explanation =
    setmetatable({ net = net, options = net.options, phase = phase, parts = {} }, Explanation)
  local title = position.title(phase)
  if phase.phase == "update" then
    title = format.wrap(title .. ": " .. net_text.optimizer(explanation.options), screen.width(), "", "  ")
  end
  explanation[phase.phase](explanation)
  return screen.styled("bold", title) .. "\n" .. table.concat(explanation.parts, "\n")
end
