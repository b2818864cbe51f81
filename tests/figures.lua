-- Reads figures back: the cells of a terminal, the pixels of a PNG, the shapes of an SVG.
local core = require "mlp.core"
local screen = require "mlp.text.screen"
local support = require "support"

local figures = {}

figures.PLAIN = { columns = 80, rows = 24 }
figures.UNICODE = { columns = 80, rows = 24, unicode = true }
figures.COLOUR = { columns = 80, rows = 24, unicode = true, colour = true, moves_cursor = true }

-- All that `draw` would write to such a terminal, and a list of the progress lines.
function figures.on(terminal, draw)
  local real, said, progress = { core.terminal, core.progress, screen.say, screen.notice }, {}, {}
  function core.terminal() return support.merged(terminal) end
  function core.progress(line) progress[#progress + 1] = line end
  function screen.say(text) said[#said + 1] = text .. "\n" end
  screen.notice = screen.say
  local ok, message = pcall(draw)
  core.terminal, core.progress, screen.say, screen.notice = table.unpack(real)
  assert(ok, message)
  return table.concat(said), progress
end

function figures.of(subject, terminal, ...)
  local arguments = table.pack(...)
  return (figures.on(terminal, function() subject:plot(table.unpack(arguments, 1, arguments.n)) end))
end

-- In cells, of which a Chinese letter takes two and an accent none.
function figures.width(line)
  local width = 0
  for _, code in utf8.codes((line:gsub("\27%[[%d;]*%a", ""))) do
    width = width + (code >= 0x4e00 and code <= 0x9fff and 2 or code >= 0x300 and code <= 0x36f and 0 or 1)
  end
  return width
end

local function predicted(filter, left, up, corner)
  if filter < 4 then
    return filter == 1 and left or filter == 2 and up or filter == 3 and (left + up) // 2 or 0
  end
  local a, b, c = math.abs(up - corner), math.abs(left - corner), math.abs(left + up - 2 * corner)
  return a <= b and a <= c and left or b <= c and up or corner
end

-- A function from shares of the width and the height to red, green and blue; then those two sizes.
function figures.pixels(path)
  local file, chunks, at = support.read(path), {}, 9
  local width, height = string.unpack(">I4I4", file, 17)
  while at < #file do
    local size, kind = string.unpack(">I4c4", file, at)
    chunks[#chunks + 1] = kind == "IDAT" and file:sub(at + 8, at + 7 + size) or nil
    at = at + size + 12
  end
  -- gzip inflates it, and then complains of the checksum.
  local raw =
    support.shell("gzip -dc", "\31\139\8\0\0\0\0\0\0\0" .. table.concat(chunks):sub(3) .. "\0\0\0\0")
  assert(#raw == (3 * width + 1) * height)
  local rows = { [0] = {} }
  for y = 1, height do
    local start = (y - 1) * (3 * width + 1) + 1
    local row, above, filter = { raw:byte(start + 1, start + 3 * width) }, rows[y - 1], raw:byte(start)
    for i = 1, #row do
      row[i] = (row[i] + predicted(filter, row[i - 3] or 0, above[i] or 0, above[i - 3] or 0)) & 255
    end
    rows[y] = row
  end
  local function pixel(x, y)
    local first = 3 * math.floor(x * width) + 1
    return table.unpack(rows[math.floor(y * height) + 1], first, first + 2)
  end
  return pixel, width, height
end

function figures.hue(red, _, blue)
  return blue > red + 20 and "blue" or red > blue + 20 and "orange" or "neutral"
end

-- The paths of an SVG that are filled or stroked (`paint`) in blue or orange, in the order of drawing.
function figures.shapes(path, paint)
  local found = {}
  for element in support.read(path):gmatch "<path [^>]*>" do
    local red, blue = element:match(paint .. '[:="]+rgb%(([%d.]+)%%, ?[%d.]+%%, ?([%d.]+)%%')
    local hue = red and figures.hue(2.55 * red, 0, 2.55 * blue)
    if hue and hue ~= "neutral" then
      local shape = { hue = hue, thickness = tonumber(element:match 'stroke%-width[:="]+([%d.]+)') }
      for number in element:match ' d="([^"]*)"':gmatch "[-%d.]+" do
        shape[#shape + 1] = tonumber(number)
      end
      found[#found + 1] = shape
    end
  end
  return found
end

return figures
