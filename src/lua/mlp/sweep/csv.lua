-- A sweep's rows as CSV.
local record = require "mlp.sweep.record"

---A spreadsheet runs text that starts like a formula; an apostrophe keeps it text.
---@param value any
---@return string
local function cell(value)
  local text = value == nil and "" or record.spell(value)
  if type(value) == "number" then
    return text
  end
  local is_formula = text:find "^[-=+@\t\r]"
  if is_formula or text:find '[,;\t"\r\n]' then
    return '"' .. (is_formula and "'" or "") .. text:gsub('"', '""') .. '"'
  end
  return text
end

---@param names string[] the columns
---@param rows table[]
---@return string
return function(names, rows)
  local lines, cells = {}, {}
  for i = 0, #rows do
    for j, name in ipairs(names) do
      cells[j] = cell(i == 0 and name or rows[i][name])
    end
    lines[i + 1] = table.concat(cells, ",") .. "\n"
  end
  return table.concat(lines)
end
