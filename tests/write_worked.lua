-- Writes worked solutions of many kinds of net, for pdflatex to compile.
-- usage: mlp write_worked.lua FOLDER
local support = dofile((arg[0]:gsub("write_worked", "support")))

math.randomseed(1)
for number = 1, 25 do
  local options, x, y = support.random_problem()
  options[2] = number == 1 and 300 or options[2]
  mlp.net(options):worked(x, y, ("%s/worked-%d.tex"):format(arg[1], number))
end
