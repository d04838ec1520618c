# Adds the sources to `target` once for each SIMD level, compiled as users of the target `usage`.
function(oploom_add_simd_sources target usage)
  # core/simd_level.cc checks the CPU for the same features.
  set(flags_baseline -DOPLOOM_VECTOR_BYTES=16)
  set(flags_avx2 -DOPLOOM_VECTOR_BYTES=32 -mavx2 -mfma -mf16c -mbmi -mbmi2)
  set(flags_avx512 -DOPLOOM_VECTOR_BYTES=64 -mavx2 -mfma -mf16c -mbmi -mbmi2
      -mavx512f -mavx512vl -mavx512bw -mavx512dq)
  set(levels baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    list(APPEND levels avx2 avx512)
  endif()

  foreach(level IN LISTS levels)
    add_library(${target}_${level} OBJECT ${ARGN})
    target_compile_definitions(${target}_${level} PRIVATE OPLOOM_WITHOUT_OPS OPLOOM_LEVEL=${level})
    # Optimised in every build type, since a shared function that is not inlined would be emitted
    # with this level's instructions. -Wpsabi is about passing wide vectors, which is never done.
    target_compile_options(${target}_${level} PRIVATE ${flags_${level}} -O3 -Wno-psabi)
    target_link_libraries(${target}_${level} PRIVATE ${usage})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${level}>)
  endforeach()
endfunction()
