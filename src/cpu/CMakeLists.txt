# Each file in isa/ holds all the kernels for one instruction set, and is empty on other machines.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(lanesort_cpu OBJECT ${sources})
target_link_libraries(lanesort_cpu PRIVATE lanesort_internal)

option(LANESORT_SIMDE "For tests: emulate AVX-512 with SIMDe" OFF)
mark_as_advanced(LANESORT_SIMDE)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(avx512 ${avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
  if(LANESORT_SIMDE)
    set(avx512 -Wno-psabi)
    target_compile_definitions(lanesort_cpu PRIVATE LS_SIMDE)
  endif()
  foreach(isa avx2 avx512)
    set_source_files_properties(isa/${isa}_32.c isa/${isa}_64.c
                                PROPERTIES COMPILE_OPTIONS "${${isa}}")
  endforeach()
endif()
