-- Small images in rows, on one scale of colour.
local core = require "mlp.core"
local format = require "mlp.text.format"

local tiles = {}

local MOST_IN_A_PICTURE, MOST_ACROSS = 64, 8

---@param count integer how many there are
---@param height integer in pixels
---@param width integer
---@param terminal? {columns: integer, rows: integer}
---@return integer shown
---@return integer across
function tiles.arrange(count, height, width, terminal)
  local across, down = count <= 10 and 5 or MOST_ACROSS, MOST_IN_A_PICTURE // MOST_ACROSS
  if terminal then
    local columns = math.max(math.min(terminal.columns, 120), 24)
    local step = math.ceil(math.max(width, height) / (columns >= 120 and 28 or 16))
    across = math.min((columns + 1) // math.max(math.ceil(width / step) + 2, 14), MOST_ACROSS)
    down = math.max((terminal.rows - 5) // (math.max(math.ceil(height / step / 2), 4) + 1), 2)
  end
  return math.min(count, across * down), across
end

---@param list {title: string?, pixels: mlp.Matrix}[]
---@param across integer
---@param is_signed boolean
---@return mlp.Figure
function tiles.describe(list, across, is_signed)
  local limit, panels = 0, {}
  for _, tile in ipairs(list) do
    local low, high = core.extent(tile.pixels)
    limit = math.max(limit, -(low or 0), high or 0)
  end
  for i, tile in ipairs(list) do
    local marks = { { kind = "cells", values = tile.pixels, limit = limit, is_image = true } }
    panels[i] = { title = tile.title, x = { kind = "none" }, y = { kind = "none" }, marks = marks }
  end
  return {
    panels = panels,
    across = across,
    is_signed = is_signed,
    ramp_low = format.number(is_signed and -limit or 0, 3),
    ramp_high = format.number(limit, 3),
  }
end

return tiles
