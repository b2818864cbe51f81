-- What a stock Lua must do without the shell around it. usage: lua5.4 module.lua
local mlp = require "mlp"
assert(rawget(_G, "mlp") == nil, "require set a global")
assert(mlp.info().threads == 3, "MLP_THREADS=3 was ignored")

mlp.command "demo"
mlp.command "step"

local results = mlp.sweep({ n = { 1, 2, 3 } }, function(p) return { square = p.n ^ 2 } end, { workers = 2 })
assert(results:best("square", "max").square == 9)

-- This comes last, so that the pool's threads are still awake when the state closes.
local large = mlp.random(400, 400)
large:dot(large)
