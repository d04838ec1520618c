include(../cmake/YamlCpp.cmake)

file(GLOB runtime_sources CONFIGURE_DEPENDS graph/*.cc passes/*.cc plan/*.cc run/*.cc files/*.cc
     gradients/*.cc transforms/*.cc)
add_library(oploom_runtime OBJECT ${runtime_sources})
target_compile_definitions(oploom_runtime PRIVATE OPLOOM_WITHOUT_OPS)
# A static program that only loads and runs a graph can drop the rest.
target_compile_options(oploom_runtime PRIVATE -ffunction-sections
                       -fno-semantic-interposition $<$<CONFIG:Release>:-O2>)
# These run once for each graph, and are a quarter of a small static program.
file(GLOB loading_sources CONFIGURE_DEPENDS passes/*.cc transforms/*.cc graph/compile.cc
     files/graph_*.cc files/quoting.cc files/safetensors_header.cc files/yaml_*.cc)
set_source_files_properties(${loading_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
target_link_libraries(oploom_runtime PRIVATE
                      oploom_internal yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
target_sources(oploom PRIVATE $<TARGET_OBJECTS:oploom_runtime>)
target_link_libraries(oploom PRIVATE yaml-cpp::yaml-cpp)

if(OPLOOM_BUILD_COMMAND)
  add_subdirectory(command)
endif()
