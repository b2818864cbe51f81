-- What the prompt's commands act on.

---@class mlp.Current
---@field debugger? mlp.Debugger the latest one made
---@field plottable? mlp.Debugger|mlp.History whichever ran last
---@field busy_net? mlp.Net the one that an interrupt would stop
local current = {}

return current
