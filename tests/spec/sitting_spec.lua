local support = require "support"
local contains = support.contains

describe("record", function()
  it("writes a script that prints the same, with locals, random numbers and time travel", function()
    local output = support.session [=[
      local n = 7
      demo
      run n
      net.lr = 0.5
      step

      back 2
      local net = mlp.net{2, 3, 2}
      debug net, x, y
      check a1 = {0.1, 0.2,
        0.3}
      math.random(1e9), net.W1 -- both unseeded
      6;
      _ * 7
      (print)("]] \"quoted\"")
      demo xor;
      net.sizes
      record s.lua]=]
    assert.same({ (output:gsub("wrote %d+ entries to s.lua\n$", "")), "", 0 }, { support.shell "mlp s.lua" })
  end)

  it("starts with the script that the prompt followed", function()
    support.write("first.lua", "w = mlp.random(1, 1):sum() + ...")
    local output = support.shell("mlp -i first.lua 5", "w\nrecord s.lua;")
    assert.is_true(tonumber(output) >= 5)
    assert.equal(output, (support.shell "mlp s.lua"))
  end)
end)

describe("the tutorial", function()
  it("leads from the first forward pass to the lab's bug, by typing what it says", function()
    local typed, output = { "tutorial" }, ""
    repeat
      local seen = #output
      output = support.session(table.concat(typed, "\n"))
      local line = output:match("Type:  ([^\n]*)\n$", seen + 1)
      typed[#typed + 1] = line
    until not line
    assert.equal(15, #typed)
    contains(
      output,
      "forward through layer 1",
      "0.756932  0.767718",
      "in iteration 254",
      "delta2  right",
      "(gradient_for_weights)",
      "15/15"
    )
    for line in output:gmatch "[^\n]+" do
      assert.is_true(utf8.len(line) < 80, line)
    end
  end)

  it("waits while the user tries other things, and can be skipped and stopped", function()
    local output =
      support.session "tutorial\n1 + 1\ndemo\nshow W1\ntutorial\ntutorial skip\ntutorial stop\nnext\nwhy z1[1,1]"
    assert.same({ 1, 2, 1, 0 }, {
      select(2, output:gsub("Tutorial 1/", "")),
      select(2, output:gsub("Tutorial 2/", "")),
      select(2, output:gsub("Tutorial 3/", "")),
      (select(2, output:gsub("Tutorial 4/", ""))),
    })
  end)
end)
