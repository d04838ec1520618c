# These tests stand in for glibc's allocator, as a sanitizer also would.
if(OPLOOM_SANITIZER OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

file(GLOB robustness_sources CONFIGURE_DEPENDS *.cc)
list(APPEND robustness_sources ../op_checks/calls.cc ../op_checks/growth.cc ../op_checks/samples.cc
     ../runtime/random_graph.cc)
set_source_files_properties(${robustness_sources} PROPERTIES COMPILE_DEFINITIONS OPLOOM_WITHOUT_OPS)
oploom_add_test(oploom_memory_tests ${robustness_sources} ${case_sources})
