# The target `peers` builds those of the benchmark's peers whose tools are found:
#   libvqsort.so  with Highway 1.2 or later; name its prefix in CMAKE_PREFIX_PATH
#   libpeers.so   CUB's, with nvcc. It links cudart statically, so it needs only a driver.

add_custom_target(peers)

enable_language(CXX)
find_package(hwy 1.2 CONFIG QUIET)
if(hwy_FOUND)
  add_library(vqsort MODULE EXCLUDE_FROM_ALL peers/vqsort.cpp)
  target_compile_features(vqsort PRIVATE cxx_std_17)
  target_link_libraries(vqsort PRIVATE hwy::hwy_contrib hwy::hwy)
  add_dependencies(peers vqsort)
endif()

if(NOT LANESORT_NVCC)
  return()
endif()

set(objects)
foreach(name block_sorts device_merge device_radix_sort device_segmented_sort)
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
add_custom_target(cub_peers DEPENDS libpeers.so)
add_dependencies(peers cub_peers)
