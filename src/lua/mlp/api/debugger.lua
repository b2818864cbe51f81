local arguments = require "mlp.arguments"
local core = require "mlp.core"
local current = require "mlp.current"
local explain_position = require "mlp.explain.position"
local registry = require "mlp.registry"
local train = require "mlp.api.train"
local types = require "mlp.types"

local define = registry.define

registry.topic(
  "stepping",
  [[
An iteration of a net with L layers has 2L + 2 phases: forward 1 to L, loss, backward L to 1, and
update. Stepping gives the same bits as training. These methods print nothing; the commands of the
same names do. A weight edit in mid-iteration restarts that iteration on the same rows.]]
)

local metatable = registry.class { prefix = "dbg", kind = "debugger", noun = "a debugger" }

---@param dbg mlp.Debugger
---@return string
function metatable.__tostring(dbg) return "debugger  next: " .. explain_position.title(dbg.position) end

---@param dbg mlp.Debugger
---@param iterations integer
local function run(dbg, iterations)
  current.plottable, current.busy_net = dbg, dbg.net
  while iterations > 0 do
    iterations = core.run(dbg, iterations)
  end
  current.busy_net = nil
end

local ITERATIONS = { { "n", types.count, optional = true } }

define {
  name = "net:debug",
  params = { { "x, y | data", arguments.SAMPLES } },
  options = { train.BATCH, train.SHUFFLE },
  summary = "A debugger for the net on these samples. Commands act on it from now on.",
  example = "dbg = net:debug(x, y)",
  ---@param net mlp.Net
  ---@param x mlp.Matrix|mlp.Data
  ---@param y? mlp.Matrix
  ---@param options table
  run = function(net, x, y, options)
    current.debugger = core.debugger(net, x, y, options)
    current.plottable = current.debugger
    return current.debugger
  end,
}

define {
  name = "mlp.debugger",
  summary = "The debugger that commands act on, or nil.",
  example = "mlp.debugger().net",
  run = function() return current.debugger end,
}

define {
  name = "dbg:next",
  summary = "Runs one phase, and returns its {iteration, phase, layer}.",
  example = "dbg:next()",
  ---@param dbg mlp.Debugger
  run = function(dbg)
    local phase = dbg.position
    current.plottable = dbg
    core.next(dbg)
    return phase
  end,
}

define {
  name = "dbg:step",
  params = ITERATIONS,
  summary = "Finishes this iteration and n - 1 more, and returns the last loss.",
  example = "dbg:step(10)",
  ---@param dbg mlp.Debugger
  ---@param n? integer
  run = function(dbg, n)
    run(dbg, n or 1)
    return dbg.net.loss
  end,
}

define {
  name = "dbg:run",
  params = ITERATIONS,
  summary = "Runs n iterations, or without n until Ctrl-C.",
  example = "dbg:run(1000)",
  ---@param dbg mlp.Debugger
  ---@param n? integer
  run = function(dbg, n)
    run(dbg, n or math.maxinteger)
    return nil
  end,
}

define {
  name = "dbg.position",
  summary = "The {iteration, phase, layer} that runs next.",
  example = "dbg.position",
  get = core.position,
}

define { name = "dbg.net", summary = "The net that it steps.", example = "dbg.net", get = core.debugged_net }
