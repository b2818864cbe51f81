-- What `live = true` costs. Run it in a terminal:   scripts/run scripts/benchmarks/live.lua
-- Two runs of equal work differ by more than that cost on a busy machine, so besides their times it
-- gives the time inside the code that draws, which includes writing to the terminal.
local require = debug.getregistry()["mlp.require"] -- reaches mlp's own modules
local core = require "mlp.core"
local Live = require "mlp.figures.live"

assert(core.terminal("stderr").moves_cursor, "this needs a terminal, where live has something to draw on")

local drawing = 0

local function time_calls(module, name)
  local untimed = module[name]
  module[name] = function(...)
    local started = mlp.clock()
    local result = untimed(...)
    drawing = drawing + mlp.clock() - started
    return result
  end
end

time_calls(Live, "text")
time_calls(core, "losses")
time_calls(core, "progress")

local spirals = mlp.dataset("spirals", { rows = 600 })
local CASES = {
  { "2-2-1, 4 rows", { 2, 2, 1 }, mlp.dataset("xor", { rows = 4 }), 3e6 },
  { "2-64-64-1, 600 rows", { 2, 64, 64, 1 }, spirals, 4000 },
  { "2-512-512-1, 600 rows", { 2, 512, 512, 1 }, spirals, 60 },
  { "2-16-1, a million rows", { 2, 16, 1 }, mlp.dataset("spirals", { rows = 1e6 }), 20 },
}

local lines = { ("%-24s %8s %8s %8s"):format("net", "plain", "live", "drawing") }
for _, case in ipairs(CASES) do
  local name, sizes, data, epochs = table.unpack(case)
  local best, share, weights = { [true] = math.huge, [false] = math.huge }, 0, nil
  sizes.hidden, sizes.seed = "tanh", 1
  for run = 1, 6 do
    local net, live = mlp.net(sizes), run % 2 == 0
    local started = mlp.clock()
    drawing = 0
    net:train(data, { epochs = epochs, live = live, quiet = true })
    local seconds = mlp.clock() - started
    best[live], share = math.min(best[live], seconds), math.max(share, drawing / seconds)
    assert(net.W1 == (weights or net.W1), "the bits differ")
    weights = net.W1
  end
  lines[#lines + 1] = ("%-24s %6.2f s %6.2f s %7.1f%%"):format(name, best[false], best[true], 100 * share)
end
print(table.concat(lines, "\n"))
