-- Has each kind of callback do each kind of thing to the net that is calling it.
local common = require "common"
local support = require "support"

local x, y = mlp.random(12, 2), mlp.random(12, 1)
local data = mlp.data(x, y, { quiet = true })
local QUIETLY = { epochs = 1, batch = 5, quiet = true }

-- Tiny nets and plain updates each have a path of their own.
local NETS = {
  { 2, 2, 1 },
  { 2, 40, 1, optimizer = "adam", dtype = "float32" },
  { 2, 9, 1, dropout = 0.2, clip = 1, momentum = 0.5 },
}

-- These must leave the run with the bits that it would have had.
local LOOKS = {
  predict = function(s) s.net:predict(x) end,
  evaluate = function(s) s.net:evaluate(x, y) end,
  copy = function(s) s.net:copy():train(x, y, QUIETLY) end,
  save = function(s) s.net:save "net.safetensors" end,
  export = function(s) s.net:export "net.onnx" end,
  plot = function(s) s.net:plot "weights" end,
  why = function(s) tostring(s.net:why "W1[1,1]") end,
  doctor = function(s) s.net:doctor(x, y) end,
  collect = function() collectgarbage() end,
}

local CHANGES = {
  edit = function(s) s.net:set("W1[1,1]", 0.5) end,
  overflow = function(s)
    s.net.lr, s.net.W2 = 1e30, s.net.W2 * 1e30
  end,
  forward = function(s) s.net:forward(mlp.random(300, 2)) end,
  backward = function(s) s.net:backward(s.net.y) end,
  update = function(s) s.net:update() end,
  step = function(s) s.net:step(x:slice(1, 1), y:slice(1, 1)) end,
  train = function(s) s.net:train(x, y, { epochs = 2, batch = 7, patience = 1, quiet = true }) end,
  train_on_data = function(s) s.net:train(data, QUIETLY) end,
  debug = function(s) s.net:debug(data, { batch = 2 }):next() end,
  run = function(s) s.dbg:run(2) end,
  back = function(s) s.dbg:back() end,
  seek = function(s) s.dbg:seek(0) end,
  trace = function(s) s.dbg:trace "z1" end,
  delete = function(s) s.dbg:delete() end,
  drop = function(s)
    s.net, s.dbg = nil, nil
    mlp.net({ 1, 1 }):debug(1, 1)
    collectgarbage()
  end,
  yield = function() coroutine.yield() end,
  fail = function() error {} end,
}

local function training(option, more)
  return function(s, deed)
    local options = support.merged({ epochs = 3, batch = 3, quiet = true }, more)
    options[option] = function()
      deed()
      return 0.1
    end
    s.net:train(s.rows[1], s.rows[2] or options, s.rows[2] and options)
  end
end

local CALLERS = {
  on_step = training "on_step",
  on_epoch = training "on_epoch",
  schedule = training "schedule",
  patient_on_epoch = training("on_epoch", { patience = 1, validation = 0.25, checkpoint = "checkpoint" }),
  map = function(s, deed)
    s.net.b2:map(function(b) return deed() or b end)
  end,
  breakpoint = function(s, deed)
    s.dbg:breakpoint(deed)
    s.dbg:run(3)
  end,
  on_phase = function(s, deed) s.dbg:step(2, { on_phase = deed }) end,
  index = function(s, deed) s.net:predict(setmetatable({}, { __index = deed })) end,
  finalizer = function(s, deed)
    setmetatable({}, { __gc = deed })
    s.net:train(x, y, { epochs = 1, on_step = function() collectgarbage() end, quiet = true })
  end,
}

local function sorted(t)
  local keys = {}
  for key in pairs(t) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return ipairs(keys)
end

local function play(what, options, rows, caller, deed)
  local net = mlp.net(support.merged(options, { seed = 1 }))
  local s = { net = net, rows = rows, dbg = net:debug(table.unpack(rows)) }
  local left, seen = 4, setmetatable({ net }, { __mode = "v" })
  net = nil -- luacheck: ignore 311
  local function call_back()
    left = left - 1
    if left >= 0 and s.net then
      (deed == CHANGES.fail and deed or function() common.try(what, deed, s) end)()
    end
  end
  coroutine.wrap(common.try)(what, caller, s, call_back)
  if left == 4 then
    common.fault(what, "the callback never ran")
  end
  return seen[1]
end

for _, caller in sorted(CALLERS) do
  for i, options in ipairs(NETS) do
    local rows = math.random(2) == 1 and { x, y } or { data }
    local undisturbed = support.state(play(caller, options, rows, CALLERS[caller], function() end))
    for _, deed in sorted(support.merged(LOOKS, CHANGES)) do
      local what = ("%s from %s of net %d"):format(deed, caller, i)
      local net = play(what, options, rows, CALLERS[caller], LOOKS[deed] or CHANGES[deed])
      if LOOKS[deed] and support.state(net) ~= undisturbed then
        common.fault(what, "changed the run")
      elseif net then
        common.check_survives(what, net)
      end
    end
  end
end

-- A trial has a copy of the process, so the caller's net stays as it is.
local net = mlp.net(NETS[2])
local s, before, deeds =
  { net = net, dbg = net:debug(x, y) }, support.state(net), support.merged(LOOKS, CHANGES)
local results = mlp.sweep({ first = { "edit", "train", "drop", "yield" } }, function(params)
  pcall(deeds[params.first], s)
  for _, deed in sorted(deeds) do
    common.try(deed .. " from a trial", s.net and deeds[deed] or os.time, s.net and s)
  end
  return { done = 1 }
end)
for _, row in ipairs(results) do
  if not row.done or support.state(net) ~= before then
    common.fault("a trial after " .. row.first, row.error or "changed the caller's net")
  end
end

local function deeper() net:train(x, y, { epochs = 1, on_step = deeper, quiet = true }) end
pcall(deeper)
common.check_survives("endless nesting", net)
