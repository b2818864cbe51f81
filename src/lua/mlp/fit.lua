-- The recipe behind mlp.fit. scripts/benchmarks/fit.py holds it against scikit-learn.
local arguments = require "mlp.arguments"
local core = require "mlp.core"
local current = require "mlp.current"
local data_text = require "mlp.text.data"
local format = require "mlp.text.format"
local registry = require "mlp.registry"
local score_text = require "mlp.text.scores"
local screen = require "mlp.text.screen"

local T = load("return {" .. (os.getenv "TUNE" or "") .. "}")()
local FEWEST_TO_HOLD_OUT = 30 -- with fewer rows, each one is needed for training
local MOST_HELD_OUT = 20000
local MOST_TO_REFIT = 100000 -- with more, the held-out rows add little

local OWN_RUN =
  { "epochs", "validation", "patience", "target_loss", "schedule", "checkpoint", "on_epoch", "on_step" }

---@param names string[]
---@param given table
---@param defaults table
---@return table # the defaults, overridden by those of the given options that have these names
local function with_given(names, given, defaults)
  for _, name in ipairs(names) do
    if given[name] ~= nil then
      defaults[name] = given[name]
    end
  end
  return defaults
end

---Several targets that are all 0 or 1 are independent yes-or-no questions.
---@param data mlp.Data
---@return boolean
local function is_multi_label(data)
  local targets = core.describe_data(data).targets
  for _, j in ipairs(targets) do
    for _, value in ipairs(#targets > 1 and core.column(data, j) or { 0.5 }) do
      if value ~= 0 and value ~= 1 then
        return false
      end
    end
  end
  return #targets > 1
end

---@param data mlp.Data
---@param given table
---@return table
local function net_options(data, given)
  local classifies, width = data.task == "classification", #data < 5000 and (T.w or 128) or 256
  local options = { data.inputs, table.unpack(given.layers or { width, width // 2 }) }
  local has_hidden, is_adamw = #options > 1, (given.optimizer or "adamw") == "adamw"
  local output = given.output or classifies and "softmax" or is_multi_label(data) and "sigmoid" or "linear"
  options[#options + 1] = output == "sigmoid" and classifies and data.outputs == 2 and 1
    or math.max(data.outputs, 1)
  options.hidden, options.output = has_hidden and (T.h or "relu") or nil, output
  options.loss = output == "sigmoid" and (classifies or not given.output) and "cross_entropy" or nil
  options.optimizer, options.dtype, options.seed = "adamw", "float32", given.seed or current.fresh_seed()
  options.lr, options.weight_decay = is_adamw and (T.lr or 0.002) or nil, is_adamw and (T.wd or 0.01) or nil
  options.init = T.init
  options.dropout = has_hidden and #data >= FEWEST_TO_HOLD_OUT and (classifies and (T.d or 0.1) or T.rd or 0)
    or nil
  return with_given(arguments.option_names(registry.classes.mlp.members.net), given, options)
end

---Small data has short epochs, so lengths are set in updates.
---@param rows integer
---@return table
local function train_options(rows)
  local batch = rows < 4000 and 32 or rows < 30000 and 64 or rows < 300000 and 128 or 512
  local batches = math.ceil(rows / batch)
  if rows < FEWEST_TO_HOLD_OUT then
    return { batch = batch, epochs = 1000, schedule = "cosine" }
  end
  return {
    batch = batch,
    epochs = math.max(math.min(100000 // batches, 2000), 20),
    patience = math.max(math.min((T.p or 1500) // batches, 200), rows < 300000 and 5 or 2),
    validation = math.min(T.v or 0.2, MOST_HELD_OUT / rows),
  }
end

---@param net mlp.Net
---@param data mlp.Data
---@param options table
---@return mlp.History
local function train(net, data, options)
  return require("mlp.api.train").without_report(net, data, options)
end

---A trial that stopped at its best epoch has used a constant rate. Under a cosine, twice the epochs
---go about as far, and end without the noise of that rate.
---@param best_epoch integer
---@return integer
local function refit_epochs(best_epoch) return math.ceil((T.m or 2) * best_epoch) + (T.a or 2) end

---@param data mlp.Data
---@param given table
---@return mlp.Net
---@return mlp.History
return function(data, given)
  local started, build = core.clock(), net_options(data, given)
  local options =
    with_given(arguments.option_names(registry.classes.net.members.train), given, train_options(#data))
  local is_own_run = next(with_given(OWN_RUN, given, {})) ~= nil
  local kept, held = data, options.validation
  if type(held) == "number" then
    local can_split, rest, share = pcall(data.split, data, held, { seed = build.seed })
    kept, held = can_split and rest or data, can_split and share or given.validation
  end
  local net = registry.module.net(build)
  options.validation = held
  options.schedule = (given.schedule or build.optimizer ~= "rprop") and options.schedule or nil
  local history = train(net, kept, options)
  local scores = not given.quiet
    and (type(held) == "table" and net:evaluate(table.unpack(held)) or net:evaluate(held or data))
  local ending = ""
  if held and not is_own_run and build.optimizer ~= "rprop" then
    options.validation, options.patience, options.schedule = nil, nil, "cosine"
    if #data <= MOST_TO_REFIT then
      net, options.epochs = registry.module.net(build), refit_epochs(history.best_epoch)
    else
      options.epochs = math.ceil(history.best_epoch / 4)
    end
    train(net, data, options)
    ending = ("\nthen trained %s on all %s"):format(
      (#data <= MOST_TO_REFIT and "anew for " or "")
        .. format.counted(options.epochs, #data <= MOST_TO_REFIT and "epoch" or "more epoch"),
      format.counted(#data, "row")
    )
  end
  current.plottable = history
  if scores then
    local report = score_text.training_report(history, scores, held ~= nil or given.patience ~= nil)
    screen.notice(
      ("%s\n%s%s; %s in all"):format(
        data_text.notes(data, false)[1],
        report,
        ending,
        format.duration(core.clock() - started)
      )
    )
  end
  return net, history
end
