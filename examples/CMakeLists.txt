add_executable(oploom_demo demo.cc)
target_link_libraries(oploom_demo PRIVATE oploom::oploom)

add_subdirectory(pack)

if(OPLOOM_BUILD_RUNTIME)
  add_executable(oploom_embed embed.cc)
  target_link_libraries(oploom_embed PRIVATE oploom::oploom)
endif()
