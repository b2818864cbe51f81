-- Every example in the README and the manual runs.
local support = require "support"

-- In a transcript, a line of "..." stands for any output.
local function matches(output, transcript)
  local pattern = transcript:gsub("%p", "%%%0"):gsub("\n *%%%.%%%.%%%.\n", "\n.-")
  return output:find("^" .. pattern .. "$")
end

local function blocks(page, pattern)
  local found = {}
  for block in page:gmatch(pattern) do
    found[#found + 1] = block
  end
  return table.concat(found)
end

-- What the pages take for granted.
local PRELUDE = [[
data = mlp.dataset("moons", {rows = 40})
net = mlp.net{2, 4, 2}
]]

local tested = 0
for name in support.shell 'cd "$MLP_ROOT" && ls README.md docs/*.md':gmatch "[^\n]+" do
  local page = support.read(support.root .. "/" .. name)
  local transcript, code = blocks(page, "```\n(mlp> .-)```"), blocks(page, "```lua\n(.-)```")
  tested = tested + #transcript + #code

  describe(name, function()
    if transcript ~= "" then
      it("shows what mlp prints", function()
        local input = {}
        for line in transcript:gmatch "[^\n]+" do
          input[#input + 1] = line:match "^mlp> (.*)" or line:match "^%.%.%.> (.*)"
        end
        local output = support.shell("mlp --echo 2>&1", table.concat(input, "\n"))
        assert(matches(output, transcript), "mlp printed:\n" .. output)
      end)
    end

    if code ~= "" then
      it("has Lua that runs", function()
        support.write("birds.csv", (support.BIRDS:gsub("island", "coast")))
        support.write("penguins.csv", (support.BIRDS:gsub("kind", "species")))
        support.write("page.lua", PRELUDE .. code)
        local _, errors, status = support.shell "mlp page.lua"
        assert(status == 0, errors)
      end)
    end

    it("links to files that exist", function()
      for target in page:gmatch "%]%(([%w./_-]+)[#)]" do
        assert(io.open(("%s/%s%s"):format(support.root, name:match "^docs/" or "", target))):close()
      end
    end)
  end)
end

it("the pages have examples", function() assert.is_true(tested > 1000) end)
