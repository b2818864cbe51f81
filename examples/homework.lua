-- A problem of their own for each student, with its answer key, and marking.
-- usage: mlp homework.lua set NUMBER...        writes problem-NUMBER.txt and key-NUMBER.tex
--        mlp homework.lua mark NUMBER FILE     marks answers written as on the problem sheet
-- The student's number is the seed, so nothing needs to be kept between setting and marking.

---Numbers of one decimal, which are pleasant to calculate with.
---@param m mlp.Matrix
---@return mlp.Matrix
local function tenths(m)
  return m:map(function(value) return math.ceil(9 * value) / 10 end)
end

---@param number integer
---@return mlp.Net net
---@return mlp.Matrix x
---@return mlp.Matrix y
local function problem(number)
  mlp.seed(number)
  local net = mlp.net { 2, 2, 2, lr = 0.5, init = "uniform01" }
  for _, name in ipairs { "W1", "b1", "W2", "b2" } do
    net[name] = tenths(net[name])
  end
  return net, tenths(mlp.random(1, 2)), mlp.matrix { 0, 1 }
end

---@param number integer
local function set(number)
  local net, x, y = problem(number)
  local sheet <close> = assert(io.open(("problem-%d.txt"):format(number), "w"))
  sheet:write(
    ("Student %d\n\nA 2-2-2 sigmoid network has z = a·W + b and the mean squared error.\n"):format(number)
  )
  for _, given in ipairs {
    { "x", x },
    { "y", y },
    { "W1", net.W1 },
    { "b1", net.b1 },
    { "W2", net.W2 },
    { "b2", net.b2 },
  } do
    sheet:write("\n", given[1], "\n", tostring(given[2]), "\n")
  end
  sheet:write(
    "\nFind a1, loss, delta2 and dW1 to five decimals. Hand in one line for each, row after row:\n",
    "dW1 = 0.11111 0.22222; 0.33333 0.44444\n"
  )
  net:worked(x, y, ("key-%d.tex"):format(number))
  print(("wrote problem-%d.txt and key-%d.tex"):format(number, number))
end

---The file is read as numbers, never run.
---@param number integer
---@param path string
local function mark(number, path)
  local answers = {}
  for line in io.lines(path) do
    local name, values = line:match "(%w+)%s*=(.*)"
    for row in (values or ""):gmatch "[^;]*%d[^;]*" do
      local cells = {}
      for word in row:gmatch "%S+" do
        cells[#cells + 1] = tonumber(word)
          or error(("%s: '%s' is not a number like 0.25"):format(path, word), 0)
      end
      answers[name] = answers[name] or {}
      table.insert(answers[name], cells)
    end
  end
  local net, x, y = problem(number)
  print(net:check(x, y, answers, { digits = 5 }))
  for _, name in ipairs { "a1", "loss", "delta2", "dW1" } do
    io.write(answers[name] and "" or name .. " is missing\n")
  end
end

---@param word? string
---@return integer
local function student(word)
  return math.tointeger(tonumber(word)) or error("a student's number is a whole number", 0)
end

if arg[1] == "mark" and #arg == 3 then
  mark(student(arg[2]), arg[3])
elseif arg[1] == "set" and #arg > 1 then
  for i = 2, #arg do
    set(student(arg[i]))
  end
else
  print "usage: mlp homework.lua set NUMBER...\n       mlp homework.lua mark NUMBER FILE"
end
