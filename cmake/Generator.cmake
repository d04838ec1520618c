# The one way that CMake runs the generator: for generated/, for a selective build and for a pack.
# It runs while CMake configures, and a change to one of its inputs makes the build configure again.
# It is not a build step, since it decides which sources there are, and since `ninja clean` would
# delete the committed files.

# oploom_generate(SCHEMA file OUTPUT folder [OPTIONS option...] [DEPENDS file...])
function(oploom_generate)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SCHEMA;OUTPUT" "OPTIONS;DEPENDS")
  get_property(package GLOBAL PROPERTY OPLOOM_GENERATOR_PACKAGE)
  get_property(wheels_python GLOBAL PROPERTY OPLOOM_GENERATOR_PYTHON)
  if(NOT Python_EXECUTABLE AND EXISTS "${wheels_python}")
    set(Python_EXECUTABLE ${wheels_python})
  elseif(NOT Python_EXECUTABLE)
    find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
  endif()
  cmake_path(GET package PARENT_PATH parent)
  cmake_path(GET package FILENAME module)
  execute_process(COMMAND ${Python_EXECUTABLE} -B -m ${module} generate
                          --schema ${arg_SCHEMA} --output ${arg_OUTPUT} ${arg_OPTIONS}
                  WORKING_DIRECTORY ${parent} RESULT_VARIABLE status
                  OUTPUT_QUIET ERROR_VARIABLE errors)

  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS
       ${package}/*.py ${package}/templates/*.j2 ${parent}/templates/*.j2)
  set_property(DIRECTORY APPEND PROPERTY
               CMAKE_CONFIGURE_DEPENDS ${arg_SCHEMA} ${inputs} ${arg_DEPENDS})
  if(errors MATCHES "ModuleNotFoundError")
    message(FATAL_ERROR "oploom's generator needs Jinja2 and PyYAML, which ${Python_EXECUTABLE} "
                        "lacks. Install them, or set Python_EXECUTABLE.")
  elseif(NOT status EQUAL 0)
    message("${errors}")  # As they are, so that an editor can follow FILE:LINE.
    message(FATAL_ERROR "oploom's generator failed (${status}); its errors are above.")
  endif()
endfunction()
