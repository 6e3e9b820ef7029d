file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lanesort_cpu OBJECT ${sources})
target_link_libraries(lanesort_cpu PRIVATE lanesort_internal)
