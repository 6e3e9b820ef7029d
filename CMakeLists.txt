cmake_minimum_required(VERSION 3.22)

file(STRINGS include/lanesort.h version_lines REGEX "^#define LANESORT_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version . version)
project(lanesort VERSION ${version} LANGUAGES C)

option(LANESORT_CUDA "Build the GPU back end if nvcc is found" ON)
option(LANESORT_INSTALL "Install the libraries and headers" ${PROJECT_IS_TOP_LEVEL})
option(LANESORT_TESTS "Build the C tests and the emulator" OFF)
option(LANESORT_EXAMPLES "Build the C examples" OFF)
option(LANESORT_PYTHON "Build the Python extension" OFF)
option(LANESORT_BENCH "Build the benchmark's peers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

# What all of the library's own code is compiled with.
add_library(lanesort_internal INTERFACE)
target_include_directories(lanesort_internal INTERFACE include src)
target_compile_definitions(lanesort_internal INTERFACE _POSIX_C_SOURCE=200809L)
target_compile_options(lanesort_internal INTERFACE
  $<$<COMPILE_LANGUAGE:C>:-Wall -Wextra -Wshadow -Wstrict-prototypes>
  $<$<CONFIG:>:-O3>) # a parent project may have no build type

# lanesort_host and lanesort_cpu hold everything but a GPU driver; tests link them to the emulator.
file(GLOB host_sources CONFIGURE_DEPENDS src/*.c src/api/*.c src/gpu/*.c src/gpu/*/plan*.c)
add_library(lanesort_host OBJECT ${host_sources})
target_link_libraries(lanesort_host PRIVATE lanesort_internal)
target_compile_definitions(lanesort_host PRIVATE $<$<BOOL:${LANESORT_TESTS}>:LS_ASSERTIONS>)
add_subdirectory(src/cpu)
include(cmake/nvcc.cmake)
include(cmake/kernels.cmake)

# The in-kernel primitives need no library.
add_library(lanesort_headers INTERFACE)
add_library(lanesort::headers ALIAS lanesort_headers)
set_target_properties(lanesort_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(lanesort_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

add_library(lanesort SHARED)
add_library(lanesort_static STATIC)
set_target_properties(lanesort PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(lanesort_static PROPERTIES OUTPUT_NAME lanesort)
foreach(library lanesort lanesort_static)
  add_library(lanesort::${library} ALIAS ${library})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:lanesort_host> $<TARGET_OBJECTS:lanesort_cpu>
                                    $<TARGET_OBJECTS:lanesort_driver>)
  target_link_libraries(${library} PUBLIC lanesort_headers PRIVATE pthread ${CMAKE_DL_LIBS})
endforeach()

if(LANESORT_INSTALL)
  include(cmake/install.cmake)
endif()
if(LANESORT_NVCC AND (LANESORT_TESTS OR LANESORT_EXAMPLES OR LANESORT_BENCH)) # these use cudart
  set(CUDAToolkit_NVCC_EXECUTABLE ${LANESORT_NVCC} CACHE FILEPATH "The toolkit's nvcc")
  find_package(CUDAToolkit REQUIRED)
endif()
if(LANESORT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LANESORT_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LANESORT_PYTHON)
  add_subdirectory(python)
endif()
if(LANESORT_BENCH)
  add_subdirectory(bench)
endif()
