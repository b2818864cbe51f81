local arguments = require "mlp.arguments"
local core = require "mlp.core"
local current = require "mlp.current"
local format = require "mlp.text.format"
local registry = require "mlp.registry"
local rows = require "mlp.rows"
local score_text = require "mlp.text.scores"
local screen = require "mlp.text.screen"
local types = require "mlp.types"

local define = registry.define

registry.topic(
  "training",
  [[
Calling net:train again goes on exactly as if it had never stopped, also in mid-epoch, except that
patience rewinds to the best epoch and a schedule spans one call. A value that stops being finite
is an error, and leaves the weights finite.]]
)

local History = registry.class { prefix = "history", noun = "a history" }
History.__tostring = score_text.history

local matrices = types.list_of(types.matrix, "a list of matrices")
local x_and_y = types.new("{x, y}", function(value) return matrices.accepts(value) and #value == 2 end)

local train = {
  SAMPLES = types.either(types.data, x_and_y),
  ---@type mlp.Parameter
  BATCH = { "batch", types.count, "Rows per update. An epoch's last batch may be shorter.", default = 32 },
  ---@type mlp.Parameter
  SHUFFLE = { "shuffle", types.boolean, "A new order of the rows in each epoch.", default = true },
}

---@param weights table by label, or a list
---@param labels any[]
---@return number[] # one for each label
local function weights_in_order(weights, labels)
  local places, list, count = {}, {}, 0
  for place, label in ipairs(labels) do
    places[label], list[place] = place, 1
  end
  for _ in pairs(weights) do
    count = count + 1
  end
  local is_list = count == #weights and count > 1
  if count == 0 or is_list and count ~= #labels and labels[1] ~= 1 then
    core.fail(
      (
        "class_weight lists %d weights, but there are %d classes; list them all, or "
        .. "give them by label and name the first too"
      ):format(count, #labels)
    )
  end
  for key, weight in pairs(weights) do
    local place = is_list and count == #labels and key
      or places[key]
      or core.fail(
        ("class_weight names the label %s, but the labels are %s"):format(
          types.quote(key),
          table.concat(labels, ", ", 1, math.min(#labels, 20))
        )
      )
    list[place] = types.check(types.not_negative, ("class_weight[%s]"):format(key), weight)
  end
  return list
end

---Saves after each epoch, but once that has taken a second, for at most a tenth of the time.
---@param net mlp.Net
---@param path string
---@param on_epoch? function
---@return function
local function with_checkpoint(net, path, on_epoch)
  core.check_writable(path)
  local started, spent = core.clock(), 0
  return function(info)
    local now = core.clock()
    if spent < math.max(1, (now - started) / 10) then
      core.save(net, path)
      spent = spent + core.clock() - now
    end
    return not on_epoch or on_epoch(info)
  end
end

---@param net mlp.Net
---@param schedule fun(epoch: integer): number
---@return fun(info: mlp.Progress)
local function rate_setter(net, schedule)
  return function(info)
    local name = ("the schedule's rate for epoch %d"):format(info.epoch)
    core.set(net, "lr", types.check(types.not_negative, name, schedule(info.epoch)))
  end
end

---@param epochs integer
---@param live? mlp.Live
---@return fun(info: mlp.Progress, epochs_done: number, run: userdata)?
local function progress_drawer(epochs, live)
  local draw = screen.progress_bar()
  return draw
    and function(info, epochs_done, run)
      local losses = "loss " .. format.number(info.loss, 4)
      draw(
        ("epoch %d/%d"):format(info.epoch, epochs),
        epochs_done / epochs,
        info.val_loss and losses .. "  val_loss " .. format.number(info.val_loss, 4) or losses,
        live and live:next_frame(info, run)
      )
    end
end

---@param callback? fun(info: mlp.Progress): any
---@return function?
local function with_info_only(callback)
  return callback and function(info) return callback(info) end
end

---@param net mlp.Net
---@param x mlp.Matrix|mlp.Data
---@param y? mlp.Matrix
---@param options table
---@param is_part? boolean of a longer job, which makes its own report
---@return mlp.History
local function run(net, x, y, options, is_part)
  x, y, options.reports = rows.inputs(net, x), rows.targets(net, y), not (options.quiet or is_part)
  local validation, schedule, weights = options.validation, options.schedule, options.class_weight
  options.validation_fraction = type(validation) == "number" and validation or nil
  options.cosine = schedule == "cosine"
  options.on_epoch_start = type(schedule) == "function" and rate_setter(net, schedule) or nil
  options.balanced = weights == "balanced"
  options.class_weights = type(weights) == "table" and weights_in_order(weights, core.class_labels(net, x))
    or nil
  options.on_step, options.on_epoch = with_info_only(options.on_step), with_info_only(options.on_epoch)
  options.on_epoch = options.checkpoint and with_checkpoint(net, options.checkpoint, options.on_epoch)
    or options.on_epoch
  local live = options.live and require("mlp.figures.live").new(net, x, y) or nil
  -- Even a quiet run ticks, since a stock Lua notices Ctrl-C only when Lua code runs.
  options.on_tick = (live or not options.quiet) and progress_drawer(options.epochs, live) or function() end
  local held = type(validation) == "table" and validation
    or { types.data.accepts(validation) and validation or nil }

  -- The core fills it even if the run fails, so that `plot` can show how far it came.
  local history = setmetatable({ loss = {}, val_loss = {} }, History)
  current.busy_net, current.plottable = net, history
  current.trained = setmetatable({ [net] = { x, y } }, { __mode = "k" })
  local losses, scores = core.train(net, x, y, held[1], held[2], options, history)
  current.busy_net = nil
  if options.checkpoint then
    core.save(net, options.checkpoint)
  end
  if live and losses.loss then
    screen.notice(live:text(losses, core.terminal "stderr"):sub(1, -2))
  end
  if scores then
    screen.notice(score_text.training_report(history, scores, options.patience ~= nil))
  end
  return history
end

define {
  name = "net:train",
  params = { { "x, y | data", arguments.SAMPLES } },
  options = {
    { "epochs", types.count, "Passes through the rows.", default = 100 },
    train.BATCH,
    train.SHUFFLE,
    {
      "validation",
      types.either(types.fraction, train.SAMPLES),
      "Rows to measure val_loss on: a fraction drawn from each class, a data set, or {x, y}.",
    },
    {
      "patience",
      types.count,
      "Stop after this many epochs without a lower val_loss (loss, "
        .. "without validation). The best epoch is restored however the run ends.",
    },
    { "target_loss", types.not_negative, "Stop after an epoch whose loss is at most this." },
    {
      "schedule",
      types.either(types.choice { "cosine" }, types.callback),
      "Lowers the rate from net.lr towards 0, or a function from the epoch to its rate.",
    },
    {
      "class_weight",
      types.either(types.choice { "balanced" }, types.table),
      "Multiplies each row's loss, in val_loss too. A table gives weights by label, or lists one for each class.",
    },
    { "on_epoch", types.callback, "Gets {epoch, iteration, loss, val_loss} after each epoch; false stops." },
    { "on_step", types.callback, "The same after each update, with that batch's loss." },
    {
      "checkpoint",
      types.path,
      "Saves the net there after each epoch, as far as that costs little, and at the end.",
    },
    {
      "live",
      types.boolean,
      "Redraws the loss in the terminal, and for one or two inputs the boundary. The result is the same.",
      default = false,
    },
    { "quiet", types.boolean, "No progress bar and no closing report.", default = false },
  },
  summary = "Trains in mini-batches, and returns a history.",
  example = "history = net:train(x, y, {epochs = 1000})",
  run = run,
}

for _, field in ipairs {
  { "loss", "For each epoch, the mean over its rows of the loss before each update." },
  { "val_loss", "For each epoch, the loss on the validation rows after it; empty without them." },
  { "best_epoch", "The epoch with the lowest val_loss, or without validation the lowest loss." },
  { "stopped", 'Why the run ended: "epochs", "patience", "target" or "callback".' },
  { "seconds", "How long it took." },
  { "batches", "The updates in a whole epoch." },
} do
  define {
    name = "history." .. field[1],
    summary = field[2],
    example = "net:train(x, y, {epochs = 3})." .. field[1],
  }
end

---@param net mlp.Net
---@param data mlp.Data
---@param options table as net:train takes them
---@return mlp.History
function train.without_report(net, data, options)
  local _, _, checked = arguments.check(registry.classes.net.members.train, data, options)
  return run(net, data, nil, checked, true)
end

return train
