# The library `emulator`: the real host code and every kernel instance, over an emulated driver.

add_library(emulator_flags INTERFACE)
target_link_libraries(emulator_flags INTERFACE lanesort_internal)
target_include_directories(emulator_flags INTERFACE .)
target_compile_definitions(emulator_flags INTERFACE LS_EMULATOR _DEFAULT_SOURCE)
# Kernels view shared memory as several types, and fibers return on stacks that they did not call on.
target_compile_options(emulator_flags INTERFACE -fno-strict-aliasing -fcf-protection=none)

add_library(emulator STATIC driver.c fiber.c scheduler.c thread.c
            $<TARGET_OBJECTS:lanesort_host> $<TARGET_OBJECTS:lanesort_cpu>)
target_link_libraries(emulator PUBLIC emulator_flags Threads::Threads)
# The scheduler is a third of the time, and touches no memory of the kernels'.
target_compile_options(emulator PRIVATE -O2 -fno-sanitize=undefined)

foreach(name IN LISTS LANESORT_INSTANCES)
  add_library(${name} OBJECT ${${name}_SOURCE})
  target_compile_definitions(${name} PRIVATE ${${name}_DEFINITIONS})
  if(NOT CMAKE_C_FLAGS_RELEASE MATCHES sanitize) # which sets a lower level
    target_compile_options(${name} PRIVATE -O2)
  endif()
  target_link_libraries(${name} PRIVATE emulator_flags)
  target_sources(emulator PRIVATE $<TARGET_OBJECTS:${name}>)
  # clang-tidy need see only one instance of each file and code width.
  string(REGEX REPLACE "x[0-9]+$" "" family ${name})
  if(family IN_LIST families)
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  list(APPEND families ${family})
endforeach()
