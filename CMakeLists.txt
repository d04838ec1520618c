cmake_minimum_required(VERSION 3.25)
project(oploom VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Tensor operators generated from one YAML file")

# docs/installing.md describes these three.
set(OPLOOM_SELECT_OPS "" CACHE STRING "Build only these ops, and those that they use")
set(OPLOOM_SELECT_GRAPHS "" CACHE STRING "Build only the ops of these graph files")
set(OPLOOM_SELECT_DTYPES "" CACHE STRING "Build loops only for these dtypes")

option(OPLOOM_BUILD_TESTS "Build the tests" OFF)
option(OPLOOM_BUILD_BENCHMARKS "Build the benchmarks and the examples" OFF)
option(OPLOOM_BUILD_PYTHON "Build the Python module" OFF)
set(OPLOOM_BUILD_RUNTIME AUTO CACHE STRING
    "Build the graph runtime; needs yaml-cpp. AUTO: unless ops are selected, and no graph")
option(OPLOOM_BUILD_COMMAND "Build oploom-run with the runtime; needs CLI11" ${PROJECT_IS_TOP_LEVEL})
option(OPLOOM_BUILD_CUDA "Build the CUDA backend; needs nvcc" OFF)
option(OPLOOM_INSTALL "Add the rules that install oploom" ${PROJECT_IS_TOP_LEVEL})
option(OPLOOM_REGENERATE "Rerun the generator when its inputs change; needs Python" OFF)
option(OPLOOM_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(OPLOOM_BUILD_RUNTIME STREQUAL "AUTO")
  set(OPLOOM_BUILD_RUNTIME ON)
  if(NOT OPLOOM_SELECT_OPS STREQUAL "" AND NOT OPLOOM_SELECT_GRAPHS AND NOT OPLOOM_BUILD_PYTHON)
    set(OPLOOM_BUILD_RUNTIME OFF)
  endif()
elseif(NOT OPLOOM_BUILD_RUNTIME AND OPLOOM_BUILD_PYTHON)
  message(FATAL_ERROR "The Python module needs OPLOOM_BUILD_RUNTIME.")
endif()
set(OPLOOM_IS_WHEEL OFF)
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(OPLOOM_IS_WHEEL ON)
  set(CMAKE_INSTALL_LIBDIR oploom)
  set(CMAKE_INSTALL_BINDIR oploom/bin)
  set(CMAKE_INSTALL_INCLUDEDIR oploom/include)
endif()
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  include(cmake/Ccache.cmake)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

include(cmake/Sanitizers.cmake)
include(cmake/Functions.cmake)
set_property(GLOBAL PROPERTY OPLOOM_GENERATOR_PACKAGE ${PROJECT_SOURCE_DIR}/codegen)
set_property(GLOBAL PROPERTY OPLOOM_INTERNAL_DIR ${PROJECT_SOURCE_DIR})
include(cmake/Selection.cmake)
include(cmake/Sleef.cmake)

# A parent project's -ffast-math would remove the checks for NaN and infinity. Contraction would let
# the compiler round the same formula differently from place to place.
set(math_options -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math)

# What code that sees the internal headers is compiled with.
add_library(oploom_internal INTERFACE)
target_include_directories(oploom_internal INTERFACE . include generated/include)
target_include_directories(oploom_internal SYSTEM INTERFACE
                           $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(oploom_internal INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;${math_options}>"
  # GCC 12 reports impossible overlaps inside std::string's operator+.
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>
  # Clang 19 and later report a deprecated call inside libstdc++ 12's std::stable_sort.
  $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>
  # A project that includes this one may have chosen no build type.
  $<$<CONFIG:>:-O2>
  $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${OPLOOM_WARNINGS_AS_ERRORS}>>:-Werror>)

# The same for a pack's code, here or installed.
add_library(oploom_pack_support INTERFACE)
add_library(oploom::pack_support ALIAS oploom_pack_support)
set_target_properties(oploom_pack_support PROPERTIES EXPORT_NAME pack_support)
get_target_property(fmt_dirs fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(oploom_pack_support INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${fmt_dirs}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/oploom/internal>)
target_compile_features(oploom_pack_support INTERFACE cxx_std_20)
target_compile_definitions(oploom_pack_support INTERFACE OPLOOM_VERSION="${PROJECT_VERSION}")
target_compile_options(oploom_pack_support INTERFACE
                       "$<$<COMPILE_LANGUAGE:CXX>:${math_options}>" $<$<CONFIG:>:-O2>)
if(TARGET oploom::sleef)
  target_link_libraries(oploom_pack_support INTERFACE $<BUILD_INTERFACE:${OPLOOM_SLEEF}>)
endif()

oploom_glob(kernel_sources core/*.cc kernels/meta/*.cc kernels/plan/*.cc kernels/shared/*.cc
            kernels/cpu/*.cc kernels/cpu/*/*.cc)
# These are compiled below, once for each SIMD level.
list(FILTER kernel_sources EXCLUDE REGEX "/kernels/(shared|cpu/[^/]+)/[^/]+_loops\\.cc$")
add_library(oploom_kernels OBJECT ${kernel_sources})
set_source_files_properties(core/cuda_backend.cc core/packs.cc PROPERTIES
                            COMPILE_DEFINITIONS OPLOOM_VERSION="${PROJECT_VERSION}")
target_compile_definitions(oploom_kernels PRIVATE OPLOOM_WITHOUT_OPS)
# -fopenmp-simd only enables `#pragma omp simd`; it links no OpenMP runtime.
target_compile_options(oploom_kernels PRIVATE
                       -fno-semantic-interposition -fopenmp-simd $<$<CONFIG:Release>:-O2>)
target_link_libraries(oploom_kernels PRIVATE oploom_internal nlohmann_json::nlohmann_json)

oploom_glob(op_sources kernels/composite/*.cc kernels/decomposition/*.cc generated/*.cc)
add_library(oploom ${op_sources} $<TARGET_OBJECTS:oploom_kernels>)
add_library(oploom::oploom ALIAS oploom)
target_include_directories(oploom PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}/generated/include>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(oploom PUBLIC cxx_std_20)
target_compile_options(oploom PRIVATE -fno-semantic-interposition $<$<CONFIG:Release>:-O2>)
target_link_libraries(oploom PRIVATE
                      $<BUILD_INTERFACE:oploom_internal> Threads::Threads ${CMAKE_DL_LIBS})
# The worker threads never end, so dlclose must not unmap their code. A static oploom passes this on
# to the library that it is linked into.
target_link_options(oploom PRIVATE LINKER:-z,nodelete INTERFACE
                    $<$<NOT:$<BOOL:${BUILD_SHARED_LIBS}>>:LINKER:-z,nodelete>)
if(BUILD_SHARED_LIBS)
  # A missing kernel must fail this build, not the first program that loads the library.
  target_link_options(oploom PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions
                      LINKER:--gc-sections
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_property(TARGET oploom PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
endif()

oploom_glob(simd_sources kernels/shared/*_loops.cc kernels/cpu/*/*_loops.cc generated/cpu/*.cc)
oploom_add_simd_sources(oploom oploom_internal ${simd_sources})
foreach(level IN ITEMS oploom_avx2 oploom_avx512)
  if(OPLOOM_IS_SELECTIVE AND TARGET ${level})
    target_compile_definitions(${level} PRIVATE OPLOOM_SELECTED_DTYPES=${OPLOOM_SELECTED_DTYPE_BITS})
  endif()
endforeach()
# This file has every op's functions, and a static program needs only those that it calls.
list(FILTER op_sources INCLUDE REGEX "/ops\\.cc$")
set_source_files_properties(${op_sources} PROPERTIES COMPILE_OPTIONS -ffunction-sections)
if(OPLOOM_IS_SELECTIVE AND NOT BUILD_SHARED_LIBS)
  target_link_options(oploom INTERFACE LINKER:--gc-sections)
endif()
if(OPLOOM_NEEDS_SLEEF AND NOT TARGET oploom::sleef)
  message(FATAL_ERROR "SLEEF was not found; install it, or set OPLOOM_SLEEF to the library.")
elseif(OPLOOM_NEEDS_SLEEF)
  target_link_libraries(oploom PRIVATE oploom::sleef)
endif()

include(cmake/Cuda.cmake)
if(OPLOOM_BUILD_RUNTIME)
  add_subdirectory(runtime)
endif()

if(OPLOOM_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(OPLOOM_INSTALL)
  include(cmake/Install.cmake)
endif()
if(OPLOOM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OPLOOM_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
endif()
