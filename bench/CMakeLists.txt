# The target `peers` builds libpeers.so, which holds the benchmark's CUB peers. It links cudart
# statically, so it needs only a driver. Without nvcc there is nothing to build.

if(NOT LANESORT_NVCC)
  add_custom_target(peers)
  return()
endif()

set(objects)
foreach(name block_sorts device_radix_sort device_segmented_sort)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/peers/${name}.cu)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${source} peers/job.h
    COMMAND ${LANESORT_NVCC} -c -O2 -std=c++17 ${LANESORT_GENCODE} -Xfatbin=-compress-all
            -Xcompiler=-fPIC,-fvisibility=hidden -o ${name}.o ${source}
    COMMENT "Compiling peer ${name}" VERBATIM)
  list(APPEND objects ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endforeach()

add_custom_command(OUTPUT libpeers.so DEPENDS ${objects}
  COMMAND ${LANESORT_NVCC} -shared -cudart=static ${LANESORT_GENCODE} -Xlinker=--exclude-libs,ALL
          -o libpeers.so ${objects}
  COMMENT "Linking libpeers.so" VERBATIM)
add_custom_target(peers DEPENDS libpeers.so)
