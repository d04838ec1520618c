# Copies other people's libraries and licences into the package, while it is installed.

cmake_policy(VERSION 3.25)

# Sets `result` to the name that a shared library is loaded by.
function(oploom_soname result library)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET library FILENAME name)
  if(headers MATCHES "SONAME +([^\n]+)")
    set(name ${CMAKE_MATCH_1})
  endif()
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# Sets `result` to the name that the package gives its copy of a library. The hash keeps another
# package's copy, in the same process, from standing in for it.
function(oploom_carried_name result library)
  oploom_soname(name ${library})
  file(SHA256 ${library} hash)
  string(SUBSTRING ${hash} 0 8 hash)
  string(REPLACE ".so" "-oploom-${hash}.so" name ${name})
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# Installs the licence of the system package that holds each of the files.
function(oploom_carry_licences destination files)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  foreach(path IN LISTS files)
    file(REAL_PATH ${path} path)
    # A package may have recorded the path from before /lib became a link to /usr/lib.
    string(REGEX REPLACE "^/usr" "*" pattern ${path})
    execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner STREQUAL "")
      execute_process(COMMAND rpm --query --file --queryformat "%{NAME}:" ${path}
                      OUTPUT_VARIABLE owner ERROR_QUIET)
    endif()
    set(licences "")
    if(owner MATCHES "^([^:, ]+)[:,]")
      set(package ${CMAKE_MATCH_1})
      file(GLOB licences LIST_DIRECTORIES false
           /usr/share/doc/${package}/copyright /usr/share/licenses/${package}/*)
    endif()
    if(NOT licences)
      message(WARNING "Found no licence for ${path}. Add it before you distribute this package.")
    endif()
    foreach(licence IN LISTS licences)
      # Debian's files refer to the long licences by path.
      file(READ ${licence} text)
      string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" more "${text}")
      list(REMOVE_DUPLICATES more)
      foreach(each IN ITEMS ${licence} ${more})
        cmake_path(GET each FILENAME name)
        file(REAL_PATH ${each} each)
        if(EXISTS ${each})
          file(INSTALL ${each} DESTINATION ${destination}/${package} RENAME ${name} TYPE FILE)
        endif()
      endforeach()
    endforeach()
  endforeach()
endfunction()

# Installs all that the libraries need, but for the C and C++ runtimes, which every system has, and
# makes everything in `destination` ask for those copies.
function(oploom_carry_libraries destination licence_destination libraries)
  file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${libraries} RESOLVED_DEPENDENCIES_VAR needed
       CONFLICTING_DEPENDENCIES_PREFIX twice
       PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\\+\\+)\\.so")
  # One file may be reached by two paths, such as /lib and /usr/lib.
  foreach(name IN LISTS twice_FILENAMES)
    list(GET twice_${name} 0 first)
    list(APPEND needed ${first})
  endforeach()
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  foreach(path IN LISTS needed)
    file(REAL_PATH ${path} path)
    oploom_soname(old_name ${path})
    oploom_carried_name(name ${path})
    file(INSTALL ${path} DESTINATION ${destination} RENAME ${name} TYPE FILE)
    execute_process(COMMAND ${OPLOOM_PATCHELF} --set-soname ${name} ${destination}/${name}
                    COMMAND_ERROR_IS_FATAL ANY)
    list(APPEND renames --replace-needed ${old_name} ${name})
  endforeach()
  if(renames)
    file(GLOB binaries ${destination}/*.so* ${destination}/bin/*)
    execute_process(COMMAND ${OPLOOM_PATCHELF} ${renames} ${binaries} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  oploom_carry_licences(${licence_destination} "${needed}")
endfunction()
