-- What input means. The C shell reads the lines and calls these functions; those that run the
-- user's code return "ready", "more" (the statement goes on), "failed" or "quit".
local core = require "mlp.core"
local current = require "mlp.current"
local format = require "mlp.text.format"
local screen = require "mlp.text.screen"

---A script that runs without error needs none of these, so they load on first use.
---@type table<string, any>
local shell = setmetatable({}, {
  __index = function(_, name) return (require("mlp.shell." .. name)) end,
})

local session = {}

---Past this many lines a statement is compiled only once its brackets close, or a long table
---would take quadratic time.
local LINES_CHECKED_EACH_TIME = 50

---@type string[] the lines of the unfinished statement
local pending = {}
---@type mlp.LexerState
local nesting = { depth = 0 }
---@type string? the command that an empty line repeats
local repeatable
---@type {lines_read: integer, echo: boolean}?
local piped
---@type fun(entry: string)? adds to the history
local remember

---@param problem any
---@return mlp.Failure
local function capture(problem) return shell.errors.capture(problem) end

---@param action fun(...): string?
---@param place? mlp.Place
---@param ... any
---@return string status
local function attempt(action, place, ...)
  current.busy_net = nil
  local ok, result = xpcall(action, capture, ...)
  if ok then
    return result or "ready"
  end
  shell.errors.report(
    type(result) == "table" and result or { message = tostring(result), places = {} },
    place
  )
  return "failed"
end

---@param chunk? function
---@param problem? string
---@param chunk_name string
---@param ... string
---@return string status
local function run_chunk(chunk, problem, chunk_name, ...)
  if not chunk then
    shell.errors.report(shell.errors.of_syntax(problem, chunk_name))
    return "failed"
  end
  return attempt(function(...) chunk(...) end, nil, ...)
end

---@param path string
---@param ... string
---@return string status
function session.run_file(path, ...)
  local chunk, problem = loadfile(path ~= "-" and path or nil, "t")
  return run_chunk(chunk, problem, path == "-" and "=stdin" or "@" .. path, ...)
end

---@param code string
---@return string status
function session.run_code(code)
  local chunk, problem = load(code, "=(command line)", "t")
  return run_chunk(chunk, problem, "=(command line)")
end

---Takes the pending lines as one entry, for the history and for error reports.
---@return string text
---@return mlp.Place place of its first line
local function take_entry()
  local text, place = table.concat(pending, "\n"), { source = shell.errors.next_chunk_name(), line = 1 }
  shell.errors.remember {
    text = text,
    label = piped and "stdin",
    first_line = piped and piped.lines_read - #pending + 1 or 1,
  }
  session.discard()
  if remember then
    remember(text)
  end
  return text, place
end

