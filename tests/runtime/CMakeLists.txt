file(GLOB runtime_test_sources CONFIGURE_DEPENDS *.cc files/*.cc)
set(sample_sources ../op_checks/calls.cc ../op_checks/growth.cc ../op_checks/samples.cc)
# The library does not export its two self-checks, which are tested on plans that are wrong.
oploom_add_test(oploom_runtime_tests ${runtime_test_sources} ${sample_sources} ${case_sources}
                ../core/heap_count.cc ../../runtime/plan/verify_plan.cc ../../runtime/run/debug_checks.cc)
list(FILTER runtime_test_sources EXCLUDE REGEX gradients_test)
set_source_files_properties(${runtime_test_sources} ${sample_sources} PROPERTIES
                            COMPILE_DEFINITIONS OPLOOM_WITHOUT_OPS)

# Only `./dev fuzz` links these. Here they are compiled and linted, so that they keep up.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS ../fuzz/*.cc)
add_library(oploom_fuzzer_objects OBJECT ${fuzzer_sources})
target_compile_definitions(oploom_fuzzer_objects PRIVATE OPLOOM_WITHOUT_OPS)
target_compile_options(oploom_fuzzer_objects PRIVATE -O0)
target_link_libraries(oploom_fuzzer_objects PRIVATE oploom_internal)

if(TARGET oploom_cuda_emulated)
  oploom_test_on_cuda(emulator oploom_cuda_emulated oploom_runtime_tests --gtest_filter=AnyDevice*)
endif()
if(TARGET oploom_cuda)
  oploom_test_on_cuda(gpu oploom_cuda oploom_runtime_tests --gtest_filter=AnyDevice*)
endif()
