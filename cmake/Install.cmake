# The installed package. The wheel holds the same files, in the folders that pyproject.toml names.

include(CMakePackageConfigHelpers)

set(library_dir ${CMAKE_INSTALL_LIBDIR})
set(internal_dir ${CMAKE_INSTALL_INCLUDEDIR}/oploom/internal)
if(OPLOOM_IS_WHEEL)
  set(config_dir oploom/cmake)
  set(licence_dir oploom/licenses)
  # A package of its own, so that it runs without loading the library.
  set(generator_dir oploom_gen)
else()
  set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/oploom)
  set(licence_dir ${CMAKE_INSTALL_DOCDIR})
  set(generator_dir ${CMAKE_INSTALL_DATADIR}/oploom/oploom_gen)
  file(RELATIVE_PATH bin_to_generator ${CMAKE_INSTALL_FULL_BINDIR}
       ${CMAKE_INSTALL_FULL_DATADIR}/oploom)
  configure_file(cmake/oploom-gen.in oploom-gen @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/oploom-gen TYPE BIN)
endif()

install(TARGETS oploom oploom_pack_support EXPORT oploomTargets)
if(TARGET oploom_cuda)
  set_target_properties(oploom_cuda PROPERTIES EXPORT_NAME cuda)
  install(TARGETS oploom_cuda EXPORT oploomTargets)
endif()
install(DIRECTORY include/ generated/include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${licence_dir})

# What a pack's code is compiled with. Errors are formatted across the library's boundary, so that
# includes the very fmt that the library was built with.
install(DIRECTORY core kernels DESTINATION ${internal_dir} FILES_MATCHING PATTERN *.h
        PATTERN composite EXCLUDE PATTERN decomposition EXCLUDE)
get_property(pack_cuda_sources GLOBAL PROPERTY OPLOOM_PACK_CUDA_SOURCES)
foreach(path IN LISTS pack_cuda_sources)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES ${path} DESTINATION ${internal_dir}/${folder})
endforeach()
get_target_property(fmt_dirs fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>" "\\1" fmt_dirs "${fmt_dirs}")
find_path(OPLOOM_FMT_DIR fmt/core.h PATHS ${fmt_dirs} NO_DEFAULT_PATH REQUIRED)
install(DIRECTORY ${OPLOOM_FMT_DIR}/fmt DESTINATION ${internal_dir})
install(DIRECTORY codegen/ DESTINATION ${generator_dir} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY templates DESTINATION ${generator_dir})
install(FILES generated/signatures.json DESTINATION ${generator_dir})

# Other people's code that the package holds: headers, and in the wheel, shared libraries.
get_target_property(json_dirs nlohmann_json::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
find_file(OPLOOM_JSON_HEADER nlohmann/json.hpp HINTS ${json_dirs})
set(borrowed ${OPLOOM_FMT_DIR}/fmt/core.h ${OPLOOM_JSON_HEADER})
if(OPLOOM_BUILD_RUNTIME)
  find_file(OPLOOM_XXHASH_HEADER xxhash.h)
  list(APPEND borrowed ${OPLOOM_XXHASH_HEADER})
endif()
if(TARGET oploom_run)
  find_file(OPLOOM_CLI11_HEADER CLI/CLI.hpp)
  list(APPEND borrowed ${OPLOOM_CLI11_HEADER})
endif()
install(CODE "include(\"${PROJECT_SOURCE_DIR}/cmake/Carry.cmake\")
              oploom_carry_licences(\"${licence_dir}\" \"${borrowed}\")")
if(OPLOOM_IS_WHEEL)
  # An RPATH, unlike a RUNPATH, also serves the libraries that the carried ones need.
  set_target_properties(oploom PROPERTIES INSTALL_RPATH $ORIGIN)
  target_link_options(oploom PRIVATE LINKER:--disable-new-dtags)
  find_program(OPLOOM_PATCHELF patchelf REQUIRED)
  install(CODE "set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
                set(OPLOOM_PATCHELF \"${OPLOOM_PATCHELF}\")
                oploom_carry_libraries(\"${library_dir}\" \"${licence_dir}\" \"$<TARGET_FILE:oploom>\")")
  if(OPLOOM_NEEDS_SLEEF)
    include(cmake/Carry.cmake)
    oploom_carried_name(carried_sleef ${OPLOOM_SLEEF})
  endif()
endif()

set(is_static ON)
if(BUILD_SHARED_LIBS)
  set(is_static OFF)
endif()
configure_package_config_file(cmake/oploomConfig.cmake.in package/oploomConfig.cmake
  INSTALL_DESTINATION ${config_dir} PATH_VARS library_dir internal_dir generator_dir)
# Before 1.0, a minor release may change the binary interface and need upgrade steps.
write_basic_package_version_file(package/oploomConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT oploomTargets NAMESPACE oploom:: DESTINATION ${config_dir})
set(modules Functions Generator Nvcc OpPack SimdLevels Sleef YamlCpp)
list(TRANSFORM modules REPLACE ".+" "cmake/\\0.cmake")
install(FILES ${modules} ${PROJECT_BINARY_DIR}/package/oploomConfig.cmake
              ${PROJECT_BINARY_DIR}/package/oploomConfigVersion.cmake DESTINATION ${config_dir})

if(PROJECT_IS_TOP_LEVEL AND NOT OPLOOM_IS_WHEEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
      oploom-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git" "/\\\\.venv" "/build/")
  include(CPack)
endif()
