file(GLOB runtime_test_sources CONFIGURE_DEPENDS *.cc files/*.cc)
oploom_add_test(oploom_runtime_tests ${runtime_test_sources})
target_compile_definitions(oploom_runtime_tests PRIVATE OPLOOM_WITHOUT_OPS)
