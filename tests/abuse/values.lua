-- Values that a call may not expect, as a list of {name, value}.
local common = require "common"

local function looped(key)
  local t = { 1 }
  t[key] = t
  return t
end

-- Gives other answers each time that it is asked.
local function shifting(t)
  local asked = 0
  local function answer(...)
    asked = asked + 1
    return (select(asked % select("#", ...) + 1, ...))
  end
  return setmetatable(t, {
    __index = function(_, key) return (math.type(key) and key < 4) and answer(2, "relu", {}, -1) or nil end,
    __len = function() return answer(2, 1 << 40, -1, 1) end,
    __pairs = function() return next, answer({ 2, 2 }, {}, { a = print }) end,
  })
end

local function square_of_one_row(side)
  local row, rows = mlp.random(1, side):totable()[1], {}
  for i = 1, side do
    rows[i] = row
  end
  return rows
end

local function lab_debugger() return mlp.net({ 2, 2, 2 }):debug({ 1, 0 }, { 0, 1 }) end

local values = {
  ["true"] = true,
  ["false"] = false,
  ["a coroutine"] = coroutine.create(print),
  ["a file"] = io.stdin,
  ["a function that gives nothing"] = function() end,
  ["a function that gives NaN"] = function() return 0 / 0 end,
  ["a function that gives a loop"] = function() return looped "loss" end,
  ["bytes"] = "\255\0\27[2J%s%",
  ["bytes without NUL"] = "\255\27[2J%s%.svg",
  ["a long text"] = ("W1"):rep(2000),
  ["a large matrix"] = mlp.random(7, 3),
  ["a column"] = mlp.random(2, 1),
  ["a matrix's row"] = mlp.random(2, 2)[2],
  ["a matrix of NaN"] = mlp.matrix { 0 / 0, 1 / 0 },
  ["a net"] = mlp.net { 1, 1 },
  ["a data set"] = common.pets(),
  ["data without a target"] = mlp.data({ { 1, 2 } }, { quiet = true }),
  ["a history"] = mlp.net({ 1, 1 }):train(0, 1, { epochs = 1, quiet = true }),
  ["a finalized net"] = common.finalized(common.pet_net),
  ["a finalized data set"] = common.finalized(common.pets),
  ["a finalized debugger"] = common.finalized(function()
    local dbg = lab_debugger()
    lab_debugger() -- commands hold on to the latest
    return dbg
  end),
  ["a list in itself"] = looped(1),
  ["a field in itself"] = looped "W1",
  ["a shifting table"] = shifting {},
  ["a shifting list"] = shifting { 2, 2 },
  ["a shifting row"] = { shifting { "grey" } },
  ["too many numbers"] = square_of_one_row(32000),
  ["a grid of too many numbers"] = { lr = square_of_one_row(32000) },
  ["a forged net"] = setmetatable({}, { __metatable = "mlp.net" }),
  ["a forged data set"] = setmetatable({ 1, 2 }, { __metatable = "mlp.data" }),
  ["a forged history"] = setmetatable({}, { __metatable = "mlp.history" }),
  ["forged results"] = setmetatable({}, { __metatable = "mlp.results" }),
}

for code in
  ([[
0 | 1 | 2 | -1 | 0.5 | -0.0 | 1e-320 | 1 << 31 | (1 << 32) + 1 | math.maxinteger | math.mininteger
1e300 | 1/0 | -1/0 | 0/0
"" | "2" | "W1" | "loss" | "W0[0,0]" | "W99999999999999999999[1,99999999999999999999]" | "loss < 1e999"
"no/such/folder.csv" | "."
{} | {{}} | {{}, {}} | {1, 2} | {2, 1 << 40} | {1 << 32, 1 << 32} | {1e308, -1e308} | {0/0, 1/0}
{1, nil, 3} | {[2] = 1} | {[0] = 1, [1 << 40] = 2} | {[true] = 1, [0.5] = 2} | {{1, 2}, {3}} | {{{1, 2}}}
{{1, 2}, 3} | {{1, 2}, {0, 1}} | {"cat", "dog"} | {"loss", false} | {print, print} | {{4, "grey"}, 5}
{weight = 4, coat = "blue"} | {weight = {}, coat = print} | {{weight = 4, coat = "red"}, "cat"}
{W1 = 0/0} | {loss = 1/0} | {loss = {}} | {a1 = {1e308, 1e-320}} | {cat = 1/0} | {lr = {0/0, 1/0} }
]]):gmatch "%s*([^|\n]+)"
do
  values[code] = assert(load("return " .. code))()
end

local list = {}
for name, value in pairs(values) do
  list[#list + 1] = { name, value }
end
table.sort(list, function(a, b) return a[1] < b[1] end)
list[#list + 1] = { "nil" }
return list
