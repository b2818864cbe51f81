local support = require "support"
local fails, near = support.fails, support.near

describe("mlp.net", function()
  it("has the textbook's defaults", function()
    local net = mlp.net { 3, 4, 2 }
    assert.same({ 2, 0, 26, 0.1 }, { #net, net.iteration, net.parameters, net.lr })
    assert.same({ "sigmoid", "sigmoid" }, net.activations)
    assert.equal("cross_entropy", mlp.net { 3, 2, output = "softmax" }.options.loss)
    support.contains(tostring(net), "3 → 4 sigmoid → 2 sigmoid", "mse, sgd lr 0.1", "seed " .. net.seed)
  end)

  it("draws weights as each initializer is defined", function()
    local function deviation(m) return m:norm() / math.sqrt(m.rows * m.cols) end
    local function net(options) return mlp.net(support.merged({ 200, 300, 100, seed = 1 }, options)) end
    near(deviation(net { init = "he" }.W1) / math.sqrt(2 / 200), 1, 0.01)
    near(deviation(net {}.W1) / math.sqrt(2 / 500), 1, 0.01)
    near(net {}.W1:max() / math.sqrt(6 / 500), 1, 0.001)
    local normal = net { init = "normal" }.W1
    near({ normal:mean(), deviation(normal), (normal ^ 4):mean() }, { 0, 1, 3 }, 0.02)
    assert.is_true(net { hidden = "gelu" }.W2 == net { init = "he" }.W2)
    assert.equal(0, net { init = "zeros" }.W1:norm() + net { init = "he" }.b1:norm())
    near({ net { init = "uniform01" }.W1:mean(), net { init = "uniform01" }.b1:mean() }, { 0.5, 0.5 }, 0.03)
  end)

  it("repeats from its seed or from mlp.seed, and otherwise differs", function()
    local net = mlp.net { 3, 3 }
    assert.is_true(net.W1 == mlp.net { 3, 3, seed = net.seed }.W1)
    assert.is_false(net.W1 == mlp.net { 3, 3 }.W1)
    local script = "mlp -e 'mlp.seed(%s) print(mlp.net{1, 1}.seed, mlp.random(1, 1))'"
    assert.equal(support.shell(script:format(5)), (support.shell(script:format(5))))
    assert.not_equal(support.shell(script:format(5)), (support.shell(script:format(6))))
  end)

  it("is rebuilt by its options", function()
    math.randomseed(2)
    for _ = 1, 40 do
      local options, x, y = support.random_problem()
      local net = mlp.net(options)
      local twin = mlp.net(net.options)
      assert.equal(net:step(x, y), twin:step(x, y))
      assert.equal(support.state(net), support.state(twin))
    end
  end)

  for _, case in ipairs {
    { { 2 }, "at least two sizes" },
    { { 2, 0, 2 }, "layer size 2" },
    { { 2, 2.5 }, "whole number" },
    { { 1e5, 1e5 }, "limit" },
    { { 2, 2, lr = -1 }, "lr must be" },
    { { 2, 2, lr = "0.1" }, "lr must be a number" },
    { { 2, 2, lr = 0 / 0 }, "NaN" },
    { { 2, 2, optimiser = "adam" }, "did you mean 'optimizer'" },
    { { 2, 2, learning_rate = 1 }, "did you mean 'lr'" },
    { { 2, 2, 2, hidden = "ReLU" }, "did you mean 'relu'" },
    { { 2, 2, 2, hidden = { "rleu" } }, "did you mean 'relu'" },
    { { 2, 2, 2, hidden = "softmax" }, "hidden" },
    { { 2, 2, 2, hidden = { "relu", "relu" } }, "2 activations", "1 hidden layer" },
    { { 2, 2, hidden = "relu" }, "no effect" },
    { { 2, 2, dropout = 0.5 }, "no effect" },
    { { 2, 2, 2, dropout = 1 }, "less than 1" },
    { { 2, 2, optimizer = "adam", momentum = 0.9 }, "no effect", "sgd" },
    { { 2, 2, betas = { 0.9, 0.99 } }, "no effect" },
    { { 2, 2, nesterov = true }, "momentum" },
    { { 2, 1, output = "softmax" }, "one unit", "sigmoid" },
    { { 2, 2, output = "linear", loss = "cross_entropy" }, "softmax" },
    { { 2, 2, freeze = { "W2" } }, "cannot freeze 'W2'" },
    { { 2, 2, bias = false, freeze = { "b1" } }, "cannot freeze 'b1'" },
  } do
    it("refuses a bad option with: " .. case[2], function()
      fails(function() mlp.net(case[1]) end, table.unpack(case, 2))
    end)
  end
end)

describe("a net", function()
  local net, x, y
  before_each(function()
    net, x, y = support.lab()
  end)

  it("gives the lab's published gradient and losses", function()
    near(net:step(x, y), 0.240484441, 1e-9)
    near(net.dW1[1][1], 0.000367746637, 1e-12)
    local history = support.lab():train(x, y, { epochs = 1001, quiet = true })
    near({ history.loss[101], history.loss[1001] }, { 0.043885418, 0.001257534 }, 1e-9)
  end)

  it("keeps the latest pass until a weight is edited", function()
    fails(function() return net.a1 end, "net:forward(x)")
    local output, before = net:forward(x), net.W1
    fails(function() return net.dW1 end, "net:backward(y)")
    net:backward(y)
    local gradient = net.dW1
    net:backward(y)
    assert.is_true(net.dW1 == gradient)
    net:update()
    assert.is_true(net.a2 == output and net.dW1 == gradient and net:get("W1", { used = true }) == before)
    near(net.W1, (before - 0.1 * gradient):totable())
    net:step(x * 2, y)
    assert.is_true(output == support.lab():forward(x) and before[1][1] == 0.15)
    net:set("W1[1,2]", 0.5)
    assert.same({ 0.5, 0.5 }, { net.W1[1][2], net:get "W1[1][2]" })
    fails(function() return net.loss end, "has not been computed")
  end)

  it("refuses phases out of order", function()
    fails(function() net:backward(y) end, "net:forward(x)")
    net:forward(x)
    fails(function() net:update() end, "net:backward(y)")
    net.b1 = { 0, 0 }
    fails(function() net:backward(y) end, "edited", "net:forward(x)")
    net:step(x, y)
    fails(function() net:update() end, "new pass")
    assert.equal(1, net.iteration)
  end)

  it("refuses wrong names and values, and stays as it was", function()
    local state = support.state(net)
    fails(function() net.w1 = 1 end, "did you mean 'W1'")
    fails(function() return net.W3 end, "W1 to W2")
    fails(function() return net.trian end, "did you mean 'train'")
    fails(function() net.W1 = { { 1, 2 }, { 3, 4 }, { 5, 6 } } end, "2×2", "3×2", "b1")
    fails(function() net.b1 = { { 1 }, { 2 } } end, "transpose")
    fails(function() net.W1 = { { 1, 2 }, { 3, 0 / 0 } } end, "W1[2,2]", "NaN")
    fails(function() net.dW1 = net.W1 end, "only parameters")
    fails(function() net.iteration = 3 end, "cannot be set")
    fails(function() net.lr = -1 end, "lr must be")
    fails(function() net:set("W1[3,1]", 1) end, "W1[1,1] to W1[2,2]")
    fails(function() net.step(x, y) end, "colon", "net:step")
    fails(function() mlp:net { 2, 2 } end, "dot")
    fails(function() net:step(x) end, "needs y")
    assert.equal(state, support.state(net))
  end)

  it("never broadcasts in a loss", function()
    local three_rows = mlp.random(3, 2)
    fails(function() net:step(three_rows, three_rows:t()) end, "3×2", "2×3")
    fails(function() net:step(three_rows, three_rows:sum(2) / 2) end, "3×1", "3×2")
    fails(function() net:evaluate(three_rows, y) end, "3×2", "1×2")
    net:forward(three_rows)
    fails(function() net:backward(three_rows:t()) end, "2×3", "3×2", "transpose")
    fails(function() net:predict(x:t()) end, "2×1", "transpose")
  end)

  it("refuses targets out of reach, NaN and overflow before the first step", function()
    fails(function() net:train(x, { 0.5, 64 }) end, "y[1,2] is 64", "sigmoid", 'output = "linear"')
    fails(function() net:train({ x, { 1, 0 / 0 } }, { y, y }) end, "x[2,2] is NaN")
    fails(function() net:step(x, { 0 / 0, 1 }) end, "y[1,1] is NaN")
    fails(function() net:predict { 1, math.huge } end, "infinite")
    fails(function() mlp.net { 1, 1, output = "relu" }:step(1, -1) end, "below 0")
    fails(function() mlp.net { 1, 2, output = "softmax" }:step(1, { 1, 1 }) end, "sums to 2")
    fails(function() mlp.net { 1, 1, dtype = "float32" }:predict(1e39) end, "float32")
    assert.equal(0, net.iteration)
    assert.is_true(net:step(x, { 0, 1 }) > 0)
  end)

  it("takes a flat list as a column where it is one wide", function()
    local line = mlp.net { 1, 1, output = "linear" }
    line:train({ 0, 1, 2 }, { 1, 3, 5 }, { epochs = 1000, quiet = true })
    near(line:predict { 3, 4 }, { { 7 }, { 9 } }, 1e-9)
  end)

  for _, dtype in ipairs { "float64", "float32" } do
    it("takes cross-entropy from the logits in " .. dtype, function()
      local three = mlp.net { 1, 3, output = "softmax", dtype = dtype }
      three.W1 = { 800, 0, -800 }
      assert.equal(1600, three:step(1, { 0, 0, 1 }))
      assert.same({ { 1, 0, -1 } }, three.delta1:totable())
      local one = mlp.net { 1, 1, loss = "cross_entropy", dtype = dtype }
      one.W1 = 800
      assert.equal(800, one:step(1, 0))
    end)
  end

  it("drops units in training only, anew in each iteration", function()
    local dropping = mlp.net { 2, 400, 2, dropout = 0.25, lr = 0, seed = 1 }
    assert.is_true(dropping:predict(x) == mlp.net { 2, 400, 2, seed = 1 }:predict(x))
    dropping:step(x, y)
    local mask = dropping.mask1
    assert.is_true(dropping.a1 == mlp.sigmoid(dropping.z1) * mask)
    near(mask:mean(), 1, 0.05)
    dropping:step(x, y)
    assert.is_false(dropping.mask1 == mask)
  end)

  it("has an independent twin, also in mid-pass", function()
    net:forward(x)
    local twin = net:copy()
    assert.equal(net:backward(y), twin:backward(y))
    twin:update()
    assert.same({ 0, 1, 0.15 }, { net.iteration, twin.iteration, net.W1[1][1] })
  end)

  it("classifies, and scores beside the trivial baseline", function()
    local sign = mlp.net { 1, 1 }
    sign.W1 = 1
    assert.same({ 0, 1 }, sign:classify { -1, 1 })
    assert.same({ 2 }, net:classify(x))
    local scores = sign:evaluate({ -1, 1, 2, 3 }, { 1, 1, 1, 0 })
    assert.same({ 0.5, 0.75 }, { scores.accuracy, scores.baseline })
    support.contains(tostring(scores), "50.0%", "baseline 75.0%", "0  0  1", "1  1  2")
    local line = mlp.net { 1, 1, output = "linear" }
    near(line:evaluate({ 0, 0 }, { 2, 8 }).baseline, 3)
    assert.is_nil(line:evaluate({ 0, 0 }, { 2, 8 }).accuracy)
    fails(function() line:classify { 1 } end, "net:predict")
  end)

  it("cannot crash the process after it is collected", function()
    local revived
    setmetatable({ mlp.net { 1, 1 } }, { __gc = function(holder) revived = holder[1] end })
    collectgarbage()
    collectgarbage()
    fails(function() revived:step(1, 1) end, "collected")
    assert.equal("string", type(getmetatable(net)))
  end)
end)
