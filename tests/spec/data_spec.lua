local support = require "support"
local fails, idx, near, write = support.fails, support.idx, support.near, support.write

local function images(labels)
  local path, labels_path = support.write_images(labels)
  return mlp.read(path, { labels = labels_path })
end

local function counts(list)
  local tally = {}
  for _, label in ipairs(list) do
    tally[label] = (tally[label] or 0) + 1
  end
  return tally
end

describe("an IDX file", function()
  it("is read in each of the six types", function()
    for code, values in pairs {
      [8] = { 0, 255, 7, 128 },
      [9] = { -128, 127, 0, -1 },
      [11] = { -32768, 258, 1, 2 },
      [12] = { -2147483648, 16909060, 1, 2 },
      [13] = { 0.5, -1.25, 1024, 3 },
      [14] = { 0.1, -1e300, 1, 2 },
    } do
      local data = mlp.read(write("t", idx(code, { 2, 2 }, values)))
      assert.same(
        { { values[1], values[3] }, { values[2], values[4] } },
        { data:column(1), data:column "x2" }
      )
    end
  end)

  it("is read whole past the size of any buffer", function()
    local values = {}
    for i = 1, 3 * 4096 do
      values[i] = i
    end
    assert.same(values, mlp.read(write("t", idx(12, { #values }, values))):column(1))
  end)

  it("is told from gzip by content, under any name and from a pipe", function()
    write("plain.gz", idx(8, { 3, 1 }, { 1, 2, 3 }))
    support.shell "gzip <plain.gz >zipped.idx"
    assert.same({ 1, 2, 3 }, mlp.read(support.path "plain.gz"):column(1))
    assert.same({ 1, 2, 3 }, mlp.read(support.path "zipped.idx"):column(1))
    assert.equal("3\n", (support.shell [[cat zipped.idx | mlp -e 'print(#mlp.read("/dev/stdin"))']]))
  end)

  it("is refused at every truncation, plain or gzipped", function()
    write("whole", idx(11, { 2, 2 }, { 1, 2, 3, 4 }))
    for _, bytes in ipairs { support.read(support.path "whole"), (support.shell "gzip <whole") } do
      for length = 0, #bytes - 1 do
        fails(function() mlp.read(write("cut", bytes:sub(1, length))) end, support.path "cut")
      end
    end
  end)

  it("gets a message with what was expected and what was found", function()
    local good = idx(8, { 2, 2, 2 }, { 1, 2, 3, 4, 5, 6, 7, 8 })
    local function refused(bytes, ...)
      fails(function() mlp.read(write("bad", bytes)) end, ...)
    end
    refused(good:sub(1, -2), "expected 8", "found 7")
    refused(good .. "x", "expected 8", "found 9")
    refused("", "empty")
    refused("<!DOCTYPE html>", "web page")
    fails(function() mlp.read(write("bad", "a,b\n1,2\n"), { format = "idx" }) end, "found 61 2c 62 0a")
    refused(idx(8, { 0, 2 }, {}), "no values")
    refused(idx(8, { 4000000000, 4000000000 }, {}), "limit")
    refused(idx(13, { 1, 2 }, { 1, math.huge }), "row 1, column 2")
    write("good", good)
    local zipped = support.shell "gzip <good"
    refused(zipped:sub(1, -9) .. "\0\0\0\0" .. zipped:sub(-4), "damaged")
    fails(function() mlp.read(support.path "nothing") end, "No such file")
    fails(function() mlp.read(support.path "") end, "directory")
  end)

  it("must match its labels", function()
    local path, labels = support.write_images { 1, 2, 3 }
    fails(function() mlp.read(labels, { labels = path }) end, "swapped")
    fails(
      function() mlp.read(path, { labels = write("two", idx(8, { 2 }, { 1, 2 })) }) end,
      "3 rows",
      "2 labels"
    )
    assert.equal("regression", mlp.read(path, { labels = write("f", idx(13, { 3 }, { 1, 2.5, 3 })) }).task)
    fails(function() mlp.read(path, { label = labels }) end, "did you mean 'labels'")
    fails(function() mlp.net { 6, 3 }:train(mlp.read(path)) end, "no targets", "labels")
  end)
end)

describe("a data set", function()
  it("says what it understood", function()
    local data = images { 7, 3, 7, 5 }
    assert.same({ 4, 6, 3 }, { #data, data.inputs, data.outputs })
    support.contains(tostring(data), "4 rows", "2×3 pixels", "3 classes: 3, 5, 7")
    assert.same({ name = "label", type = "category", missing = 0 }, data.columns[7])
    fails(function() data:column "lable" end, "did you mean 'label'")
  end)

  it("splits each class of sorted rows, the same way in every run", function()
    local data = images(support.merged(support.repeated({ 1, 2, 3 }, 50), { [151] = 4 }))
    local train, test = data:split(0.2)
    assert.same(
      { { 40, 40, 40, 1 }, { 10, 10, 10 } },
      { counts(train:column "label"), counts(test:column "label") }
    )
    assert.same(test:column(1), select(2, data:split(0.2)):column(1))
    assert.not_same(test:column(1), select(2, data:split(0.2, { seed = 2 })):column(1))
    assert.same({ [3] = 29, [4] = 1 }, counts(select(2, data:split(0.2, { ordered = true })):column "label"))
    assert.same({ 5, 5, 5 }, counts(test:split(0.5):column "label"))
    fails(function() images { 1, 2 }:split(0.2) end, "empty")
  end)

  for _, labels in ipairs { { -1, 1 }, { 2, 4 }, { 3, 4, 5, 6, 7, 8 } } do
    it("trains on the labels " .. table.concat(labels, " ") .. " and gives them back", function()
      local data = images(support.repeated(labels, 10))
      for _, outputs in ipairs { data.outputs, #labels == 2 and 1 or nil } do
        local net = mlp.net { data.inputs, outputs, loss = "cross_entropy", lr = 5, seed = 1 }
        net:train(data, { quiet = true, validation = 0.2, class_weight = { [labels[1]] = 2 } })
        assert.equal(table.concat(data:column "label", " "), table.concat(net:copy():classify(data), " "))
        assert.same({ 1, 1 / #labels }, { net:evaluate(data).accuracy, net:evaluate(data).baseline })
        assert.same(labels, net.labels)
      end
    end)
  end

  it("has its images divided by 255, after which the net takes raw rows and labels", function()
    local data, raw = images { 5, 9, 9 }, {}
    for j = 1, 6 do
      raw[j] = data:column(j)
    end
    raw = mlp.matrix(raw):t()
    local options = { 6, 4, 2, dtype = "float32", seed = 1 }
    local net, by_hand = mlp.net(options), mlp.net(options)
    net:train(data, { epochs = 3, quiet = true })
    by_hand:train(raw / 255, { { 1, 0 }, { 0, 1 }, { 0, 1 } }, { epochs = 3, quiet = true })
    assert.equal(support.state(by_hand), support.state(net))
    assert.is_true(net:predict(raw) == net:predict(data))
    assert.equal(net:evaluate(data).loss, net:evaluate(raw, { 5, 9, 9 }).loss)
    fails(function() by_hand:predict(data) end, "trained on matrices")
  end)

  it("has other numbers scaled by the training rows alone, gaps filled and constants ignored", function()
    local path = write("x", idx(14, { 4, 2 }, { 1000, 7, 3000, 7, 0 / 0, 7, 9e9, 8 }))
    local data = mlp.read(path, { labels = write("y", idx(8, { 4 }, { 0, 1, 0, 1 })) })
    local train, test = data:split(0.25, { ordered = true })
    local net = mlp.net { 2, 1 }
    net:train(train, { epochs = 1, validation = test, quiet = true })
    near(net.a0, { { -1, 0 }, { 1, 0 }, { 0, 0 } })
    assert.is_true(net:predict { 2000, 7 } == net:predict { 0 / 0, 1e6 })
    assert.equal(1, data.columns[1].missing)
  end)

  it("must fit the net, which a refusal leaves without an encoding", function()
    local data, net = images { 1, 2, 3 }, mlp.net { 6, 3 }
    fails(function() mlp.net { 5, 3 }:train(data) end, "6 inputs", "takes 5")
    fails(function() mlp.net { 6, 4 }:train(data) end, "3 classes", "4 outputs")
    fails(function() net:train(data, { class_weight = { [9] = 1 } }) end, "label 9")
    assert.equal(3, net:predict(data).rows)
    fails(
      function() mlp.net { 6, 3 }:train(images { 0, 1, 2 }, { class_weight = { 1, 5 } }) end,
      "2 weights",
      "3 classes"
    )
    net:debug(data)
    assert.is_nil(net.labels)
    net:train(data, { quiet = true })
    assert.same({ { 0, 0, 0 } }, net:evaluate(images { 2, 3 }).confusion:slice(1, 1):totable())
    fails(function() net:evaluate(images { 1, 4 }) end, "row 2 has the label 4")
  end)
end)
