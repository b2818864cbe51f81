-- A follower runs the script after rank 0 has, only to reach the sweep. Done again, its writes would
-- double lines and its removals would take the log, so they are dropped. A file that does not exist is
-- not shared with rank 0, and is this rank's own to write.
local core = require "mlp.core"

local rehearsal = {}

local is_on = false
---@type table<string, boolean>
local is_own = {}
---@type table<file*, string> open files that lead nowhere, and the paths that they stand for
local dummies = setmetatable({}, { __mode = "k" })

local open = io.open

---@param path any
---@return boolean
local function is_leaders(path)
  if type(path) ~= "string" or is_own[path] then
    return false
  end
  local file <close> = open(path)
  is_own[path] = not file
  return file ~= nil
end

---@param path string
---@return file*
local function dummy_for(path)
  local file = assert(open("/dev/null", "r+"))
  dummies[file] = path
  return file
end

---What stands in for each function of the script's libraries, of which these modules have copies.
---The first argument is the real one.
---@type table<table, table<string, function>>
local STAND_INS = {
  [_G.io] = {
    open = function(real, path, mode)
      local writes = type(mode) == "string" and mode:find "^[wa]"
      if writes and is_leaders(path) then
        return dummy_for(path)
      end
      return real(path, mode)
    end,
    output = function(real, file) return real(is_leaders(file) and dummy_for(file) or file) end,
    popen = function(real, command, mode) return real(mode == "w" and "cat >/dev/null" or command, mode) end,
  },
  [_G.os] = {
    tmpname = function(real)
      local path = real()
      is_own[path] = true
      return path
    end,
    remove = function(real, path)
      if is_own[path] then
        return real(path)
      end
      return true
    end,
    rename = function(real, from, to)
      if is_own[from] then
        return real(from, to)
      end
      return true
    end,
    execute = function() return true, "exit", 0 end,
  },
}

function rehearsal.begin()
  is_on = true
  for library, stand_ins in pairs(STAND_INS) do
    for name, stand_in in pairs(stand_ins) do
      local real = library[name]
      library[name] = function(...)
        if is_on then
          return stand_in(real, ...)
        end
        return real(...)
      end
    end
  end
end

---For a trial, whose writes are real, also to the files that the script opened.
function rehearsal.finish()
  is_on = false
  for file, path in pairs(dummies) do
    core.redirect_file(file, path)
  end
end

return rehearsal
