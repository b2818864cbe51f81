-- The prompt's commands. They act through the public API, so a script can do all that they do.
local block = require "mlp.text.block"
local core = require "mlp.core"
local current = require "mlp.current"
local demos = require "mlp.shell.demos"
local explain = require "mlp.explain.phases"
local format = require "mlp.text.format"
local inspect = require "mlp.shell.inspect"
local manual = require "mlp.shell.manual"
local mlp = require "mlp.api"
local position = require "mlp.explain.position"
local registry = require "mlp.registry"
local scope = require "mlp.shell.scope"
local screen = require "mlp.text.screen"
local suggest = require "mlp.suggest"
local types = require "mlp.types"

local define = registry.define

---What a command's `run` is given.
---@class mlp.Call
---@field name string
---@field text string all that follows the command's word
---@field say fun(text: string) prints, unless the line ends in ;
---@field evaluate fun(code: string): ... as Lua expressions

registry.topic(
  "commands",
  [[
A line is a command if it starts with a command's word, unless it assigns to that word, or is more
than the word and reads as Lua that uses a variable of that name. An empty line repeats next or
step. A trailing ; hides the result, and _ holds the last one. Top-level locals last from line to
line.]]
)

---@return mlp.Debugger
local function debugger()
  return mlp.debugger() or core.fail "no net is being stepped; type demo, or debug NET, X, Y"
end

---@param call mlp.Call
local function refuse_arguments(call)
  if call.text ~= "" then
    core.fail(("%s takes nothing after it; see help %s"):format(call.name, call.name))
  end
end

---@param call mlp.Call
---@return integer?
local function count_in(call)
  return call.text ~= ""
      and types.check(types.count, "N in " .. call.name .. " N", (call.evaluate(call.text)))
    or nil
end

---@param text string
---@return string
local function unquoted(text) return select(2, text:match "^([\"'])(.*)%1$") or text end

---@param dbg mlp.Debugger
---@return string
local function next_line(dbg) return screen.styled("dim", "next: " .. position.title(dbg.position)) end

