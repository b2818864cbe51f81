-- A finalizer can run at any allocation, and so in the middle of any call.
local common = require "common"

local x, y = mlp.random(40, 2), mlp.random(40, 1)

local USES = {
  function(s) return s.net:predict { { 4, 0 } } end,
  function(s) return s.net:classify(s.data) end,
  function(s) return s.net:evaluate(s.data) end,
  function(s) return s.net.encoding, s.net.options, s.net.labels end,
  function(s) return s.net:train(s.data, { epochs = 2, validation = 0.3 }) end,
  function(s) return s.data:column "coat", s.data.columns, s.data:split(0.5) end,
  function(s) return s.dbg:step(3), s.dbg:trace "loss" end,
}

-- Objects that one finalizer has brought back, while their own finalizers are still to come.
for round = 0, 60 do
  local revived
  local function drop()
    local net, data = common.pet_net(), common.pets()
    local s = { net = net, data = data, dbg = net:debug(data) }
    mlp.net({ 1, 1 }):debug(1, 1) -- commands hold on to the latest
    for i = 1, 100 + round do
      s[i] = setmetatable({}, { __gc = type })
    end
    setmetatable(s, { __gc = function() revived = s end })
  end
  collectgarbage()
  drop()
  collectgarbage("incremental", 100, 1, 1)
  while not revived do
    local _ = {}
  end
  local use = USES[round % #USES + 1]
  if common.try("using revived objects in round " .. round, use, revived) then
    common.fault("round " .. round, "a revived object was taken, which can be freed at any moment")
  end
  collectgarbage("incremental", 200, 100, 13)
end

-- A finalizer that is always due, and that tries to move whatever the call under way points into.
local net = mlp.net { 2, 3, 1 }
local dbg, columns, is_over, runs = net:debug(x, y), {}, false, 0
local function meddle()
  runs = runs + 1
  if pcall(net.forward, net, x) or pcall(net.set, net, "lr", 1) or pcall(dbg.run, dbg, 70) then
    common.fault("a finalizer", "changed the net under a call")
  end
  columns[1] = ("coat"):rep(math.random(20))
  return is_over or setmetatable({}, { __gc = meddle })
end
setmetatable({}, { __gc = meddle })
collectgarbage("generational", 1, 100)
for _ = 1, 300 do
  common.try("tracing", dbg.trace, dbg, "loss")
  common.try("explaining", function() return dbg:step(), tostring(net:why "dW1[1,1]") end)
  common.try("reading", mlp.read, "pets.csv", { ignore = columns, quiet = true })
end
is_over = true
assert(runs > 20)
common.check_survives("meddling", net)
