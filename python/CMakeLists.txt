find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.12 CONFIG REQUIRED HINTS ${nanobind_hint})

file(GLOB module_sources CONFIGURE_DEPENDS src/*.cc)
# A domain of its own keeps oploom's error translator and settings from other nanobind modules.
nanobind_add_module(oploom_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN oploom ${module_sources})
target_compile_definitions(oploom_python PRIVATE OPLOOM_WITHOUT_OPS)
set_source_files_properties(src/module.cc PROPERTIES
                            COMPILE_DEFINITIONS OPLOOM_VERSION="${PROJECT_VERSION}")
target_compile_options(oploom_python PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(oploom_python PRIVATE oploom oploom_internal)
if(TARGET oploom_cuda)
  add_dependencies(oploom_python oploom_cuda)
endif()

set(package_dir ${CMAKE_CURRENT_BINARY_DIR}/oploom)
set_target_properties(oploom_python PROPERTIES
                      OUTPUT_NAME _C LIBRARY_OUTPUT_DIRECTORY ${package_dir} INSTALL_RPATH $ORIGIN)

# <build>/python/oploom is importable. It links to the sources, so an edit needs no build.
file(GLOB_RECURSE old_links ${package_dir}/*.py ${package_dir}/*.pyi)
file(REMOVE ${package_dir}/py.typed ${old_links})
foreach(root ${CMAKE_CURRENT_SOURCE_DIR}/oploom ${PROJECT_SOURCE_DIR}/generated/python/oploom)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root}
       ${root}/*.py ${root}/*.pyi ${root}/py.typed)
  foreach(name IN LISTS names)
    cmake_path(GET name PARENT_PATH folder)
    file(MAKE_DIRECTORY ${package_dir}/${folder})
    file(CREATE_LINK ${root}/${name} ${package_dir}/${name} SYMBOLIC)
    if(OPLOOM_IS_WHEEL)
      install(FILES ${root}/${name} DESTINATION oploom/${folder})
    endif()
  endforeach()
endforeach()

if(OPLOOM_IS_WHEEL)
  install(TARGETS oploom_python LIBRARY DESTINATION oploom)
  # The module holds the code of both. robin-map's licence is only at the top of its headers.
  file(GLOB_RECURSE licence ${NB_DIR}/../nanobind-*/LICENSE)
  install(FILES ${licence} DESTINATION oploom/licenses/nanobind)
  file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
  string(REGEX MATCH "^[^#]*" licence "${header}")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/LICENSE "${licence}")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LICENSE DESTINATION oploom/licenses/robin-map)
endif()