---@param text string
---@param ... any the results
local function show_results(text, ...)
  local count, tokens = select("#", ...), shell.lexer.tokens(text)
  local word = #tokens == 1 and tokens[1].kind == "name" and tokens[1].text
  local hint = word and ... == nil and not shell.scope.is_local(word) and shell.errors.hint_for_variable(word)
  if hint then
    core.fail(("%s is not defined; %s"):format(word, hint))
  elseif count == 0 then
    return
  end
  rawset(_G, "_", (...))
  if tokens[#tokens].text ~= ";" then
    local texts = {}
    for i = 1, count do
      texts[i] = shell.inspect.result((select(i, ...)))
    end
    local in_a_row = table.concat(texts, "\t")
    screen.say(in_a_row:find "\n" and table.concat(texts, "\n") or in_a_row)
  end
end

---@param command mlp.Entry
---@param arguments string
---@param is_quiet boolean
---@return string status
local function run_command(command, arguments, is_quiet)
  local line, place = take_entry()
  ---@type mlp.Call
  local call = {
    name = command.name,
    text = arguments,
    say = is_quiet and function() end or screen.say,
    evaluate = function(code)
      local chunk = shell.scope.compile("return " .. code, place.source)
      return (chunk or core.fail(("cannot read '%s'; the form is %s"):format(code, command.usage)))()
    end,
  }
  local status = attempt(command.run, place, call)
  repeatable = command.repeats and status == "ready" and line or nil
  return status
end

---@param problem string
---@return string status
local function report_syntax(problem)
  local text, place = take_entry()
  local failure = shell.errors.of_syntax(problem, place.source)
  local word = text:match "^%s*([%a_][%w_]*)%s+[%w_]"
  local hint = word
    and not shell.lexer.KEYWORDS[word]
    and shell.scope.get(word) == nil
    and shell.errors.hint_for_variable(word)
  failure.message = hint and ("%s is not a command; %s"):format(word, hint) or failure.message
  for _, at in ipairs(failure.places) do
    at.line = math.min(at.line, select(2, text:gsub("\n", "")) + 1)
  end
  shell.errors.report(failure)
  return "failed"
end

---@param is_last? boolean no more lines will come
---@return string status
local function run_pending(is_last)
  local chunk, problem, is_unfinished =
    shell.scope.compile(table.concat(pending, "\n"), shell.errors.next_chunk_name())
  if not chunk then
    return is_unfinished and not is_last and "more" or report_syntax(problem)
  end
  local text, place = take_entry()
  return attempt(function() show_results(text, chunk()) end, place)
end

---@param line string
---@param goes_on? boolean the next line belongs to the same statement
---@return string status
local function feed_line(line, goes_on)
  if #pending == 0 and not line:find "%S" then
    return "ready"
  end
  pending[#pending + 1], repeatable = line, nil
  if #pending == 1 then
    local command, arguments, is_quiet = shell.classify(line)
    if command then
      return run_command(command, arguments, is_quiet)
    end
  end
  shell.lexer.tokens(line, nesting)
  if goes_on or #pending > LINES_CHECKED_EACH_TIME and (nesting.depth > 0 or nesting.closer) then
    return "more"
  end
  return run_pending()
end

---@param line? string
---@return boolean
local function starts_with_operator(line)
  local start = line and line:match "^%s*(%S+)" or ""
  return start:find "^[-+*/%%^=<>~&|,.:]" and not start:find "^%-[%-%w(.]" and not start:find "^%.%d"
    or start == "and"
    or start == "or"
end

---A paste that is all Lua runs as a file would. Any other runs as if typed, up to its first error.
---@param text string
---@return string status
local function feed_paste(text)
  local lines = format.lines(text)
  if #pending == 0 and not shell.classify(lines[1]) and load(text, "=paste", "t") then
    pending, repeatable = lines, nil
    return run_pending()
  end
  local status = "ready"
  for i, line in ipairs(lines) do
    status = feed_line(line, starts_with_operator(lines[i + 1]))
    if status == "failed" or status == "quit" then
      break
    end
  end
  return status
end

---@param text string a line, or all the lines of a paste
---@return string status
function session.feed(text)
  text = text:gsub("\r\n?", "\n"):gsub("\n$", "")
  if piped then
    text = piped.lines_read == 0 and text:gsub("^\u{FEFF}", ""):gsub("^#!.*", "") or text
    piped.lines_read = piped.lines_read + 1
    if piped.echo then
      screen.say((#pending > 0 and "...> " or "mlp> ") .. format.printable(text))
    end
  end
  if text:find "\n" then
    return feed_paste(text)
  end
  return feed_line(#pending == 0 and not text:find "%S" and repeatable or text)
end

---At the end of piped input.
---@return string status
function session.finish() return #pending > 0 and run_pending(true) or "ready" end

---@return string status
function session.discard()
  pending, nesting = {}, { depth = 0 }
  return "ready"
end

function session.interrupted()
  local net = current.busy_net
  session.discard()
  current.busy_net, repeatable = nil, nil
  local after = net and (" after iteration %s; the net is intact"):format(format.count(net.iteration)) or ""
  screen.notice((core.terminal("stderr").moves_cursor and "\r\27[K" or "") .. "interrupted" .. after)
end

---@param echo boolean
---@return string status
function session.start_piped(echo)
  piped = { lines_read = 0, echo = echo }
  return "ready"
end

---@param add_to_history fun(entry: string)
---@return string status
function session.start_prompt(add_to_history)
  remember = add_to_history
  screen.say(("mlp %s   try: demo, help, Ctrl-D to leave"):format(core.info().version))
  return "ready"
end

---@return string
function session.prompt()
  local text = screen.styled("bold", #pending > 0 and "...> " or "mlp> ")
  return (text:gsub("\27%[%d*m", "\1%0\2")) -- tells Readline that these take no room
end

---@param text string
---@return boolean
function session.expects_path(text) return shell.complete.expects_path(text) end

---@param before string
---@param word string
---@return string[]|"path"
function session.complete(before, word)
  return shell.complete.candidates(
    #pending > 0 and table.concat(pending, "\n") .. "\n" .. before or before,
    word
  )
end

return session
