# What `cpack` builds: the package mlp and, where MPI was found, mlp-mpi. They are apart so that
# only those who want MPI get it.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The mlp authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb_files.cmake)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME mlp)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "lua5.4, dataset-fashion-mnist")
set(CPACK_DEBIAN_MAIN_DESCRIPTION
  "A shell that steps through backpropagation and trains on real data, with its
C library, its module for Lua 5.4, its manual and its examples.")

set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "mlp (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The part of mlp that spreads a sweep over MPI ranks.")

# Left to itself, CPack ignores the settings above when there is only one component.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
include(CPack)
