-- The examples that `demo` loads.
local mlp = require "mlp.api"

---@class mlp.Demo
---@field about string
---@field build fun(): mlp.Net, table, table the net, x and y

---@type table<string, mlp.Demo>
local demos = {}

demos.lab = {
  about = "a 2-2-2 net small enough to check by hand",
  build = function()
    local net = mlp.net { 2, 2, 2, seed = 1 }
    net.W1, net.b1 = { { 0.15, 0.20 }, { 0.25, 0.30 } }, { 0.35, 0.35 }
    net.W2, net.b2 = { { 0.40, 0.45 }, { 0.50, 0.55 } }, { 0.60, 0.60 }
    return net, { 0.05, 0.1 }, { 0.1, 0.99 }
  end,
}

demos.mazur = {
  about = [[Matt Mazur's "A Step by Step Backpropagation Example"]],
  build = function()
    local net = mlp.net { 2, 2, 2, loss = "half_sse", lr = 0.5, freeze = { "b1", "b2" }, seed = 1 }
    net.W1, net.b1 = { { 0.15, 0.25 }, { 0.20, 0.30 } }, { 0.35, 0.35 }
    net.W2, net.b2 = { { 0.40, 0.50 }, { 0.45, 0.55 } }, { 0.60, 0.60 }
    return net, { 0.05, 0.1 }, { 0.01, 0.99 }
  end,
}

demos.xor = {
  about = "exclusive or, which no net without a hidden layer can learn",
  build = function()
    local net = mlp.net { 2, 3, 1, hidden = "tanh", loss = "cross_entropy", lr = 0.5, seed = 1 }
    return net, { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } }, { { 0 }, { 1 }, { 1 }, { 0 } }
  end,
}

return demos
