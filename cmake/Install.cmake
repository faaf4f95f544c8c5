# What `cmake --install` and the Debian package hold. The runtime installs itself to lib/breakpath,
# where the program looks for it from its own place, so the prefix can be moved.
set_target_properties(breakpath PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS breakpath DESTINATION bin)

# What `breakpath ARGUMENTS...` prints becomes FILE under the prefix.
function(breakpath_install_printed file)
  list(JOIN ARGN " " arguments)
  install(CODE "
    set(program [[$<TARGET_FILE:breakpath>]])
    set(arguments ${arguments})
    set(file \"\${CMAKE_INSTALL_PREFIX}/${file}\")
    include([[${PROJECT_SOURCE_DIR}/packaging/InstallPrinted.cmake]])")
endfunction()

breakpath_install_printed(share/man/man1/breakpath.1 manual)
breakpath_install_printed(share/bash-completion/completions/breakpath completion bash)
breakpath_install_printed(share/zsh/vendor-completions/_breakpath completion zsh)
breakpath_install_printed(share/fish/vendor_completions.d/breakpath.fish completion fish)

install(FILES README.md DESTINATION share/doc/breakpath)
install(FILES LICENSE DESTINATION share/doc/breakpath RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/breakpath USE_SOURCE_PERMISSIONS)

include(packaging/Debian.cmake)
