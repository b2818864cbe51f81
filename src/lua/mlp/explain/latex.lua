-- The items of a worked example as LaTeX mathematics.
local block = require "mlp.text.block"
local format = require "mlp.text.format"
local layout = require "mlp.explain.layout"

local latex = {}

local WIDTH = 76 -- characters of the terminal's layout that a line of the page holds

local SYMBOLS = {
  ["·"] = " \\cdot ",
  ["×"] = " \\times ",
  ["−"] = "-",
  ["⊙"] = " \\odot ",
  ["ᵀ"] = "^{\\top}",
  ["²"] = "^{2}",
  ["′"] = "'",
  ["∂"] = "\\partial ",
  ["Σ"] = "\\textstyle\\sum ",
  ["Φ"] = "\\Phi",
  ["φ"] = "\\varphi",
  ["←"] = " \\leftarrow ",
  ["→"] = " \\;\\longrightarrow\\; ",
  ["½"] = "\\tfrac{1}{2}",
}

local OPERATORS = { exp = "\\exp", ln = "\\ln", max = "\\max", min = "\\min", tanh = "\\tanh" }
local SETTINGS = { loss = true, lr = true, clip = true, grad_norm = true }

---@param word string letters and underscores
---@param layer string digits, or empty
---@param is_called boolean a parenthesis or a prime follows
---@return string
local function word_math(word, layer, is_called)
  local escaped = word:gsub("_", "\\_")
  if layer ~= "" then
    return ("%s_{%s}"):format(
      word == "delta" and "\\delta" or #word == 1 and word or ("\\mathit{%s}"):format(escaped),
      layer
    )
  elseif #word == 1 or OPERATORS[word] then
    return OPERATORS[word] or word
  elseif is_called or SETTINGS[word] then
    return ("\\%s{%s}"):format(is_called and "operatorname" or "mathrm", escaped)
  end
  return ("\\text{ %s }"):format(escaped)
end

---@param text string a formula as the terminal shows it
---@return string
function latex.formula(text)
  text = text:gsub("(%d)e(%-?%d+)", "%1×10^{%2}"):gsub("%^(%d+)", "^{%1}")
  text = text:gsub("(×10^%b{})²", "%1{}²"):gsub("([%d.]+) (%d)", "%1 × %2")
  text = text:gsub(
    "([%a_]+)(%d*)()",
    function(word, layer, after)
      return word_math(word, layer, text:find("^%(", after) ~= nil or text:find("^′", after) ~= nil)
    end
  )
  repeat
    local count
    text, count = text:gsub(" } *\\text{ ", " ")
  until count == 0
  text = text:gsub(" },", "},")
  text = text
    :gsub("√%s*(%b())", function(inside) return "\\sqrt{" .. inside:sub(2, -2) .. "}" end)
    :gsub("√(%a)", "\\sqrt{%1}")
  return (text:gsub("[\194-\244][\128-\191]+", SYMBOLS))
end

---@param m mlp.Matrix
---@param digits? integer
---@return string
local function matrix(m, digits)
  local rows = {}
  for i, row in ipairs(m:totable()) do
    for j, value in ipairs(row) do
      row[j] = latex.formula(format.number(value, digits))
    end
    rows[i] = table.concat(row, " & ")
  end
  return ("\\left[\\begin{array}{%s} %s \\end{array}\\right]"):format(
    ("r"):rep(m.cols),
    table.concat(rows, " \\\\ ")
  )
end

---@param value mlp.Matrix|number
---@return string
function latex.value(value)
  if type(value) == "number" then
    return latex.formula(format.number(value))
  end
  -- A cell takes about two characters more on the page than in the terminal.
  local digits = layout.digits(value, WIDTH - 2 * value.cols)
  return digits and matrix(value, digits)
    or ("\\text{%s}"):format(block.statistics(value, 200)[1]:gsub("  ", ", "):gsub("%%", "\\%%"))
end

---@param terms (string|mlp.Matrix)[]
---@return string? # rows of an alignment, but for the start of the first
local function arranged(terms)
  local rows, lines = layout.rows(terms, WIDTH - 8), {}
  for i, row in ipairs(rows or {}) do
    for j, term in ipairs(row) do
      row[j] = type(term) == "string" and latex.formula(term) or matrix(term --[[@as mlp.Matrix]])
    end
    lines[i] = table.concat(row --[[@as string[] ]])
  end
  return rows and table.concat(lines, " \\\\\n&\\qquad ")
end

---@param item mlp.Item
---@return string[] rows of an alignment
function latex.item(item)
  local note = item.note
      and item.note:find "^%("
      and " \\qquad " .. latex.formula(format.shape(item.value --[[@as mlp.Matrix]]))
    or ""
  local rows = { latex.formula(item.name) .. " &" .. latex.formula(item.formula) }
  for _, line in ipairs(item.lines or {}) do
    rows[#rows + 1] = "&\\quad " .. latex.formula(line)
  end
  if item.before then
    local after = item.value --[[@as mlp.Matrix]]
    rows[2] = "&\\quad "
      .. (arranged { item.before, " → ", after } or ("\\text{after: }" .. latex.value(after)))
  elseif item.value then
    local substitution = item.terms and arranged(item.terms)
    rows[2] = substitution and "&= " .. substitution
    rows[#rows + 1] = "&= " .. latex.value(item.value)
    rows[1] = rows[1] .. note
  end
  return rows
end

return latex
