add_executable(oploom_demo demo.cc)
target_link_libraries(oploom_demo PRIVATE oploom::oploom)

add_subdirectory(pack)
