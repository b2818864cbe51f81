local core = require "mlp.core"
local curves = require "mlp.figures.curves"
local figure = require "mlp.figures.figure"
local names = require "mlp.names"
local registry = require "mlp.registry"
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

define {
  name = "history:plot",
  params = { PATH },
  options = OPTIONS,
  summary = "Plots the loss of each epoch, and val_loss if there is one, and marks the best epoch.",
  example = 'net:train(x, y, {epochs = 1000}):plot("loss.png", {log = true})',
  ---@param history mlp.History
  ---@param path? string
  ---@param options table
  run = function(history, path, options)
    local list, unit = curves.of_history(history, "training", "validation"), curves.unit_of(history)
    local labels = { title = "Loss by " .. unit, xlabel = unit, ylabel = "loss" }
    figure.show(curves.describe(list, labels, options.log), path, options)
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
    local list = {}
    for i, name in ipairs(options.names or { "loss" }) do
      local reference = names.parse_probe(dbg, name)
      local rows, cols = core.probe_shape(dbg, reference)
      list[i] = dbg:trace(name)
      list[i].name = (reference.row or rows * cols == 1) and reference.text or "norm of " .. reference.text
      if #list[i].values == 0 then
        core.fail "there is nothing to plot yet; finish an iteration first, with step or run 1000"
      end
    end
    local subject = #list == 1 and list[1].name or "value"
    local title = (subject == "loss" and "Loss" or #list == 1 and subject or "Values") .. " by iteration"
    local labels = { title = title, xlabel = "iteration", ylabel = subject }
    figure.show(curves.describe(list, labels, options.log), path, options)
  end,
}

define {
  name = "mlp.plot",
  params = { { "curves", types.table }, PATH },
  options = OPTIONS,
  summary = "Plots up to eight lists or histories by name, or one flat list.",
  details = "A history gives its loss and its best epoch, and among up to four names its val_loss too.",
  example = "mlp.plot({squares = {1, 4, 9, 16}, cubes = {1, 8, 27, 64}})",
  ---@param named table
  ---@param path? string
  ---@param options table
  run = function(named, path, options)
    local list, labels = {}, {}
    if named[1] ~= nil or next(named) == nil then
      list[1], named = { name = "the list", values = named }, {}
    end
    local keys = suggest.keys(named)
    for _, name in ipairs(keys) do
      local values = named[name]
      local more = { { name = name, values = values } }
      if types.history.accepts(values) then
        more = curves.of_history(values, name, 2 * #keys <= curves.MOST and name .. ", validation" or nil)
        labels.xlabel = labels.xlabel == "epoch" and "epoch" or curves.unit_of(values)
        labels.ylabel = "loss"
      end
      table.move(more, 1, #more, #list + 1, list)
    end
    labels.title = #keys == 1 and keys[1] or nil
    figure.show(curves.describe(list, labels, options.log), path, options)
  end,
}
