-- Output that cannot be written ends the program, and never with success.
local support = require "support"
local contains, shell = support.contains, support.shell

local ENDLESS = {
  "while true do print(1) end",
  "while true do io.write(1) end",
  "while true do mlp.show(1) end",
}

describe("a closed pipe", function()
  it("ends mlp quietly, as it does other programs", function()
    for _, code in ipairs(ENDLESS) do
      local command = "{ env --default-signal=PIPE \"$MLP\" -e '%s'; echo $? >&2; } | head -c 1"
      assert.same({ "1", "141\n", 0 }, { shell(command:format(code)) })
    end
  end)

  it("is an error where its signal is ignored", function()
    for _, code in ipairs(ENDLESS) do
      local _, errors = shell(("trap '' PIPE; { mlp -e '%s'; echo status $? >&2; } | head -c 1"):format(code))
      contains(errors, "could not write all of the output: Broken pipe", "status 1\n")
    end
  end)
end)

describe("a full disk", function()
  it("fails the program, however that writes and ends", function()
    for arguments, want in pairs {
      ["--version"] = 1,
      ["-e 'io.write(1)'"] = 1,
      ["-e 'io.stdout:write(1):flush()'"] = 1,
      ["-e 'pcall(print, 1)'"] = 1,
      ["-e 'io.write(1) os.exit(0)'"] = 1,
      ["-e 'io.write(1) os.exit(true, true)'"] = 1,
      ["-e 'io.write(1) os.exit(3)'"] = 3,
      ["-e 'kept = setmetatable({}, {__gc = print})'"] = 1,
      ["-e 'mlp.sweep({n = {1}}, function() print(1) return {} end)'"] = 1,
      ["-e '" .. ENDLESS[3] .. "'"] = 1,
    } do
      local _, errors, status = shell("mlp " .. arguments .. " >/dev/full")
      assert.same({ arguments, want }, { arguments, status })
      contains(errors, "could not write all of the output")
    end
  end)

  it("stops piped input at the first line whose result is lost", function()
    local _, errors, status = shell("mlp >/dev/full", "1\nio.stderr:write 'went on'")
    assert.same(
      { "mlp: could not write all of the output: No space left on device\n", 1 },
      { errors, status }
    )
  end)

  it("fails each way of writing a file, and leaves no part of one", function()
    for _, call in ipairs {
      'net.W1:save "full/m.csv"',
      'net:save_predictions(x, "full/p.csv")',
      'net:train(x, x, {checkpoint = "full/c"})',
      'net:train(x, x):save "full/h.csv"',
      'net:plot("weights", "full/w.svg")',
      'mlp.net{1, 1}:worked(1, 1, "full/w.tex")',
    } do
      local code = "net, x = mlp.net{20, 20}, mlp.random(20, 20) " .. call
      local left, errors, status =
        shell(("mkdir -p full; (ulimit -f 1; mlp -e '%s'); s=$?; ls full; exit $s"):format(code))
      assert.same({ call, "", 1 }, { call, left, status })
      contains(errors, "cannot write full/", "File too large")
    end
  end)

  it("under stderr costs only the notices", function()
    local output, _, status = shell "mlp -e 'mlp.net{1, 1}:train(0, 1) print(1)' 2>/dev/full"
    assert.same({ "1\n", 0 }, { output, status })
  end)
end)

describe("a closed or unreadable stream", function()
  it("does not send results into the next file that is opened", function()
    local _, errors, status = shell [[mlp -e 'file = io.open("own", "w") print "result"' >&-]]
    assert.same({ "", 1 }, { support.read(support.path "own"), status })
    contains(errors, "could not write all of the output")
  end)

  it(
    "is not taken for the end of the input",
    function()
      assert.same({ "", "mlp: cannot read the input: Is a directory\n", 1 }, { shell "mlp < ." })
    end
  )
end)
