# What `cmake --install` puts in a prefix. No file names the prefix, so it can be moved afterwards.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS mlp)
install(TARGETS mlp_module LIBRARY DESTINATION lib/lua/5.4) # where Lua looks, whatever LIBDIR is

install(TARGETS libmlp_shared EXPORT mlp INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/mlp TYPE INCLUDE)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mlp)
install(EXPORT mlp NAMESPACE mlp:: FILE mlpConfig.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(mlpConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mlpConfigVersion.cmake DESTINATION ${cmake_folder})

file(RELATIVE_PATH headers_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(scripts/package/mlp.pc.in mlp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/mlp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT stubs/mlp.lua VERBATIM
  COMMAND ${CMAKE_COMMAND} -E make_directory stubs
  COMMAND mlp ${PROJECT_SOURCE_DIR}/scripts/stubs.lua stubs/mlp.lua
  DEPENDS mlp scripts/stubs.lua)
add_custom_target(mlp_stubs ALL DEPENDS stubs/mlp.lua)
install(DIRECTORY ${PROJECT_BINARY_DIR}/stubs DESTINATION ${CMAKE_INSTALL_DATADIR}/mlp)

configure_file(docs/mlp.1.in mlp.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/mlp.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# These keep their places beside each other, so that the pages' links hold.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN "*.in" EXCLUDE)
install(DIRECTORY examples TYPE DOC FILES_MATCHING PATTERN "*.lua" PATTERN "*.c")

add_custom_target(installable DEPENDS mlp mlp_module libmlp_shared)
add_dependencies(installable mlp_stubs)
