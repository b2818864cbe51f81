-- Leads the user through the lessons at the real prompt, where everything else keeps working.
local core = require "mlp.core"
local format = require "mlp.text.format"
local lessons = require "mlp.shell.lessons"
local screen = require "mlp.text.screen"
local types = require "mlp.types"

local tutorial = {}

---@type integer? the lesson whose line is awaited
local place

local function show()
  local lesson, width = lessons[place], math.min(screen.width(), 79)
  local parts = { screen.styled("bold", ("\nTutorial %d/%d: %s"):format(place, #lessons, lesson.title)) }
  for paragraph in (lesson.text .. "\n\n"):gmatch "(.-)\n\n" do
    parts[#parts + 1] = format.wrap(paragraph, width, "")
  end
  parts[#parts + 1] = lesson.line and "Type:  " .. screen.styled("bold", lesson.line)
  screen.say(parts[1] .. "\n" .. table.concat(parts, "\n\n", 2))
  place = lesson.line and place or nil
end

---@param word string what follows `tutorial`
function tutorial.command(word)
  if word ~= "" and word ~= "skip" and word ~= "stop" then
    core.fail(("tutorial takes skip or stop, not %s"):format(types.quote(word)))
  elseif word == "stop" then
    place = nil
    return screen.say "the tutorial has ended; type tutorial to start again"
  end
  place = place and place + (word == "skip" and 1 or 0) or 1
  show()
end

---@param line string
---@return string # its first word and, for an assignment or a check, what that concerns
local function gist(line) return line:gsub("%s", ""):match "^([%w.]*)=" or line:match "^%s*(%a*)" end

---Called after each entry that succeeded. Any use of the awaited command counts.
---@param entry string
function tutorial.observe(entry)
  if place and gist(entry) == gist(lessons[place].line) then
    place = place + 1
    show()
  end
end

return tutorial
