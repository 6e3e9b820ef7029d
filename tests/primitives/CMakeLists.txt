# The primitives' tests on the host, in the emulator and on a GPU, and those that only compile.

enable_language(CXX)
set(root ${PROJECT_SOURCE_DIR})

add_library(primitives_suite OBJECT sorts.c ../harness/runner.c)
target_link_libraries(primitives_suite PUBLIC answers ${CMOCKA} Threads::Threads)

add_executable(test_primitives_host on_host.c networks.c instances.c)
target_link_libraries(test_primitives_host PRIVATE primitives_suite lanesort)
# Unrolled networks are slow to instrument, and the emulator runs the same ones under sanitizers.
target_compile_options(test_primitives_host PRIVATE -O2 -g0 -fno-sanitize=all -ULS_EMULATOR)
add_test(NAME primitives_host COMMAND test_primitives_host)

add_executable(test_primitives_emulator on_emulator.c instances.c veneer.cpp fast_paths.c
                                        examples.c example_kernels.c)
target_compile_options(test_primitives_emulator PRIVATE -O1)
target_link_libraries(test_primitives_emulator PRIVATE primitives_suite emulator)
add_test(NAME primitives_emulator COMMAND test_primitives_emulator)

add_executable(search_networks ${root}/tools/networks/search.c)
add_executable(tabulate_networks ${root}/tools/networks/tabulate.c)
target_link_libraries(search_networks PRIVATE lanesort_internal)
target_link_libraries(tabulate_networks PRIVATE lanesort_internal)
add_test(NAME primitives_tools COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/tools.sh ${root}
         $<TARGET_FILE:search_networks> $<TARGET_FILE:tabulate_networks>)
add_test(NAME primitives_refusals COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/refusals.sh ${root}
         ${CMAKE_C_COMPILER})

if(LANESORT_NVRTC)
  foreach(source ${root}/tests/primitives/without_libraries ${root}/examples/primitives/sort_rows
                 ${root}/examples/primitives/sort_lanes)
    get_filename_component(name ${source} NAME)
    add_test(NAME nvrtc_${name} COMMAND ${LANESORT_KERNEL_COMPILER} -I${root}/include -rdc=true
             -gencode=arch=compute_75,code=sm_75 -MF ${name}.d -o ${name}.fatbin ${source}.cu)
    set_tests_properties(nvrtc_${name} PROPERTIES FAIL_REGULAR_EXPRESSION warning)
  endforeach()
endif()

if(NOT LANESORT_NVCC)
  return()
endif()

set(objects)
function(compile_kernels name source)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${source} DEPFILE ${name}.d
    COMMAND ${LANESORT_NVCC} -x cu -c ${LANESORT_GENCODE} -I${root}/include -MD -MF ${name}.d ${ARGN}
            -o ${name}.o ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    COMMENT "Compiling kernels ${name}" VERBATIM)
  set(objects ${objects} ${name}.o PARENT_SCOPE)
endfunction()
compile_kernels(veneer veneer.cpp)
compile_kernels(example_kernels example_kernels.c)
foreach(shard RANGE 15)
  compile_kernels(instances_${shard} instances.c -DSHARDS=16 -DSHARD=${shard})
endforeach()
add_executable(test_primitives_gpu on_gpu.c examples.c ${objects})
target_link_libraries(test_primitives_gpu PRIVATE primitives_suite lanesort CUDA::cudart_static)

compile_kernels(veneer_against_cub veneer_against_cub.cu)
add_executable(test_veneer_gpu veneer_against_cub.o)
target_link_libraries(test_veneer_gpu PRIVATE CUDA::cudart_static)

# These programs are slow to compile, so without a card they are not built unasked.
foreach(name primitives_gpu veneer_gpu)
  set_target_properties(test_${name} PROPERTIES LINKER_LANGUAGE CXX)
  if(LANESORT_CARDS)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  else()
    set_target_properties(test_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

# Each example must compile on its own too.
compile_kernels(router ../../examples/primitives/router.cu)
compile_kernels(sparsity ../../examples/primitives/sparsity.cu)
add_custom_target(primitives_examples ALL DEPENDS router.o sparsity.o)
