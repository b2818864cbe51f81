local support = require "support"
local contains, fails, path = support.contains, support.fails, support.path

local function text_plot(code)
  support.write("plot.lua", code)
  local output, errors, status = support.shell "mlp plot.lua"
  assert(status == 0, errors)
  return output
end

describe("a plot in the terminal", function()
  it("puts each point at its ticks, in plain ASCII when piped", function()
    local output = text_plot "mlp.plot({0, 10, 5}, {title = 'T', xlabel = 'across', ylabel = 'up'})"
    contains(output, " T\n", "up\n", " across\n", "\n 0 +*")
    assert.is_nil(output:find "[^\n -~]")
    local top, x_labels = output:match "\n(10 %+[^\n]*)", output:match "\n( +1 +2 +3)\n"
    assert.equal("*", top:sub(x_labels:find "2"):sub(1, 1))
  end)

  it(
    "keeps one spike among a million points",
    function()
      contains(
        text_plot "t = {} for i = 1, 1e6 do t[i] = i == 777777 and 10 or 0 end mlp.plot(t)",
        "10 +" .. (" "):rep(54) .. "*"
      )
    end
  )

  it("draws one point, a flat line, a legend, and says what a log axis leaves out", function()
    contains(text_plot "mlp.plot({5})", "*", "5.0 +")
    contains(text_plot "mlp.plot({0, 0, 0})", " 0.0 +*****")
    contains(text_plot "mlp.plot({a = {1, 2}, b = {2, 1}})", "*** a   ooo b\n")
    contains(text_plot "mlp.plot({1, 0.01, 0, 1e-4}, {log = true})", "0.01 +", "not drawn: 1 value")
  end)

  it(
    "draws on an even axis what has no logarithm",
    function()
      contains(text_plot "mlp.plot({0, 0}, {log = true})", " 0.0 +*****", "no value is above 0")
    end
  )

  it("marks the best epoch of each history, on the curve that decides it", function()
    local output = text_plot [[
      local function run(lr)
        local net = mlp.net { 1, 1, output = "linear", init = "zeros", bias = false, lr = lr }
        return net:train({ 1 }, { 1 }, { epochs = 21, validation = { { 1 }, { 0.65 } }, quiet = true })
      end
      run(0.05):plot()
      mlp.plot { fast = run(0.25), slow = run(0.05) }]]
    contains(output, "B best iteration: 10\n", "*** fast   ooo fast, validation   +++ slow")
    local row, ticks = output:match "\n( *0.0 %+[^\n]*)\n[^\n]*\n([^\n]*)"
    assert.equal(ticks:find "10" + 1, (row:find "B"))
    assert.equal(5, select(2, output:gsub("B", "")))
  end)

  it(
    "keeps the user's text as text",
    function()
      assert.is_nil(text_plot [[mlp.plot({1, 2}, {title = "a\27[2Jb\255"})]]:find "[\27\255]")
    end
  )
end)

describe("a picture", function()
  local net, x, y = support.lab()
  local history = net:train(x, y, { epochs = 50, validation = { x, 1 - y }, quiet = true })

  it("is a PNG at least 600 pixels wide, an SVG or a PDF, and follows the options", function()
    for extension, magic in pairs { png = "\137PNG", SVG = "<?xml", pdf = "%PDF" } do
      local seen = {}
      for _, options in ipairs {
        {},
        { log = true },
        { title = "<b>&\255 损失" },
        { xlabel = "x" },
        { ylabel = "y" },
      } do
        history:plot(path("loss." .. extension), options)
        local bytes = support.read(path("loss." .. extension))
        assert.equal(magic, bytes:sub(1, #magic))
        assert.is_nil(seen[bytes] or extension == "SVG" and bytes:find "<b>" or nil)
        seen[bytes] = true
      end
    end
    assert.is_true(string.unpack(">I4", support.read(path "loss.png"), 17) >= 600)
  end)

  it("draws the curve through its values", function()
    mlp.plot({ 0, 10, 5 }, path "three.svg")
    local curve = support.read(path "three.svg"):match 'stroke%-width[:="]+2%D[^>]- d="([^"]*)"'
    local heights = {}
    for height in curve:gmatch "[ML] [%d.]+ ([%d.]+)" do
      heights[#heights + 1] = tonumber(height)
    end
    local first, second, third = heights[1], heights[#heights - 1], heights[#heights]
    assert.is_true(first > second)
    support.near(third, (first + second) / 2, 1e-3)
  end)

  it("leaves the old file whole when it fails", function()
    support.write("old.png", "old")
    fails(function() mlp.plot({ 0 / 0 }, path "old.png") end, "no finite value")
    local _, errors = support.shell [[trap '' XFSZ; ulimit -f 1; mlp -e 'mlp.plot({1, 2}, "old.png")']]
    contains(errors, "cannot write old.png")
    assert.equal("old.png\n", (support.shell "ls old*"))
    assert.equal("old", support.read(path "old.png"))
    fails(function() history:plot(path "loss.jpg") end, ".png, .svg or .pdf")
    fails(function() history:plot(path "nowhere/loss.png") end, "folder does not exist")
  end)

  it("keeps the permissions of a file that it replaces, and a link to it", function()
    local listing = support.shell [[echo >real.svg; chmod 600 real.svg; ln -s real.svg link.svg
      mlp -e 'mlp.plot({1, 2}, "link.svg")'; ls -l link.svg real.svg; head -c 5 real.svg]]
    contains(listing, "link.svg -> real.svg", "-rw-------", "<?xml")
  end)

  it("is byte-identical under a decimal-comma locale", function()
    support.write(
      "draw.lua",
      [[
      assert(os.setlocale(arg[1]))
      io.stderr:write(("%.1f"):format(0.5))
      for _, extension in ipairs { "png", "svg", "pdf" } do
        mlp.plot({ 0.25, 0.125, 1e-3 }, arg[1] .. "." .. extension)
      end
      mlp.plot { 0.25, 0.125 }
      print(mlp.matrix { 0.5 })]]
    )
    local plain = support.shell "mlp draw.lua C"
    local german, half =
      support.shell "localedef -i de_DE -f ISO-8859-1 ./de_DE && LOCPATH=$PWD mlp draw.lua de_DE"
    assert.same({ "0,5", plain }, { half, german })
    for _, extension in ipairs { "png", "svg", "pdf" } do
      assert.is_true(support.read(path("C." .. extension)) == support.read(path("de_DE." .. extension)))
    end
  end)
end)
