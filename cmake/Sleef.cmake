# oploom::sleef, where there is one. An installed package looks first for the copy that it carries.
find_library(OPLOOM_SLEEF NAMES ${OPLOOM_CARRIED_SLEEF} sleef HINTS ${OPLOOM_LIBRARY_DIR})
if(OPLOOM_SLEEF AND NOT TARGET oploom::sleef)
  add_library(oploom::sleef SHARED IMPORTED)
  set_target_properties(oploom::sleef PROPERTIES IMPORTED_LOCATION ${OPLOOM_SLEEF})
endif()
