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
