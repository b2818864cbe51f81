local support = require "support"
local contains = support.contains

require "mlp.commands"
local registry = require "mlp.registry"

describe("the registry", function()
  support.write("pets.csv", "weight,kind\n" .. ("4.1,cat\n21,dog\n"):rep(5))

  for _, entry in ipairs(registry.entries) do
    it("has help and a working example for " .. entry.name, function()
      local output = support.session(("help %s\ndemo;\n%s"):format(entry.name, entry.example))
      contains(output, entry.usage, "Example")
      contains(entry.example, entry.name:match "[%w_]+$")
    end)
  end

  it("has help that fits 80 columns for every word that completion offers", function()
    local words = registry.commands.help.complete()
    assert.is_true(#words > 100)
    for line in support.session("help\nhelp " .. table.concat(words, "\nhelp ")):gmatch "[^\n]+" do
      assert.is_true(utf8.len(line) < 80, line)
    end
  end)

  it(
    "is what docs/reference.md says (scripts/reference.lua writes it)",
    function()
      assert.equal(
        support.read(support.root .. "/docs/reference.md"),
        (support.shell 'mlp "$MLP_ROOT/scripts/reference.lua"')
      )
    end
  )
end)

-- In a transcript, a line of "..." stands for any output.
describe("the transcripts", function()
  local function matches(output, transcript)
    local pattern = transcript:gsub("%p", "%%%0"):gsub("\n *%%%.%%%.%%%.\n", "\n.-")
    return output:find("^" .. pattern .. "$")
  end

  local count = 0
  for name in support.shell 'cd "$MLP_ROOT" && ls README.md docs/*.md':gmatch "[^\n]+" do
    local blocks = {}
    for transcript in support.read(support.root .. "/" .. name):gmatch "```\n(mlp> .-)```" do
      blocks[#blocks + 1] = transcript
    end
    count = count + #blocks
    if #blocks > 0 then
      it("in " .. name .. " are what mlp prints", function()
        local transcript, input = table.concat(blocks), {}
        for line in transcript:gmatch "[^\n]+" do
          input[#input + 1] = line:match "^mlp> (.*)" or line:match "^%.%.%.> (.*)"
        end
        local output = support.shell("mlp --echo 2>&1", table.concat(input, "\n"))
        assert(matches(output, transcript), "mlp printed:\n" .. output)
      end)
    end
  end

  it("exist", function() assert.is_true(count > 0) end)
end)

describe("the Lua code", function()
  for _, name in ipairs { "data", "files" } do
    it("in docs/" .. name .. ".md runs", function()
      assert.equal(0, select(3, support.shell 'test -e birds.csv || mlp "$MLP_ROOT/examples/classify.lua"'))
      local code = support.read(("%s/docs/%s.md"):format(support.root, name)):match "```lua\n(.-)```"
      support.session(code)
    end)
  end
end)
