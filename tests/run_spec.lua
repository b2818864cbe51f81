-- Runs busted inside mlp. usage: mlp run_spec.lua SPEC.lua
package.path = arg[0]:gsub("run_spec%.lua$", "?.lua;") .. package.path
require "busted.runner" { standalone = false, output = "plainTerminal" }
