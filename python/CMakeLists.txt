# Builds the extension with the library linked in, and leaves a whole importable package in
# <build>/python. The wheel takes the extension and the headers from here.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_CURRENT_BINARY_DIR}/lanesort)

if(Python_SOABI MATCHES "^cpython-[0-9]+t") # a free-threaded Python has no stable ABI
  set(suffix .${Python_SOABI}.so)
else()
  set(suffix .abi3.so)
  set(stable_abi Py_LIMITED_API=0x030B0000)
endif()

file(GLOB extension_sources CONFIGURE_DEPENDS core/*.c xla/*.c)
add_library(lanesort_python MODULE ${extension_sources})
set_target_properties(lanesort_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX ${suffix}
                                                 LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(lanesort_python PRIVATE ${stable_abi})
target_compile_options(lanesort_python PRIVATE -Wall -Wextra -Wshadow)
set_source_files_properties(core/torch_dispatch.c PROPERTIES COMPILE_OPTIONS -fexceptions)
target_link_libraries(lanesort_python PRIVATE lanesort_static Python::Module)
# Keeps this copy of the library apart from any liblanesort.so in the process.
target_link_options(lanesort_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS lanesort_python DESTINATION lanesort COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION lanesort COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     lanesort/*.py lanesort/*.pyi lanesort/py.typed)
foreach(source IN LISTS sources)
  configure_file(${source} ${source} COPYONLY)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${package}/include SYMBOLIC)
