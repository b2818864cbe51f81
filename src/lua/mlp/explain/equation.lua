-- One line of a worked example, in up to three steps: the formula with its shapes, the formula with
-- the numbers put in, and the result. Values that do not fit give way to their statistics.
local block = require "mlp.text.block"
local format = require "mlp.text.format"
local screen = require "mlp.text.screen"

local equation = {}

local TALLEST = 8 -- rows of a matrix that is shown in full
local TALLEST_SUBSTITUTION = 12

---Lays out matrices and the text between them, and breaks the line before a piece of text.
---@param terms (string|mlp.Matrix)[]
---@param width integer
---@return string[]? lines nil if they do not fit
function equation.arrange(terms, width)
  local lines, row, operator = {}, {}, ""
  for _, term in ipairs(terms) do
    if type(term) == "string" and operator == "" and term:find "^[ ·]" then
      operator = term
    else
      local value = type(term) == "string" and { term }
        or block.whole(term --[[@as mlp.Matrix]], width, TALLEST)
      if not value then
        return nil
      end
      local longer = block.beside { row, operator, value }
      if block.width(longer) > width then
        block.append(lines, row)
        longer = block.beside { (operator:gsub("^ ", "")), value }
      end
      row, operator = longer, ""
    end
  end
  block.append(lines, block.beside { row, operator })
  return #lines <= TALLEST_SUBSTITUTION and block.width(lines) <= width and lines or nil
end

---@param value mlp.Matrix|number
---@param width integer
---@return string[]
function equation.value(value, width)
  if type(value) == "number" then
    return { format.number(value) }
  end
  return block.whole(value, width, TALLEST)
    or block.whole(value, width, TALLEST, 4)
    or block.statistics(value, width)
end

---The formula, with a note at the right margin or, if there is no room, below it.
---@param formula string
---@param note string
---@return string[]
function equation.heading(formula, note)
  local width = math.min(screen.width(), 99)
  local lines = { "  " .. formula }
  if format.width(lines[1]) + 2 + format.width(note) > width then
    lines[2] = ""
  end
  lines[#lines] = format.pad(lines[#lines], width - format.width(note)) .. screen.styled("dim", note)
  return lines
end

---@class mlp.Equation
---@field name string
---@field formula string
---@field note? string the result's shape if absent
---@field terms? (string|mlp.Matrix)[] the formula with the numbers put in
---@field value mlp.Matrix|number

---@param e mlp.Equation
---@return string
function equation.text(e)
  local name = screen.styled("bold", e.name)
  local lines =
    equation.heading(name .. " = " .. e.formula, e.note or format.shape(e.value --[[@as mlp.Matrix]]))
  local lead = (" "):rep(format.width(e.name) + 3) .. "= "
  local room = screen.width() - #lead
  local substitution = e.terms and equation.arrange(e.terms, room)
  if substitution then
    block.append(lines, block.beside { lead, substitution })
  end
  block.append(lines, block.beside { lead, equation.value(e.value, room) })
  return table.concat(lines, "\n")
end

return equation
