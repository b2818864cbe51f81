-- Trains 1000 more epochs each time that it is run. Stop it whenever you like: it goes on from the
-- last checkpoint, with the same bits as if it had never stopped.
local PATH = "spirals.safetensors"
local data = mlp.dataset "spirals"

local saved = io.open(PATH)
local net = saved and saved:close() and mlp.load(PATH)
  or mlp.net { 2, 32, 32, 2, hidden = "tanh", output = "softmax", optimizer = "adam", seed = 1 }

print("starting at iteration " .. net.iteration)
net:train(data, { epochs = 1000, checkpoint = PATH })
