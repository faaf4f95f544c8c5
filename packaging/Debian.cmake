# `cpack` in the build folder makes breakpath_VERSION_amd64.deb. It needs dpkg-dev and file.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The breakpath authors" CACHE STRING "The maintainer of the package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds the inputs that make a C or C++ program fail")
set(CPACK_PACKAGE_DESCRIPTION
"breakpath runs a program under LLDB, follows input through it symbolically,
and gives each bug with its line and an input that triggers it. It writes a
test suite, and brings that up to date when the program changes.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The libraries are found from the binaries. That misses LLDB, and the compiler and the
# headers that sources are parsed and built with.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, lldb-19, liblldb-19, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, libclang-rt-19-dev, redis-server, slurm-client")

include(CPack)
