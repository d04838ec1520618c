# Which sources are built: all of them, or those that the generator finds a selection to need.

if(OPLOOM_REGENERATE)
  oploom_generate(SCHEMA ${PROJECT_SOURCE_DIR}/ops.yaml OUTPUT ${PROJECT_SOURCE_DIR}/generated)
endif()

set(OPLOOM_IS_SELECTIVE OFF)
set(OPLOOM_NEEDS_SLEEF ON)
if(NOT "${OPLOOM_SELECT_OPS}${OPLOOM_SELECT_GRAPHS}${OPLOOM_SELECT_DTYPES}" STREQUAL "")
  set(OPLOOM_IS_SELECTIVE ON)
  if(OPLOOM_BUILD_TESTS OR OPLOOM_BUILD_BENCHMARKS)
    message(FATAL_ERROR "The tests and the benchmarks need every op; turn them off, or select none.")
  endif()
  string(REGEX MATCHALL "[^;, ]+" ops "${OPLOOM_SELECT_OPS}")
  string(REGEX MATCHALL "[^;, ]+" dtypes "${OPLOOM_SELECT_DTYPES}")
  set(graphs "")
  foreach(graph IN LISTS OPLOOM_SELECT_GRAPHS)
    cmake_path(ABSOLUTE_PATH graph BASE_DIRECTORY ${CMAKE_SOURCE_DIR})
    list(APPEND graphs ${graph})
  endforeach()
  # What a file needs is read from its text.
  file(GLOB_RECURSE read_sources core/* include/* kernels/* runtime/*)
  oploom_generate(SCHEMA ${PROJECT_SOURCE_DIR}/ops.yaml OUTPUT ${PROJECT_BINARY_DIR}/selected
                  OPTIONS --ops ${ops} --dtypes ${dtypes} --graphs ${graphs}
                  DEPENDS ${graphs} ${read_sources})
  include(${PROJECT_BINARY_DIR}/selected/selection.cmake)
  list(JOIN OPLOOM_SELECTED_OPS " " ops)
  message(STATUS "oploom: building ${ops}")
endif()

# Sets `result` to the files that match the patterns and are built. The selection's own generated
# files stand in for the committed ones.
function(oploom_glob result)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(sources "")
  foreach(path IN LISTS paths)
    string(REGEX REPLACE "^generated/" ${PROJECT_BINARY_DIR}/selected/ own ${path})
    if(OPLOOM_IS_SELECTIVE AND NOT own STREQUAL path AND EXISTS ${own})
      list(APPEND sources ${own})
    elseif(NOT OPLOOM_IS_SELECTIVE OR NOT own STREQUAL path OR path IN_LIST OPLOOM_SELECTED_FILES)
      list(APPEND sources ${PROJECT_SOURCE_DIR}/${path})
    endif()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

set(OPLOOM_NEEDS_BLAS ON)
if(OPLOOM_IS_SELECTIVE AND NOT cblas.h IN_LIST OPLOOM_SELECTED_HEADERS)
  set(OPLOOM_NEEDS_BLAS OFF)
endif()
