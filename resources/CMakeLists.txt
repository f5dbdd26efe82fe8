install(DIRECTORY schemas DESTINATION share/githook OPTIONAL)
install(FILES man/githook.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/githook RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
              ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md DESTINATION share/doc/githook)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/githook)
install(FILES completions/githook.bash DESTINATION share/bash-completion/completions RENAME githook)

# The rest depends on the prefix, which `cmake --install --prefix` can still change.
install(CODE "set(resources \"${CMAKE_CURRENT_SOURCE_DIR}\")
              set(scratch \"${CMAKE_CURRENT_BINARY_DIR}\")
              set(with_tray ${GITHOOK_TRAY})")
install(SCRIPT install_for_prefix.cmake)

include(debian_package.cmake)
