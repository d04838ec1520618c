# Enables CUDA, and defines oploom::nvcc: what the device code of oploom and of packs is built with.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPU architectures to compile for")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # Debian 12's does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()

if(NOT TARGET oploom::nvcc)
  add_library(oploom::nvcc INTERFACE IMPORTED)
  target_link_libraries(oploom::nvcc INTERFACE CUDA::cudart_static)
  # Without --fmad=false, nvcc would fuse as it saw fit, and round one formula differently from
  # kernel to kernel.
  target_compile_options(oploom::nvcc INTERFACE
                         $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr --fmad=false>)
  # fmt 9 turns constexpr off under nvcc, and then does not compile as C++20.
  target_compile_definitions(oploom::nvcc INTERFACE FMT_USE_CONSTEXPR=1)
endif()