define {
  name = "demo",
  usage = "demo [NAME]",
  summary = "Loads an example into net, x, y and dbg: lab (the default), mazur or xor.",
  example = "demo xor",
  complete = function() return suggest.keys(demos) end,
  ---@param call mlp.Call
  run = function(call)
    local name = call.text == "" and "lab" or unquoted(call.text)
    if not demos[name] then
      local lines = { ("there is no demo %s; these exist:"):format(types.quote(name)) }
      for _, known in ipairs(suggest.keys(demos)) do
        lines[#lines + 1] = ("  %-10s %s"):format(known, demos[known].about)
      end
      core.fail(table.concat(lines, "\n"))
    end
    local net, x, y = demos[name].build()
    x, y = mlp.matrix(x), mlp.matrix(y)
    for variable, value in pairs { net = net, x = x, y = y, dbg = net:debug(x, y) } do
      scope.set(variable, value)
    end
    call.say(tostring(net))
    call.say(table.concat(block.beside { "x = ", block.matrix(x), "    y = ", block.matrix(y) }, "\n"))
    call.say "try: next (one phase), step (one iteration), show W1, run 1000, plot"
  end,
}

define {
  name = "debug",
  usage = "debug NET, X, Y",
  summary = "Starts stepping a net of your own, and sets dbg.",
  details = "A data set can stand for X and Y, and the options of net:debug can follow.",
  example = "debug mlp.net{2, 3, 2, seed = 1}, x, y",
  ---@param call mlp.Call
  run = function(call)
    local given = table.pack(call.evaluate(call.text))
    if types.kind(given[1]) ~= "net" then
      core.fail "debug takes a net and its samples, as in: debug net, x, y"
    end
    local dbg = given[1]:debug(table.unpack(given, 2, given.n))
    scope.set("dbg", dbg)
    call.say(tostring(dbg.net) .. "\n" .. next_line(dbg))
  end,
}

define {
  name = "next",
  usage = "next",
  summary = "Runs one phase, and shows its formulas, shapes and values.",
  example = "next",
  repeats = true,
  ---@param call mlp.Call
  run = function(call)
    refuse_arguments(call)
    local dbg = debugger()
    call.say(explain(dbg.net, dbg:next()))
  end,
}

---Runs in growing portions, with the progress bar drawn between them.
---@param dbg mlp.Debugger
---@param total? integer
local function run_with_progress(dbg, total)
  local draw, done, portion = screen.progress_bar(), 0, 1
  while not total or done < total do
    local started = mlp.clock()
    portion = math.min(portion, total and total - done or portion)
    dbg:run(portion)
    done = done + portion
    if mlp.clock() - started < 0.05 then
      portion = 2 * portion
    elseif draw then
      draw(
        "iteration " .. format.count(dbg.net.iteration),
        total and done / total,
        "loss " .. format.number(dbg.net.loss, 4) .. (total and "" or "  Ctrl-C stops")
      )
    end
  end
end

define {
  name = "step",
  usage = "step [N]",
  summary = "Finishes this iteration and N - 1 more, and shows each phase of the last.",
  example = "step",
  repeats = true,
  ---@param call mlp.Call
  run = function(call)
    local dbg = debugger()
    run_with_progress(dbg, (count_in(call) or 1) - 1)
    repeat
      local phase = dbg:next()
      call.say(explain(dbg.net, phase) .. (phase.phase == "update" and "" or "\n"))
    until phase.phase == "update"
  end,
}

define {
  name = "run",
  usage = "run [N]",
  summary = "Runs N iterations, or until Ctrl-C, and shows only the last loss.",
  example = "run 1000",
  ---@param call mlp.Call
  run = function(call)
    local dbg = debugger()
    run_with_progress(dbg, count_in(call))
    call.say(("iteration %s: loss %s"):format(format.count(dbg.net.iteration), format.number(dbg.net.loss)))
  end,
}

define {
  name = "show",
  usage = "show [NAME]",
  summary = "Shows a quantity such as W1 or dW2[1,2], or the position and the whole net.",
  example = "show W1",
  complete = function() return mlp.debugger() and mlp.debugger().net:names() or {} end,
  ---@param call mlp.Call
  run = function(call)
    local dbg = debugger()
    local name = unquoted(call.text):gsub("^net%.", "")
    if name == "lr" or name == "iteration" then
      return call.say(block.named(name, dbg.net[name]))
    elseif name ~= "" and name ~= "net" then
      return call.say(block.named(name, dbg.net:get(name == "x" and "a0" or name)))
    end
    call.say(tostring(dbg.net))
    for _, each in ipairs(dbg.net:names()) do
      call.say(block.named(each, dbg.net[each]))
    end
    call.say(next_line(dbg))
  end,
}

---Splits "WHAT log FILE", in which each part may be missing.
---@param text string
---@return string what
---@return string? path
---@return boolean log
local function plot_arguments(text)
  local log, path = false, nil
  for _ = 1, 2 do
    local before, _, word = text:match "^(.-)%s*([\"'])([^\"']*)%2$"
    local is_quoted = before ~= nil
    if not is_quoted then
      before, word = text:match "^(.-)%s*(%S*)$"
    end
    local root = word:match "^([%a_][%w_]*)[.:%[]"
    local is_picture = word:lower():find "%.png$" or word:lower():find "%.svg$" or word:lower():find "%.pdf$"
    if word == "log" and not is_quoted then
      text, log = before, true
    elseif
      not path and (is_quoted or is_picture or word:find "%.%a+$" and not (root and scope.get(root)))
    then
      text, path = before, word:gsub("^~%f[/]", { ["~"] = os.getenv "HOME" })
    end
  end
  return text, path, log
end

define {
  name = "plot",
  usage = "plot [WHAT] [log] [FILE]",
  summary = "Plots the latest loss, here or into a .png, .svg or .pdf.",
  details = "WHAT is loss, or Lua that gives a history or a list of numbers.",
  example = "run 1000\nplot log",
  takes_path = true,
  ---@param call mlp.Call
  run = function(call)
    local what, path, log = plot_arguments(call.text)
    ---@type any
    local subject = current.plottable
    if what ~= "" and what ~= "loss" then
      subject = call.evaluate(what)
    elseif not subject then
      core.fail "there is no loss to plot yet; type demo and run 1000, or train a net"
    end
    local kind = types.kind(subject)
    if kind == "history" or kind == "debugger" then
      subject:plot(path, { log = log })
    elseif kind == "table" or kind == "matrix" then
      mlp.plot({ [what] = subject }, path, { log = log })
    else
      core.fail(
        ("cannot plot %s, which is %s; plot takes loss, a history or a list of numbers"):format(
          what,
          types.quote(subject)
        )
      )
    end
    if path then
      call.say("wrote " .. format.printable(path))
    end
  end,
}

define {
  name = "who",
  usage = "who",
  summary = "Lists your variables.",
  example = "who",
  ---@param call mlp.Call
  run = function(call)
    refuse_arguments(call)
    local names = {}
    for _, name in ipairs(scope.names()) do
      local is_built_in = name == "mlp" or name == "_" or rawequal(scope.get(name), _ENV[name])
      names[#names + 1] = (scope.is_local(name) or not is_built_in) and name or nil
    end
    local width = block.width(names)
    for _, name in ipairs(names) do
      call.say(
        format.pad(format.printable(name), width + 2)
          .. inspect.line(scope.get(name), math.max(screen.width() - width - 2, 10))
      )
    end
    if #names == 0 then
      call.say "no variables yet; try demo"
    end
  end,
}

define {
  name = "help",
  usage = "help [TOPIC]",
  summary = "Explains a command, function, option or topic.",
  example = "help train",
  complete = manual.words,
  ---@param call mlp.Call
  run = function(call) call.say(call.text == "" and manual.overview() or manual.page(unquoted(call.text))) end,
}

define {
  name = "quit",
  usage = "quit",
  summary = "Leaves mlp, as Ctrl-D does.",
  example = "quit",
  ---@param call mlp.Call
  run = function(call)
    refuse_arguments(call)
    return "quit"
  end,
}

return registry.commands
