cmake_minimum_required(VERSION 3.25)
project(signal_ops LANGUAGES CXX)

if(NOT TARGET oploom::oploom)  # It is there already when oploom builds its examples.
  find_package(oploom REQUIRED)
endif()
oploom_add_pack(signal_ops)
