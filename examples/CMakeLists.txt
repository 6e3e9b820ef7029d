# The demo takes its GPU memory from cudart, linked statically so that it runs with no toolkit.
add_executable(demo demo.c)
target_compile_options(demo PRIVATE -Wall -Wextra)
target_link_libraries(demo PRIVATE lanesort_static)
if(LANESORT_NVCC)
  target_compile_definitions(demo PRIVATE DEMO_CUDA)
  target_link_libraries(demo PRIVATE CUDA::cudart_static)
endif()
