-- A worked example in the terminal. An equation has up to three steps: the formula with its shapes,
-- the numbers put in, and the result. Values that do not fit give way to their statistics.
local block = require "mlp.text.block"
local format = require "mlp.text.format"
local layout = require "mlp.explain.layout"
local screen = require "mlp.text.screen"

local terminal = {}

---@param terms (string|mlp.Matrix)[]
---@param width integer
---@return string[]? lines nil if they do not fit
function terminal.arrange(terms, width)
  local rows, lines = layout.rows(terms, width), {}
  for _, row in ipairs(rows or {}) do
    local parts = {}
    for i, term in ipairs(row) do
      parts[i] = type(term) == "string" and term
        or block.whole(term --[[@as mlp.Matrix]], width, layout.TALLEST)
    end
    block.append(lines, block.beside(parts))
  end
  return rows and lines
end

---@param value mlp.Matrix|number
---@param width integer
---@return string[]
function terminal.value(value, width)
  if type(value) == "number" then
    return { format.number(value) }
  end
  local digits = layout.digits(value, width)
  return digits and block.whole(value, width, layout.TALLEST, digits) or block.statistics(value, width)
end

---The formula, with its note at the right margin or, if there is no room, below it.
---@param item mlp.Item
---@return string[]
local function heading(item)
  local lines = { "  " .. screen.styled("bold", item.name) .. item.formula }
  if item.note then
    local column = math.min(screen.width(), 99) - format.width(item.note)
    lines[2] = format.width(lines[1]) + 2 > column and "" or nil
    lines[#lines] = format.pad(lines[#lines], column) .. screen.styled("dim", item.note)
  end
  return lines
end

---@param before mlp.Matrix
---@param after mlp.Matrix
---@param room integer
---@return string[]
local function change(before, after, room)
  local lines = terminal.arrange({ before, " → ", after }, room)
  if not lines then
    lines = block.beside { "before  ", block.statistics(before, room - 8) }
    block.append(lines, block.beside { "after   ", block.statistics(after, room - 8) })
    block.append(lines, block.beside { "change  ", block.statistics(after - before, room - 8) })
  end
  return lines
end

---@param item mlp.Item
---@return string[]
local function item_lines(item)
  local lines, indent = heading(item), (" "):rep(format.width(item.name) + 3)
  if item.before then
    return block.append(
      lines,
      block.beside {
        indent,
        change(item.before, item.value --[[@as mlp.Matrix]], screen.width() - #indent),
      }
    )
  elseif not item.value then
    return block.append(lines, item.lines and block.beside { "    ", item.lines } or {})
  end
  local lead, room = indent .. "= ", screen.width() - #indent - 2
  local substitution = item.terms and terminal.arrange(item.terms, room)
  if substitution then
    block.append(lines, block.beside { lead, substitution })
  end
  return block.append(lines, block.beside { lead, terminal.value(item.value, room) })
end

---@param explanation mlp.Explanation
---@return string
function terminal.phase(explanation)
  local lines = { screen.styled("bold", format.wrap(explanation.title, screen.width(), "", "  ")) }
  for _, item in ipairs(explanation.items) do
    block.append(lines, item_lines(item))
  end
  return table.concat(lines, "\n")
end

return terminal
