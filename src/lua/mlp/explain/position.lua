local format = require "mlp.text.format"
local screen = require "mlp.text.screen"

local position = {}

local PHASES = {
  forward = "forward through layer %d",
  loss = "loss",
  backward = "backward through layer %d",
  update = "update",
}

---@param phase mlp.Phase
---@return string
function position.title(phase)
  return ("iteration %s, %s"):format(format.count(phase.iteration), PHASES[phase.phase]:format(phase.layer))
end

---@param dbg mlp.Debugger
---@return string
function position.next_line(dbg) return screen.styled("dim", "next: " .. position.title(dbg.position)) end

return position
