local support = require "support"
local near = support.near

local cases = dofile(support.root .. "/tests/reference/cases.lua")

for dtype, tolerance in pairs { float64 = 1e-11, float32 = 2e-5 } do
  describe(dtype .. " agrees with PyTorch and scikit-learn", function()
    for index, case in ipairs(cases) do
      local o = case.options
      it(("in case %d: %s, %s, %s"):format(index, o.output, o.loss, o.optimizer), function()
        local net = mlp.net(support.merged(case.sizes, o, { dtype = dtype }))
        for name, value in pairs(case.start) do
          net[name] = value
        end
        local scores = net:evaluate(case.x, case.y)
        for name, want in pairs(case.scores) do
          near(scores[name], want, tolerance)
        end
        net:forward { case.x[1], case.x[2] }
        near(net:backward { case.y[1], case.y[2] }, case.loss, tolerance)
        for name, want in pairs(case.first) do
          near(net[name], want, tolerance)
        end
        near(net:train(case.x, case.y, case.training).loss, case.history, tolerance)
        for name, want in pairs(case.final) do
          near(net[name], want, tolerance)
        end
      end)
    end
  end)
end
