# Compiles each instance of src/gpu/instances.def into a fatbin, and embeds them all in the
# object library lanesort_driver. For each name in LANESORT_INSTANCES, sets <name>_SOURCE and
# <name>_DEFINITIONS.

set(kernel_dir ${PROJECT_SOURCE_DIR}/src/gpu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_dir}/instances.def)
file(STRINGS ${kernel_dir}/instances.def lines REGEX "^LS_INSTANCE")
set(LANESORT_INSTANCES)
foreach(line IN LISTS lines)
  string(REGEX MATCH "\\(([a-z_]+), ([0-9]+), ([0-9]+), ([0-9]+)\\)" _ "${line}")
  set(name ls_${CMAKE_MATCH_1}_${CMAKE_MATCH_2}x${CMAKE_MATCH_3})
  list(APPEND LANESORT_INSTANCES ${name})
  set(${name}_DEFINITIONS LS_NAME=${name} LS_CODE_BITS=${CMAKE_MATCH_2}
                          LS_ITEMS=${CMAKE_MATCH_3} LS_THREADS=${CMAKE_MATCH_4})
  string(REGEX REPLACE "^([a-z]+)_(.*)" "${kernel_dir}/\\1/\\2.c" ${name}_SOURCE ${CMAKE_MATCH_1})
endforeach()

if(NOT LANESORT_KERNEL_COMPILER)
  add_library(lanesort_driver OBJECT src/gpu/driver/none.c)
  target_link_libraries(lanesort_driver PRIVATE lanesort_internal)
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)
set(flags ${LANESORT_GENCODE} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
if(LANESORT_WARN_OF_SPILLS)
  list(APPEND flags --ptxas-options=--warn-on-spills --ptxas-options=--warn-on-local-memory-usage)
endif()

set(image_dir ${PROJECT_BINARY_DIR}/kernels)
file(MAKE_DIRECTORY ${image_dir})
set(images)
foreach(name IN LISTS LANESORT_INSTANCES)
  set(image ${image_dir}/${name}.fatbin)
  list(TRANSFORM ${name}_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  add_custom_command(OUTPUT ${image} DEPENDS ${${name}_SOURCE} DEPFILE ${image}.d
    COMMAND ${CMAKE_CUDA_COMPILER_LAUNCHER} ${LANESORT_KERNEL_COMPILER} ${flags} ${definitions}
            -MF ${image}.d -o ${image} ${${name}_SOURCE}
    COMMENT "Compiling kernel ${name}" VERBATIM)
  list(APPEND images ${image})
endforeach()

add_library(lanesort_driver OBJECT src/gpu/driver/cuda.c ${images})
target_link_libraries(lanesort_driver PRIVATE lanesort_internal)
target_include_directories(lanesort_driver SYSTEM PRIVATE ${LANESORT_CUDA_INCLUDE})
target_compile_definitions(lanesort_driver PRIVATE LS_IMAGE_DIR="${image_dir}")
set_source_files_properties(src/gpu/driver/cuda.c PROPERTIES OBJECT_DEPENDS "${images}")
