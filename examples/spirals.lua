-- Watch a net untangle two spirals.   mlp examples/spirals.lua [PICTURE [EPOCHS]]
local picture, epochs = ...

local train, test = mlp.dataset("spirals", { rows = 600 }):split(0.25)
local net = mlp.net {
  2,
  64,
  64,
  1,
  hidden = "tanh",
  loss = "cross_entropy",
  optimizer = "adam",
  lr = 0.0001,
  seed = 1,
}

-- The small rate makes it slow enough to follow.
net:train(train, { epochs = tonumber(epochs) or 10000, validation = test, live = true })

print(
  ("accuracy on %d rows that it has not trained on: %.1f%%"):format(#test, 100 * net:evaluate(test).accuracy)
)
if picture then
  net:plot("boundary", picture, { data = train, title = "Two spirals" })
  print("wrote " .. picture)
end
