pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

set(environment
  "MLP=$<TARGET_FILE:mlp>"
  "MLP_ROOT=${PROJECT_SOURCE_DIR}"
  "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0")

function(add_c_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE .
    ../src/base ../src/kernel ../src/core ../src/plot)
  target_link_libraries(${name} PRIVATE libmlp m PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 100)
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_c_test(${name} ${source})
endforeach()
foreach(bits 32 64)
  add_c_test(math_test_${bits} unit/math.c)
  target_compile_definitions(math_test_${bits} PRIVATE
    REAL_BITS=${bits} VECTOR_BYTES=16 ISA_HEADER="isa_portable.h")
endforeach()
foreach(name prompt_test live_test)
  add_c_test(${name} terminal/${name}.c terminal/terminal.c)
  target_link_libraries(${name} PRIVATE util)
endforeach()

file(GLOB specs CONFIGURE_DEPENDS spec/*_spec.lua)
foreach(spec IN LISTS specs)
  get_filename_component(name ${spec} NAME_WE)
  add_test(NAME ${name} COMMAND mlp run_spec.lua ${spec}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 100)
endforeach()
