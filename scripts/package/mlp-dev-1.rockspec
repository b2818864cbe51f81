-- From the top of a checkout: luarocks --lua-version 5.4 make scripts/package/mlp-dev-1.rockspec
rockspec_format = "3.0"
package = "mlp"
version = "dev-1"
source = { url = "." }
description = {
  summary = "Build, train and step through multilayer perceptrons",
  license = "MIT",
}
supported_platforms = { "unix" }
dependencies = { "lua ~> 5.4" }
build = {
  type = "command",
  build_command = "cmake -S . -B build"
    .. " && cmake --build build --target mlp_module --parallel `getconf _NPROCESSORS_ONLN`",
  install = { lib = { mlp = "build/lua/mlp.so" } },
  copy_directories = { "examples" },
}
