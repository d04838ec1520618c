cmake_minimum_required(VERSION 3.25)
project(oploom VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Tensor operators generated from one YAML file")

option(OPLOOM_BUILD_TESTS "Build the tests" OFF)
option(OPLOOM_BUILD_BENCHMARKS "Build the benchmarks and the examples" OFF)
option(OPLOOM_BUILD_PYTHON "Build the Python module" OFF)
option(OPLOOM_BUILD_RUNTIME "Build the graph runtime; needs yaml-cpp and CLI11" ON)
option(OPLOOM_BUILD_CUDA "Build the CUDA backend; needs nvcc" OFF)
option(OPLOOM_REGENERATE "Rerun the generator when its inputs change; needs Python" OFF)
option(OPLOOM_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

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

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_library(OPLOOM_SLEEF sleef REQUIRED)

include(cmake/Regenerate.cmake)
include(cmake/SimdLevels.cmake)

# What code that sees the internal headers is compiled with.
add_library(oploom_internal INTERFACE)
target_include_directories(oploom_internal INTERFACE . include generated/include)
target_include_directories(oploom_internal SYSTEM INTERFACE
                           $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
# Contraction would let the compiler round the same formula differently from place to place.
target_compile_options(oploom_internal INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math>
  # GCC 12 reports impossible overlaps inside std::string's operator+.
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>
  $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${OPLOOM_WARNINGS_AS_ERRORS}>>:-Werror>)

file(GLOB kernel_sources CONFIGURE_DEPENDS
     core/*.cc kernels/meta/*.cc kernels/plan/*.cc kernels/cpu/*.cc)
add_library(oploom_kernels OBJECT ${kernel_sources})
set_source_files_properties(core/cuda_backend.cc core/packs.cc PROPERTIES
                            COMPILE_DEFINITIONS OPLOOM_VERSION="${PROJECT_VERSION}")
target_compile_definitions(oploom_kernels PRIVATE OPLOOM_WITHOUT_OPS)
target_compile_options(oploom_kernels PRIVATE -fno-semantic-interposition $<$<CONFIG:Release>:-O2>)
target_link_libraries(oploom_kernels PRIVATE
                      oploom_internal OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)

file(GLOB op_sources CONFIGURE_DEPENDS kernels/composite/*.cc generated/*.cc)
add_library(oploom ${op_sources} $<TARGET_OBJECTS:oploom_kernels>)
add_library(oploom::oploom ALIAS oploom)
target_include_directories(oploom PUBLIC include generated/include)
target_compile_features(oploom PUBLIC cxx_std_20)
target_compile_options(oploom PRIVATE -fno-semantic-interposition $<$<CONFIG:Release>:-O2>)
target_link_libraries(oploom PRIVATE
                      oploom_internal OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
if(BUILD_SHARED_LIBS)
  # A missing kernel must fail this build, not the first program that loads the library.
  target_link_options(oploom PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
endif()

file(GLOB simd_sources CONFIGURE_DEPENDS kernels/cpu/simd/*.cc generated/cpu/*.cc)
oploom_add_simd_sources(oploom ${simd_sources})
target_link_libraries(oploom PRIVATE ${OPLOOM_SLEEF})

include(cmake/Blas.cmake)
include(cmake/Cuda.cmake)
if(OPLOOM_BUILD_RUNTIME)
  add_subdirectory(runtime)
endif()

if(OPLOOM_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(OPLOOM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OPLOOM_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
endif()
