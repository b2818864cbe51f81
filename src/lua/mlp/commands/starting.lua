local Call = require "mlp.commands.call"
local block = require "mlp.text.block"
local core = require "mlp.core"
local demos = require "mlp.shell.demos"
local format = require "mlp.text.format"
local mlp = require "mlp.api"
local position = require "mlp.explain.position"
local registry = require "mlp.registry"
local scope = require "mlp.shell.scope"
local suggest = require "mlp.suggest"
local types = require "mlp.types"

local define = registry.define

define {
  name = "tutorial",
  usage = "tutorial",
  summary = "A guided ten minutes, from the first forward pass to finding a bug.",
  details = "In it, tutorial shows the lesson again, tutorial skip goes on, and tutorial stop ends it.",
  example = "tutorial",
  is_unrecorded = true,
  complete = function() return { "skip", "stop" } end,
  ---@param call mlp.Call
  run = function(call) require("mlp.shell.tutorial").command(call:word()) end,
}

---@param name string
local function refuse_demo(name)
  local lines = { ("there is no demo %s; these exist:"):format(types.quote(name)) }
  for _, known in ipairs(suggest.keys(demos)) do
    lines[#lines + 1] = ("  %-10s %s"):format(known, demos[known].about)
  end
  core.fail(table.concat(lines, "\n"))
end

define {
  name = "demo",
  usage = "demo [NAME]",
  summary = "Loads an example into net, x, y and dbg. An unknown name lists them.",
  example = "demo xor",
  complete = function() return suggest.keys(demos) end,
  ---@param call mlp.Call
  run = function(call)
    local demo = demos[call.text == "" and "lab" or call:word()] or refuse_demo(call:word())
    local net, x, y = demo.build()
    x, y = mlp.matrix(x), mlp.matrix(y)
    for variable, value in pairs { net = net, x = x, y = y, dbg = net:debug(x, y) } do
      scope.set(variable, value)
    end
    Call.bind_variables(mlp.debugger(), "net, x, y")
    call:say(net)
    if x.rows <= 4 then
      call:say(table.concat(block.beside { "x = ", block.matrix(x), "    y = ", block.matrix(y) }, "\n"))
    else
      call:say(("x %s    y %s"):format(format.shape(x), format.shape(y)))
    end
    call:say(
      "try: " .. (demo.try or "next (one phase), step (one iteration), why dW1[1,1], back, run 1000, plot")
    )
  end,
}

define {
  name = "debug",
  usage = "debug NET, X, Y",
  summary = "Starts stepping a net of your own, and sets dbg.",
  details = "A data set can stand for X and Y, and the options of net:debug can follow.",
  example = "debug mlp.net{2, 3, 2, seed = 1}, x, y",
  takes_lua = true,
  ---@param call mlp.Call
  run = function(call)
    local given = table.pack(call:expression(call.text)())
    if types.kind(given[1]) ~= "net" then
      core.fail "debug takes a net and its samples, as in: debug net, x, y"
    end
    local dbg = given[1]:debug(table.unpack(given, 2, given.n))
    scope.set("dbg", dbg)
    Call.bind_variables(dbg, call.text)
    call:say(tostring(dbg.net) .. "\n" .. position.next_line(dbg))
  end,
}
