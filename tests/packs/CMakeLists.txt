# A pack of every kind of op, which also holds the promise that a pack's source keeps compiling.
oploom_add_pack(sampler SCHEMA sampler/ops.yaml)
target_compile_options(sampler PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -O1>)

if(TARGET oploom_cuda)
  add_dependencies(oploom_nvcc_suite sampler)
elseif(TARGET oploom_emulated_device)
  get_target_property(cuda_sources sampler OPLOOM_CUDA_SOURCES)
  set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
  target_sources(sampler PRIVATE ${cuda_sources})
  target_compile_definitions(sampler PRIVATE OPLOOM_PACK_HAS_CUDA)
  target_link_libraries(sampler PRIVATE oploom_emulated_device)
endif()

if(OPLOOM_BUILD_PYTHON)
  oploom_add_pack(planted SCHEMA planted/ops.yaml CUDA OFF)
endif()

oploom_add_test(oploom_pack_tests registry_test.cc)
target_link_libraries(oploom_pack_tests PRIVATE sampler)
target_compile_definitions(oploom_pack_tests PRIVATE OPLOOM_SAMPLER="$<TARGET_FILE:sampler>")
