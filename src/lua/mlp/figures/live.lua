-- Redraws the loss, and the boundary if the net has one, while it trains.
local boundary = require "mlp.figures.boundary"
local core = require "mlp.core"
local curves = require "mlp.figures.curves"
local format = require "mlp.text.format"

---Drawing waits until it has taken no more than this share of the time so far.
local SHARE_OF_TIME = 0.025
local FEWEST_COLUMNS_FOR_TWO, FEWEST_ROWS, MOST_ROWS, MOST_KEYS = 60, 14, 30, 4

---@class mlp.Live
---@field subject mlp.Subject
---@field scene? mlp.Scene|false
---@field started number
---@field spent number seconds of drawing
---@field latest number those of the latest frame
local Live = {}
Live.__index = Live

---@param net mlp.Net
---@param x any
---@param y any
---@return mlp.Live
function Live.new(net, x, y)
  local subject = { net = net, x = x, y = y }
  return setmetatable({ subject = subject, started = core.clock(), spent = 0, latest = 0 }, Live)
end

---A net that has no boundary, or that overflows away from its rows, trains on without one.
---@param side integer
---@return mlp.Figure?
function Live:boundary(side)
  if self.scene == nil then
    local has_one, scene = pcall(boundary.prepare, self.subject)
    self.scene = has_one and scene
  end
  if not self.scene then
    return nil
  end
  local is_drawn, described = pcall(boundary.of_scene, self.subject.net, self.scene, side)
  return is_drawn and described or nil
end

---@param described mlp.Figure of the loss
---@param beside mlp.Figure
local function put_beside(described, beside)
  local panel, keys = beside.panels[1], beside.keys or {}
  if keys[1] and keys[1].text == "net" then -- a colour that neither loss has
    keys[1].colour, panel.marks[#panel.marks].colour = 3, 3
  end
  table.move(keys, 1, math.min(#keys, MOST_KEYS), #described.keys + 1, described.keys)
  described.panels[2], described.across = panel, 2
  described.ramp_low, described.ramp_high = beside.ramp_low, beside.ramp_high
end

---@param losses {loss: mlp.Numbers, val_loss: mlp.Numbers?, stride: integer, batches: integer}
---@param terminal table
---@return string
function Live:text(losses, terminal)
  local list = { { name = "training", values = losses.loss, stride = losses.stride } }
  list[2] = losses.val_loss and { name = "validation", values = losses.val_loss, stride = losses.stride }
  local low, high = core.extent(losses.loss)
  local labels = { xlabel = curves.unit_of(losses), ylabel = "loss" }
  local described = curves.describe(list, labels, low and low > 0 and high > 30 * low)
  terminal.rows = math.min(terminal.rows - 1, MOST_ROWS)
  local beside = terminal.columns >= FEWEST_COLUMNS_FOR_TWO
    and self:boundary(2 * math.max(terminal.rows - 8, 6))
  if beside then
    put_beside(described, beside)
  end
  return core.figure_text(described, terminal)
end

---What to write under the progress line. The cursor goes back up to that line, so that whatever
---erases it, even after Ctrl-C, erases the frame too.
---@param info mlp.Progress
---@param run userdata for core.losses
---@return string # empty if the frame before should stay
function Live:next_frame(info, run)
  local now, terminal = core.clock(), core.terminal "stderr"
  if self.spent + self.latest > SHARE_OF_TIME * (now - self.started) or terminal.rows < FEWEST_ROWS then
    return ""
  end
  local losses, most_lines = core.losses(run), terminal.rows - 1
  losses.loss = losses.loss or { info.loss }
  local lines = format.lines(self:text(losses, terminal))
  local count = math.min(#lines, most_lines)
  local frame = ("\n%s\27[J\27[%dA\r"):format(table.concat(lines, "\27[K\n", 1, count), count)
  self.latest = core.clock() - now
  self.spent = self.spent + self.latest
  return frame
end

return Live
