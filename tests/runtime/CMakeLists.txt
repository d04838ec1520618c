file(GLOB runtime_test_sources CONFIGURE_DEPENDS *.cc files/*.cc)
# The library does not export its two self-checks, which are tested on plans that are wrong.
oploom_add_test(oploom_runtime_tests ${runtime_test_sources} ../core/heap_count.cc
                ../../runtime/verify_plan.cc ../../runtime/debug_checks.cc)
target_compile_definitions(oploom_runtime_tests PRIVATE OPLOOM_WITHOUT_OPS)

if(TARGET oploom_cuda_emulated)
  oploom_test_on_cuda(emulator oploom_cuda_emulated oploom_runtime_tests --gtest_filter=AnyDevice*)
endif()
if(TARGET oploom_cuda)
  oploom_test_on_cuda(gpu oploom_cuda oploom_runtime_tests --gtest_filter=AnyDevice*)
endif()
