-- What stepping costs. usage: mlp debugger.lua [FASHION_MNIST_FOLDER]
local folder = arg[1] or "/usr/share/datasets/fashion-mnist"
local ITERATIONS, ROUNDS, SEEKS = 1000000, 9, 500

---@param action function
---@return number
local function seconds(action)
  local started = mlp.clock()
  action()
  return mlp.clock() - started
end

---@param key string a line of Linux's /proc/self/status
---@return number
local function megabytes(key)
  local status <close> = assert(io.open "/proc/self/status")
  return tonumber(status:read("a"):match(key .. ":%s*(%d+)")) * 1024 / 1e6
end

local function memory_of_stepping()
  local data =
    mlp.read(folder .. "/train-images-idx3-ubyte.gz", { labels = folder .. "/train-labels-idx1-ubyte.gz" })
  local net = mlp.net { 784, 256, 128, 10, hidden = "relu", output = "softmax", optimizer = "adam", seed = 1 }
  net:step((data:split(0.9995))) -- a batch of 30, so that the net's own buffers exist
  local before, dbg = megabytes "VmRSS", net:debug(data)
  for _ = 1, #data // 32 do
    dbg:step()
  end
  local back = seconds(function() dbg:back() end)
  print(
    ("an epoch of Fashion-MNIST, step by step: %.0f MB more at the peak (budget 256); back %.0f ms"):format(
      megabytes "VmHWM" - before,
      1000 * back
    )
  )
end

local x, y = { 0.05, 0.1 }, { 0.1, 0.99 }

local function run_against_train()
  local ratios = {}
  for round = 1, ROUNDS do
    local net, dbg = mlp.net { 2, 2, 2, seed = 1 }, mlp.net { 2, 2, 2, seed = 1 }:debug(x, y)
    dbg:breakpoint "loss < 0"
    local train = seconds(function() net:train(x, y, { epochs = ITERATIONS, quiet = true }) end)
    ratios[round] = seconds(function() dbg:run(ITERATIONS) end) / train
  end
  table.sort(ratios)
  print(
    ("run with a loss breakpoint: %.2f× the time of train (%.2f to %.2f)"):format(
      ratios[ROUNDS // 2 + 1],
      ratios[1],
      ratios[ROUNDS]
    )
  )
end

local function slowest_seek()
  local dbg, slowest = mlp.net { 2, 2, 2, seed = 1 }:debug(x, y), 0
  local whole = seconds(function() dbg:run(ITERATIONS) end)
  math.randomseed(1)
  for _ = 1, SEEKS do
    slowest = math.max(slowest, seconds(function() dbg:seek(math.random(0, ITERATIONS)) end))
  end
  print(
    ("the slowest of %d seeks in a million iterations: %.1f ms, or 1/%.0f of running them"):format(
      SEEKS,
      1000 * slowest,
      whole / slowest
    )
  )
end

memory_of_stepping()
run_against_train()
slowest_seek()
