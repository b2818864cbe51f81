local block = require "mlp.text.block"

local watched = {}

---@param call mlp.Call
---@param dbg mlp.Debugger
function watched.show(call, dbg)
  for _, name in ipairs(call.is_quiet and {} or dbg.watches) do
    local has_value, value = pcall(dbg.net.get, dbg.net, name)
    call:say(has_value and block.named(name, value) or name .. " has no value yet")
  end
end

return watched
