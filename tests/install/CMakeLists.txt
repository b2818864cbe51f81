# A user's project, which knows libmlp only from an installed prefix.
cmake_minimum_required(VERSION 3.18)
project(xor LANGUAGES C)
find_package(mlp 0.1 REQUIRED)
add_executable(xor ${EXAMPLE})
target_link_libraries(xor PRIVATE mlp::mlp)
