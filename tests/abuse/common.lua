-- What the scripts in this folder share. abuse_spec.lua runs each in a process and a folder of its own.
local common = {}

math.randomseed(tonumber(os.getenv "SEED" or "") or 1)
mlp.seed(math.random(1e6))

local faults = assert(io.open("faults", "w"))
faults:setvbuf "line"

function common.fault(what, problem) faults:write(what, ": ", tostring(problem):sub(1, 300), "\n") end

-- The call may succeed, or be refused in words for the user. Gives what pcall gives.
function common.try(what, ...)
  io.stderr:write("trying ", what, "\n") -- the last one names a crash
  local results = table.pack(pcall(...))
  local problem = not results[1] and tostring(results[2]) or ""
  if problem:find "%[mlp%] mlp" or problem:find "bad argument" or problem:find "not enough memory" then
    common.fault(what, problem)
  end
  return table.unpack(results, 1, results.n)
end

function common.check_survives(what, net)
  local ok, problem = pcall(function()
    for l = 1, #net do
      assert(net["W" .. l]:abs():max() < math.huge, "a weight is not finite")
    end
    assert(net:copy().W1 == net.W1 and tostring(net))
  end)
  if not ok then
    common.fault(what .. " broke the net", problem)
  end
end

-- What `make` gives, brought back by a finalizer after its own has run.
function common.finalized(make)
  local kept
  local function drop()
    setmetatable({ make() }, { __gc = function(self) kept = self[1] end })
  end
  drop()
  collectgarbage()
  return assert(kept)
end

local pets = assert(io.open("pets.csv", "w"))
pets:write("weight,coat,kind\n", ("4.1,grey,cat\n21,red,dog\n,red,cat\n30,,dog\n"):rep(3)):close()

function common.pets() return mlp.read("pets.csv", { target = "kind", quiet = true }) end

function common.pet_net()
  local net =
    mlp.net { common.pets().inputs, 3, 2, output = "softmax", optimizer = "adam", dtype = "float32" }
  net:train(common.pets(), { epochs = 1, quiet = true })
  return net
end

return common
