include(GNUInstallDirs)
find_package(CLI11 2 REQUIRED)

file(GLOB command_sources CONFIGURE_DEPENDS *.cc)
add_executable(oploom_run ${command_sources})
target_compile_definitions(oploom_run PRIVATE OPLOOM_WITHOUT_OPS)
target_link_libraries(oploom_run PRIVATE oploom::oploom oploom_internal CLI11::CLI11)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(flags.cc PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS OPLOOM_VERSION="${PROJECT_VERSION}")

# Installed, it finds the library by a path from itself, so the prefix can be moved.
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(oploom_run PROPERTIES
  OUTPUT_NAME oploom-run INSTALL_RPATH "$ORIGIN/${to_library}")
install(TARGETS oploom_run RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
