# Runs at install time: what `program` prints for `arguments` becomes `file`. It is written straight
# to its place, so that `sudo cmake --install` leaves none of it in the build folder.
set(target "$ENV{DESTDIR}${file}")
message(STATUS "Installing: ${target}")
get_filename_component(folder "${target}" DIRECTORY)
file(MAKE_DIRECTORY "${folder}")
execute_process(COMMAND "${program}" ${arguments} OUTPUT_FILE "${target}" COMMAND_ERROR_IS_FATAL ANY)
file(CHMOD "${target}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${file}")
