-- Runs busted inside mlp. usage: mlp run_spec.lua SPEC.lua
package.path = arg[0]:gsub("run_spec%.lua$", "?.lua;") .. package.path
-- Specs may require mlp's own modules, which other programs cannot reach.
table.insert(
  package.searchers,
  function(name) return name:find "^mlp%." and debug.getregistry()["mlp.require"] end
)
require "busted.runner" { standalone = false, output = "plainTerminal" }
