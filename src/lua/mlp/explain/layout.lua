-- What fits on a line, for the terminal and the page alike. Widths count characters.
local block = require "mlp.text.block"
local format = require "mlp.text.format"

local layout = {}

layout.TALLEST = 8 -- rows of a matrix that is shown in full
local MOST_LINES = 12

---The significant digits with which the whole matrix fits, if it does.
---@param m mlp.Matrix
---@param width integer
---@return integer?
function layout.digits(m, width)
  return block.whole(m, width, layout.TALLEST) and 6 or block.whole(m, width, layout.TALLEST, 4) and 4 or nil
end

---Breaks a row of matrices and text before operators, which are the texts that start with a space
---or a dot.
---@param terms (string|mlp.Matrix)[]
---@param width integer
---@return (string|mlp.Matrix)[][]? rows nil if they do not fit
function layout.rows(terms, width)
  local rows, used, height, lines, operator = { {} }, 0, 0, 0, ""
  for _, term in ipairs(terms) do
    if type(term) == "string" and operator == "" and (term:find "^ " or term == "·") then
      operator = term
    else
      local shown = type(term) == "string" and { term }
        or block.whole(term --[[@as mlp.Matrix]], width, layout.TALLEST)
      local size = shown and format.width(operator) + block.width(shown)
      if not shown or size > width then
        return nil
      elseif used + size > width then
        rows[#rows + 1], operator = {}, operator:gsub("^ ", "")
        used, lines, height = 0, lines + height, 0
      end
      table.move({ operator, term }, 1, 2, #rows[#rows] + 1, rows[#rows])
      used, height, operator = used + size, math.max(height, #shown), ""
    end
  end
  return lines + height <= MOST_LINES and rows or nil
end

return layout
