# A user's project. It fetches lanesort from SOURCE if that is set, and else finds it installed.
cmake_minimum_required(VERSION 3.22)
project(program LANGUAGES C)

if(SOURCE)
  include(FetchContent)
  FetchContent_Declare(lanesort SOURCE_DIR ${SOURCE})
  FetchContent_MakeAvailable(lanesort)
else()
  find_package(lanesort ${WANTED} REQUIRED)
endif()

add_executable(shared main.c)
target_link_libraries(shared PRIVATE lanesort::lanesort)
add_executable(static main.c)
target_link_libraries(static PRIVATE lanesort::lanesort_static)
add_executable(headers headers.c)
target_link_libraries(headers PRIVATE lanesort::headers)
