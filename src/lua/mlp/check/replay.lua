-- One iteration again, from the engine's own kernels, with room for a mistake at each joint.
local core = require "mlp.core"

---A way of going wrong. Each hook that is present stands in for the right step.
---@class mlp.Variant
---@field at? fun(l: integer): boolean the layers that it concerns; all if absent
---@field error? fun(gradient: mlp.Matrix): mlp.Matrix changes the loss's gradient
---@field bias? false
---@field activates? false
---@field delta? fun(activation: string, z: mlp.Matrix, da: mlp.Matrix): mlp.Matrix?
---@field da? fun(problem: mlp.Problem, values: table, l: integer): mlp.Matrix? from layer l + 1
---@field ascends? boolean the update adds what it should subtract

---One iteration of one net on some rows.
---@class mlp.Problem
---@field ready mlp.Net between backward and update
---@field done mlp.Net after the update
---@field options table
---@field activations string[]
---@field depth integer
local Problem = {}
Problem.__index = Problem

---@param net mlp.Net whose latest pass holds the rows
---@return mlp.Problem
function Problem.new(net)
  local ready = core.copy(net, true)
  ready:forward(net.a0)
  ready:backward(net.y)
  local done = ready:copy()
  done:update()
  return setmetatable(
    { ready = ready, done = done, options = ready.options, activations = ready.activations, depth = #ready },
    Problem
  )
end

---The net after an update with these gradients in place of the true ones.
---@param values table
---@param factor? number
---@return mlp.Net? nil if that overflows
function Problem:updated(values, factor)
  local net = self.ready:copy()
  for name, value in pairs(values) do
    if name:find "^d[Wb]" then
      core.replace_gradient(net, name, value * (factor or 1))
    end
  end
  return pcall(net.update, net) and net or nil
end

---@param variant mlp.Variant
---@param l integer
---@return mlp.Variant
local function in_layer(variant, l) return (not variant.at or variant.at(l)) and variant or {} end

---A replay under way.
---@class mlp.Replay
---@field variant mlp.Variant
---@field carry? fun(name: string, value: mlp.Matrix): mlp.Matrix
---@field results table<string, mlp.Matrix|number> each as its own step gives it
---@field carried table<string, mlp.Matrix> the same, as the later steps take them

---@param run mlp.Replay
---@param name string
---@param value mlp.Matrix
---@return mlp.Matrix
local function keep(run, name, value)
  run.results[name], run.carried[name] = value, run.carry and run.carry(name, value) or value
  return run.carried[name]
end

---@param run mlp.Replay
function Problem:forward(run)
  local net, a = self.ready, run.carried.a0
  for l, activation in ipairs(self.activations) do
    local z, adds_bias = a:dot(net["W" .. l]), self.options.bias and in_layer(run.variant, l).bias ~= false
    z = keep(run, "z" .. l, adds_bias and z + net["b" .. l] or z)
    a = in_layer(run.variant, l).activates == false and z or core.activate(z, activation)
    a = keep(run, "a" .. l, core.has(net, "mask" .. l) and a * net["mask" .. l] or a)
  end
end

---@param run mlp.Replay
---@param l integer
---@param da mlp.Matrix
---@return mlp.Matrix
function Problem:delta(run, l, da)
  local wrong, activation = in_layer(run.variant, l), self.activations[l]
  local z, a = run.carried["z" .. l], run.carried["a" .. l]
  da = keep(run, "da" .. l, da)
  if core.has(self.ready, "mask" .. l) then
    da, a = da * self.ready["mask" .. l], core.activate(z, activation)
  end
  local delta = wrong.delta and wrong.delta(activation, z, da)
  if delta or activation == "softmax" then
    return delta or core.differentiate(z, a, da, activation)
  end
  return da * keep(run, "slope" .. l, core.differentiate(z, a, 0 * z + 1, activation))
end

---@param run mlp.Replay
function Problem:backward(run)
  local carried, options, depth = run.carried, self.options, self.depth
  local gradient, loss =
    core.loss(carried["z" .. depth], carried["a" .. depth], self.ready.y, options.loss, options.output)
  run.results.loss, gradient = loss, run.variant.error and run.variant.error(gradient) or gradient
  local delta = options.loss == "cross_entropy" and gradient or self:delta(run, depth, gradient)
  for l = depth, 1, -1 do
    if l < depth then
      local send_back = in_layer(run.variant, l).da
      delta = self:delta(
        run,
        l,
        send_back and send_back(self, carried, l) or delta:dot(self.ready["W" .. l + 1]:t())
      )
    end
    delta = keep(run, "delta" .. l, delta)
    keep(run, "dW" .. l, carried["a" .. l - 1]:t():dot(delta))
    if options.bias then
      keep(run, "db" .. l, delta:sum(1))
    end
  end
end

---Every quantity by name, with W and b as they are after the update.
---@param variant mlp.Variant
---@param carry? fun(name: string, value: mlp.Matrix): mlp.Matrix what the later steps go on from
---@return table<string, mlp.Matrix|number>
function Problem:replay(variant, carry)
  local run = { variant = variant, carry = carry, results = {}, carried = { a0 = self.ready.a0 } }
  self:forward(run)
  self:backward(run)
  local updated
  return setmetatable(run.results, {
    __index = function(_, name)
      updated = updated or self:updated(run.carried, variant.ascends and -1 or 1)
      return updated and updated[name]
    end,
  })
end

return Problem
