# One suite, linked into a program for each back end: test_cpu, test_emulator and test_gpu.

find_library(CMOCKA cmocka REQUIRED)

# Making inputs and answers is most of a test's work, so sanitizers leave it alone.
set(answer_sources harness/keys.c harness/oracle.c harness/types.c)
add_library(answers STATIC ${answer_sources})
target_include_directories(answers PUBLIC .)
target_link_libraries(answers PUBLIC lanesort_internal m)
target_compile_options(answers PRIVATE -O2 -fno-sanitize=all)

add_subdirectory(emulator)
add_subdirectory(primitives)

file(GLOB suite_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     harness/*.c sort/*.c select/*.c merge/*.c search/*.c ranks/*.c tables/*.c fuzz/*.c)
list(REMOVE_ITEM suite_sources fuzz/libfuzzer.c ${answer_sources})
add_library(suite OBJECT ${suite_sources})
target_link_libraries(suite PUBLIC answers ${CMOCKA} Threads::Threads)
target_compile_options(suite PRIVATE -O1 -fno-sanitize=thread)

add_executable(test_cpu main.c backends/cpu.c backends/cpu_isa.c backends/cpu_select.c
               backends/cpu_threads.c)
target_link_libraries(test_cpu PRIVATE suite lanesort)
add_test(NAME cpu COMMAND test_cpu)
add_test(NAME includes COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${PROJECT_SOURCE_DIR})

set(on_emulator backends/emulator.c backends/emulator_radix.c emulator/self_test.c)
add_executable(test_emulator main.c ${on_emulator})
target_link_libraries(test_emulator PRIVATE suite emulator)
add_test(NAME emulator COMMAND test_emulator)
add_test(NAME emulator_quick COMMAND test_emulator)
set_tests_properties(emulator_quick PROPERTIES ENVIRONMENT
                     "LANESORT_TEST_QUICK=1;LANESORT_TEST_ONE_IN=1")

add_executable(test_faults faults/main.c faults/cpu.c faults/inject.c)
target_link_libraries(test_faults PRIVATE suite lanesort_static)
target_link_options(test_faults PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=free,--wrap=pthread_create)
add_test(NAME faults COMMAND test_faults)

# For `make fuzz`, which has clang instrument the whole build.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/libfuzzer.c ${on_emulator})
target_link_libraries(fuzzer PRIVATE suite emulator -fsanitize=fuzzer)

if(NOT LANESORT_NVCC)
  add_test(NAME gpu COMMAND ${CMAKE_COMMAND} -E echo "Skipped: a build for the CPU only")
  set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()

# Static, and with cmocka beside it, so that the two files can be copied to a machine with a GPU.
add_executable(test_gpu main.c backends/gpu.c backends/gpu_radix.c backends/gpu_ragged.c
               backends/gpu_select.c backends/gpu_stress.c)
target_link_libraries(test_gpu PRIVATE suite lanesort_static CUDA::cudart_static)
target_link_options(test_gpu PRIVATE LINKER:--wrap=ls_gpu_open,--wrap=ls_gpu_launch_clusters)
set_target_properties(test_gpu PROPERTIES BUILD_RPATH $ORIGIN)
configure_file(${CMOCKA} libcmocka.so.0 COPYONLY)
add_test(NAME gpu COMMAND test_gpu)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)

if(LANESORT_NVRTC)
  get_filename_component(toolkit_programs ${LANESORT_NVCC} DIRECTORY)
  add_test(NAME ptx COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/assemble_ptx.sh ${toolkit_programs}/ptxas
                            ${PROJECT_BINARY_DIR}/kernels)
endif()

target_sources(test_faults PRIVATE faults/cards.c faults/driver.c faults/mock_cuda.c)
target_compile_definitions(test_faults PRIVATE HAS_CUDA_DRIVER)
target_include_directories(test_faults SYSTEM PRIVATE ${LANESORT_CUDA_INCLUDE})
target_link_options(test_faults PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym)

add_library(old_driver SHARED backends/old_driver.c)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                            LIBRARY_OUTPUT_DIRECTORY old_driver)
add_test(NAME old_driver COMMAND test_cpu cpu_alone_*)
set_tests_properties(old_driver PROPERTIES ENVIRONMENT
  "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:old_driver>;LANESORT_TEST_DRIVER_ERROR=too old|11.4")
