-- One iteration as a document that a teacher can hand out.
local core = require "mlp.core"
local format = require "mlp.text.format"
local formulas = require "mlp.explain.formulas"
local latex = require "mlp.explain.latex"
local net_text = require "mlp.text.net"
local steps = require "mlp.explain.steps"

local TITLE = "One iteration of backpropagation"

---@class mlp.DocumentStyle
---@field opening string
---@field heading string
---@field alignment string
---@field closing string

---@type table<string, mlp.DocumentStyle>
local STYLES = {
  md = {
    opening = "# " .. TITLE,
    heading = "## %s",
    alignment = "$$\n\\begin{aligned}\n%s\n\\end{aligned}\n$$",
    closing = "",
  },
  tex = {
    opening = [[
\documentclass[fleqn]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath}
\setlength{\parindent}{0pt}
\begin{document}
\section*{]] .. TITLE .. "}",
    heading = "\\subsection*{%s}",
    alignment = "\\[\\begin{aligned}\n%s\n\\end{aligned}\\]",
    closing = "\\end{document}\n",
  },
}

---@param net mlp.Net
---@return string
local function introduction(net)
  local options, layers = net.options, {}
  for l, activation in ipairs(net.activations) do
    layers[l] = format.counted(options[l + 1], activation .. " unit")
  end
  local loss = options.loss == "huber" and "the Huber loss" or formulas.loss(options).about
  return (
    "The network has %s, then %s. The loss is %s, and the optimizer is %s. Each row of a matrix is one "
    .. "sample, and row $i$, column $j$ of a weight matrix joins input $i$ to unit $j$. The dot is the matrix "
    .. "product, and $\\odot$ multiplies element by element. Numbers are rounded for display only."
  ):format(
    format.counted(options[1], "input"),
    table.concat(layers, ", then "),
    loss,
    net_text.optimizer(options)
  )
end

---@param net mlp.Net
---@param names string[]
---@return string # one row of an alignment for each, or one for both if they are narrow
local function given(net, names)
  local parts, columns = {}, 0
  for i, name in ipairs(names) do
    local value = net:get(name, { used = true })
    parts[i], columns = ("%s &= %s"):format(latex.formula(name), latex.value(value)), columns + value.cols
  end
  return table.concat(parts, columns <= 6 and " & " or " \\\\\n")
end

---@param net mlp.Net a twin between backward and update
---@param path string
return function(net, path)
  local style = STYLES[(path:match "%.(%a+)$" or ""):lower()]
    or core.fail(("cannot write a worked solution into %s: the name must end in .md or .tex"):format(path))
  net:update()
  ---@param text string
  local function escaped(text) return (text:gsub("_", "\\_")) end
  local parts =
    { style.opening, format.wrap(escaped(introduction(net)), 100, ""), style.heading:format "Given" }
  parts[#parts + 1] = style.alignment:format(given(net, { "a0", "y" }))
  for l = 1, #net do
    parts[#parts + 1] =
      style.alignment:format(given(net, { "W" .. l, core.has(net, "b" .. l) and "b" .. l or nil }))
  end
  for number, explanation in ipairs(steps.of_iteration(net)) do
    local title = explanation.title:gsub("^iteration %S+ (%l)", string.upper)
    parts[#parts + 1] = style.heading:format(("%d. %s"):format(number, escaped(title)))
    for _, item in ipairs(explanation.items) do
      parts[#parts + 1] = style.alignment:format(table.concat(latex.item(item), " \\\\\n"))
    end
  end
  -- In LaTeX an empty line before a formula is an empty paragraph.
  core.write_file(path, table.concat(parts, style == STYLES.md and "\n\n" or "\n") .. "\n" .. style.closing)
end
