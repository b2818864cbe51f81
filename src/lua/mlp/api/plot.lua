local core = require "mlp.core"
local names = require "mlp.names"
local registry = require "mlp.registry"
local screen = require "mlp.text.screen"
local suggest = require "mlp.suggest"
local types = require "mlp.types"

local define = registry.define

registry.topic(
  "plots",
  [[
Without a path a plot is drawn in the terminal. A path that ends in .png, .svg or .pdf gets a
picture; an old file is replaced only once the new one is complete.]]
)

local PATH = { "path", types.path, optional = true }
local OPTIONS = {
  { "title", types.string, "Above the plot." },
  { "xlabel", types.string, "Below the x axis." },
  { "ylabel", types.string, "Beside the y axis." },
  { "log", types.boolean, "A logarithmic y axis.", default = false },
}

---@class mlp.Curve
---@field name string
---@field values number[]|mlp.Matrix
---@field first? integer the x of the first value, 1 by default
---@field stride? integer

---@param curves mlp.Curve[]
---@param defaults {title: string?, xlabel: string?, ylabel: string?}
---@param path? string
---@param options table
local function draw(curves, defaults, path, options)
  local figure = table.move(curves, 1, #curves, 1, options)
  if options.log and defaults.ylabel then
    defaults.ylabel = defaults.ylabel .. " (log scale)"
  end
  for name, text in pairs(defaults) do
    figure[name] = figure[name] or text
  end
  if path then
    core.figure_save(figure, path)
  else
    screen.say(core.figure_text(figure, core.terminal "stdout"):sub(1, -2))
  end
end

---@param history mlp.History
---@return string
local function unit_of(history) return history.batches == 1 and "iteration" or "epoch" end

define {
  name = "history:plot",
  params = { PATH },
  options = OPTIONS,
  summary = "Plots the loss of each epoch, and val_loss if there is one.",
  example = 'net:train(x, y, {epochs = 1000}):plot("loss.png", {log = true})',
  ---@param history mlp.History
  ---@param path? string
  ---@param options table
  run = function(history, path, options)
    if #history.loss == 0 then
      core.fail "there is no loss to plot: the latest training did not finish an epoch"
    end
    local stride, unit = rawget(history, "stride"), unit_of(history)
    local curves = { { name = "training", values = history.loss, stride = stride } }
    curves[2] = #history.val_loss > 0 and { name = "validation", values = history.val_loss, stride = stride }
      or nil
    draw(curves, { title = "Loss by " .. unit, xlabel = unit, ylabel = "loss" }, path, options)
  end,
}

define {
  name = "dbg:plot",
  params = { PATH },
  options = {
    {
      "names",
      types.list_of(types.string, "a list of names"),
      "The quantities or elements to plot; the loss if not given.",
    },
    table.unpack(OPTIONS),
  },
  summary = "Plots values over the iterations up to now, as dbg:trace gives them.",
  example = 'dbg:run(1000);\ndbg:plot{names = {"W2[1,1]", "W2[1,2]"}}',
  ---@param dbg mlp.Debugger
  ---@param path? string
  ---@param options table
  run = function(dbg, path, options)
    local curves = {}
    for i, name in ipairs(options.names or { "loss" }) do
      local reference = names.parse_probe(dbg, name)
      local rows, cols = core.probe_shape(dbg, reference)
      curves[i] = dbg:trace(name)
      curves[i].name = (reference.row or rows * cols == 1) and reference.text or "norm of " .. reference.text
      if #curves[i].values == 0 then
        core.fail "there is nothing to plot yet; finish an iteration first, with step or run 1000"
      end
    end
    local subject = #curves == 1 and curves[1].name or "value"
    local title = (subject == "loss" and "Loss" or #curves == 1 and subject or "Values") .. " by iteration"
    draw(curves, { title = title, xlabel = "iteration", ylabel = subject }, path, options)
  end,
}

define {
  name = "mlp.plot",
  params = { { "curves", types.table }, PATH },
  options = OPTIONS,
  summary = "Plots up to eight lists or histories by name, or one flat list.",
  example = "mlp.plot({squares = {1, 4, 9, 16}, cubes = {1, 8, 27, 64}})",
  ---@param named table
  ---@param path? string
  ---@param options table
  run = function(named, path, options)
    local curves, defaults = {}, {}
    if named[1] ~= nil or next(named) == nil then
      curves[1], named = { name = "the list", values = named }, {}
    end
    for i, name in ipairs(suggest.keys(named)) do
      local values = named[name]
      if types.history.accepts(values) then
        values, defaults.xlabel, defaults.ylabel = values.loss, unit_of(values), "loss"
      end
      curves[i] = { name = name, values = values }
    end
    defaults.title = #curves == 1 and next(named) or nil
    draw(curves, defaults, path, options)
  end,
}
