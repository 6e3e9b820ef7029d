# A user's project. The tests write one of the manual's snippets to get_lanesort.cmake.
cmake_minimum_required(VERSION 3.22)
project(program LANGUAGES C)

include(get_lanesort.cmake)

add_executable(shared main.c)
target_link_libraries(shared PRIVATE lanesort::lanesort)
add_executable(static main.c)
target_link_libraries(static PRIVATE lanesort::lanesort_static)
add_executable(headers headers.c)
target_link_libraries(headers PRIVATE lanesort::headers)
