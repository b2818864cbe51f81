std = "lua54"
max_line_length = 120
exclude_files = { "build*", "tests/reference/*.lua" }
files["examples"] = { read_globals = { "mlp" } }
files["scripts"] = { read_globals = { "mlp" } }
files["tests"] = { std = "+busted", read_globals = { "mlp" } }
files["src/lua/core.d.lua"] = { unused_args = false }
