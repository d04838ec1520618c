# Finds a CBLAS: OpenBLAS, unless OPLOOM_BLAS_LIBRARY and OPLOOM_BLAS_INCLUDE_DIR name another. It is
# not linked: kernels/cpu/blas_calls.cc opens it when a product first needs it.
find_library(OPLOOM_BLAS_LIBRARY NAMES openblas cblas REQUIRED DOC "A shared CBLAS library")
find_path(OPLOOM_BLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas openblas-pthread REQUIRED
          DOC "The folder of that library's cblas.h")

# On another machine the library has only its soname in common with this one.
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_OBJDUMP} -p ${OPLOOM_BLAS_LIBRARY}
                OUTPUT_VARIABLE blas_headers ERROR_QUIET)
if(blas_headers MATCHES "SONAME +([^\n]+)")
  set(blas_name ${CMAKE_MATCH_1})
elseif(OPLOOM_BLAS_LIBRARY MATCHES "\\.a$")
  message(FATAL_ERROR "OPLOOM_BLAS_LIBRARY must be a shared library: ${OPLOOM_BLAS_LIBRARY}")
else()
  cmake_path(GET OPLOOM_BLAS_LIBRARY FILENAME blas_name)
endif()
cmake_path(REPLACE_FILENAME OPLOOM_BLAS_LIBRARY ${blas_name} OUTPUT_VARIABLE blas_path)
if(OPLOOM_IS_WHEEL)  # It carries a copy, which the library's RPATH finds.
  set(blas_path ${blas_name})
endif()

set_source_files_properties(${PROJECT_SOURCE_DIR}/kernels/cpu/blas_calls.cc PROPERTIES
  COMPILE_DEFINITIONS "OPLOOM_BLAS_NAME=\"${blas_name}\";OPLOOM_BLAS_PATH=\"${blas_path}\""
  INCLUDE_DIRECTORIES ${OPLOOM_BLAS_INCLUDE_DIR})
