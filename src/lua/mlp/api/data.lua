local core = require "mlp.core"
local format = require "mlp.text.format"
local registry = require "mlp.registry"
local screen = require "mlp.text.screen"
local suggest = require "mlp.suggest"
local types = require "mlp.types"

local define = registry.define

registry.topic(
  "data",
  [[
#data is the number of rows. A net that is first trained on a data set learns an encoding from its
training rows and keeps it: images are divided by 255, other columns are scaled to mean 0 and
deviation 1 with gaps at the mean, and labels become one-hot rows. From then on it takes raw rows
and answers with the original labels.]]
)

local metatable = registry.class { prefix = "data", noun = "a data set" }

local MOST_LABELS_SHOWN = 20

---@param data mlp.Data
---@return integer
function metatable.__len(data) return core.describe_data(data).rows end

---@param data mlp.Data
---@return string
function metatable.__tostring(data)
  local about = core.describe_data(data)
  local inputs = format.counted(about.features, "number")
  if about.image_width > 0 then
    inputs = ("images of %d×%d pixels, 0 to 255"):format(about.image_height, about.image_width)
  end
  local labels, target = about.labels, "none, so it can only be predicted on"
  if about.targets > 0 then
    target = ("%s: %s%s"):format(
      format.counted(#labels, "class", "classes"),
      table.concat(labels, " ", 1, math.min(#labels, MOST_LABELS_SHOWN)),
      #labels > MOST_LABELS_SHOWN and " …" or ""
    )
  end
  return ("data  %s\n  inputs  %s\n%s"):format(
    format.counted(about.rows, "row"),
    inputs,
    format.wrap(target, screen.width(), "  target  ")
  )
end

---@param data mlp.Data
---@return string[]
local function column_names(data)
  local about, names = core.describe_data(data), {}
  for j = 1, about.features do
    names[j] = "x" .. j
  end
  names[#names + 1] = about.targets > 0 and "label" or nil
  return names
end

local READ_EXAMPLE = 'data = mlp.read("images.idx", {labels = "labels.idx"})\n'

define {
  name = "mlp.read",
  params = { { "path", types.path } },
  options = { { "labels", types.path, "A second file with one whole number for each row." } },
  summary = "A data set from an IDX file, gzipped or not.",
  example = READ_EXAMPLE .. "data",
  run = core.read,
}

define {
  name = "data.inputs",
  summary = "The input width that a net needs for it.",
  example = READ_EXAMPLE .. "mlp.net{data.inputs, 32, data.outputs}",
  get = function(data) return core.describe_data(data).features end,
}

define {
  name = "data.outputs",
  summary = "The output width: one per class. Two classes may also share one sigmoid unit.",
  example = READ_EXAMPLE .. "data.outputs",
  get = function(data) return #core.describe_data(data).labels end,
}

define {
  name = "data.columns",
  summary = "A list with the {name, type, missing} of each column.",
  example = READ_EXAMPLE .. "data.columns[1]",
  get = function(data)
    local columns, features = {}, data.inputs
    for j, name in ipairs(column_names(data)) do
      columns[j] =
        { name = name, type = j <= features and "number" or "category", missing = core.column_gaps(data, j) }
    end
    return columns
  end,
}

define {
  name = "data:column",
  params = { { "column", types.either(types.string, types.count) } },
  summary = "The values of the column with this name or number.",
  example = READ_EXAMPLE .. 'data:column("label")',
  ---@param data mlp.Data
  ---@param column string|integer
  run = function(data, column)
    local names = column_names(data)
    for j, name in ipairs(names) do
      if column == name or column == j then
        return core.column(data, j)
      end
    end
    core.fail(
      ("the data has no column %s; %s"):format(
        types.quote(column),
        suggest.remedy(
          column,
          names,
          ("its columns are 1 (%s) to %d (%s)"):format(names[1], #names, names[#names])
        )
      )
    )
  end,
}

define {
  name = "data:split",
  params = { { "fraction", types.fraction } },
  options = {
    { "seed", types.integer, "Another seed draws other rows." },
    { "ordered", types.boolean, "Holds out the last rows, in place of a draw.", default = false },
  },
  summary = "Two data sets: the rest, and this fraction of each class. The same in every run.",
  example = READ_EXAMPLE .. "train, test = data:split(0.2)",
  ---@param data mlp.Data
  ---@param fraction number
  ---@param options table
  run = function(data, fraction, options)
    if options.ordered and options.seed then
      core.fail "seed has no effect with ordered = true; leave one of them out"
    end
    return core.split(data, fraction, options)
  end,
}
