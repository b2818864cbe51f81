-- A net in a few lines.
local format = require "mlp.text.format"
local screen = require "mlp.text.screen"

local text = {}

local MOST_LAYERS, LAYERS_AT_EACH_END = 12, 4

---@param net mlp.Net
---@return string[] pieces such as "→ 2 sigmoid"
local function layers(net)
  local sizes, activations = net.sizes, net.activations
  local pieces = { "net  " .. sizes[1] }
  for l, activation in ipairs(activations) do
    if #activations <= MOST_LAYERS or l <= LAYERS_AT_EACH_END or l > #activations - LAYERS_AT_EACH_END then
      pieces[#pieces + 1] = ("→ %d %s"):format(sizes[l + 1], activation)
    elseif l == LAYERS_AT_EACH_END + 1 then
      pieces[#pieces + 1] = ("→ (%d more layers)"):format(#activations - 2 * LAYERS_AT_EACH_END)
    end
  end
  return pieces
end

---@param options table as net.options gives them
---@return string
function text.optimizer(options)
  local words = { options.optimizer, "lr", format.number(options.lr) }
  for _, name in ipairs { "momentum", "weight_decay" } do
    if (options[name] or 0) > 0 then
      words[#words + 1] = name .. " " .. format.number(options[name])
    end
  end
  words[#words + 1] = options.nesterov and "nesterov" or nil
  return table.concat(words, " ")
end

---@param net mlp.Net
---@return string
function text.summary(net)
  local options, width = net.options, screen.width()
  local shape = format.fill(layers(net), " ", width, "     ")
  local head, last_line = shape:match "^(.-)([^\n]*)$"
  local pieces = {
    last_line,
    format.counted(net.parameters, "parameter"),
    options.loss .. ", " .. text.optimizer(options),
    options.dtype,
  }
  for _, name in ipairs { "dropout", "clip" } do
    pieces[#pieces + 1] = (options[name] or 0) > 0 and name .. " " .. format.number(options[name]) or nil
  end
  pieces[#pieces + 1] = not options.bias and "no biases" or nil
  if #options.freeze > 0 then
    pieces[#pieces + 1] = #options.freeze > 8 and #options.freeze .. " frozen"
      or "frozen " .. table.concat(options.freeze, " ")
  end
  pieces[#pieces + 1] = "seed " .. options.seed
  pieces[#pieces + 1] = "iteration " .. format.count(net.iteration)
  return head .. format.fill(pieces, "   ", width, "     ")
end

return text
