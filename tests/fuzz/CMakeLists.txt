# A project of its own, for Clang, which builds the readers and little else. See scripts/fuzz.sh.
cmake_minimum_required(VERSION 3.25)
project(oploom_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
include(${root}/cmake/YamlCpp.cmake)
find_package(nlohmann_json 3 REQUIRED)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only ${sanitizers})
add_compile_definitions(OPLOOM_WITHOUT_OPS _GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})
include_directories(${root} ${root}/include)

file(GLOB readers CONFIGURE_DEPENDS ${root}/runtime/files/*.cc)
# These need the op table.
list(FILTER readers EXCLUDE REGEX "/(graph_loading|graph_saving|session_files)\\.cc$")
set(core dtypes.cc fail.cc shape.cc tensor_layout.cc)
list(TRANSFORM core PREPEND ${root}/core/)
set_source_files_properties(${root}/core/fail.cc ${root}/runtime/files/checksum.cc
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
add_library(readers STATIC ${readers} ${core} plain_host.cc)
target_link_libraries(readers PRIVATE yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)

foreach(format graph npy safetensors)
  add_executable(${format}_fuzzer ${format}_fuzzer.cc)
  target_link_libraries(${format}_fuzzer PRIVATE readers)
endforeach()
