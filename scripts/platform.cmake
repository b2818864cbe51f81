# The compiler and linker flags that differ between macOS and the systems that use ELF.
if(APPLE)
  set(SYSTEM_FEATURES _DARWIN_C_SOURCE)
  set(DIRECT_CALLS "") # they already are
  set(SYMBOLS_FROM_HOST LINKER:-undefined,dynamic_lookup)
else()
  set(SYSTEM_FEATURES _GNU_SOURCE)
  set(DIRECT_CALLS -fno-semantic-interposition)
  set(SYMBOLS_FROM_HOST "") # they already may be
endif()

# Hides each symbol of a shared library whose name does not match the pattern.
function(export_only target pattern)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_${pattern})
  else()
    set(script ${PROJECT_BINARY_DIR}/${target}.exports)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()
