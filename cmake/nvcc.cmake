# Finds nvcc and picks the architectures. Where there is a GPU back end, sets LANESORT_NVCC,
# LANESORT_CUDA_INCLUDE and LANESORT_GENCODE. The library needs only nvcc and cuda.h, so this does
# without FindCUDAToolkit, which refuses the layout of NVIDIA's PyPI packages.

if(LANESORT_CUDA)
  if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA) # a parent project's
    set(named ${CMAKE_CUDA_COMPILER})
  else()
    set(named "$ENV{CUDACXX}")
  endif()
  if(named)
    set(LANESORT_NVCC ${named} CACHE FILEPATH "The nvcc that compiles the kernels")
  endif()
  # In a build by pip, CMAKE_PREFIX_PATH holds the site-packages, and so nvidia/cu13 comes first.
  find_program(LANESORT_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
               PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin nvidia/cu13/bin
               DOC "The nvcc that compiles the kernels")
endif()

set(why_not "")
if(NOT LANESORT_CUDA)
  set(why_not "LANESORT_CUDA is off")
elseif(NOT LANESORT_NVCC)
  set(why_not "there is no nvcc")
else()
  execute_process(COMMAND ${LANESORT_NVCC} --version OUTPUT_VARIABLE banner)
  if(NOT banner MATCHES "release ([0-9.]+)")
    message(FATAL_ERROR "lanesort: ${LANESORT_NVCC} does not run as nvcc")
  endif()
  set(nvcc_version ${CMAKE_MATCH_1})
  if(nvcc_version VERSION_LESS 12.8)
    set(why_not "${LANESORT_NVCC} is of CUDA ${nvcc_version}, and 12.8 is the oldest that serves")
  endif()
endif()
if(why_not)
  if(LANESORT_CUDA AND named)
    message(FATAL_ERROR "lanesort: ${why_not}")
  endif()
  message(NOTICE "lanesort: building for the CPU only, since ${why_not}")
  set(LANESORT_NVCC "")
  return()
endif()

# Toolkits differ in where they keep their headers, so ask which ones an empty file includes.
execute_process(COMMAND ${LANESORT_NVCC} -M -x cu /dev/null OUTPUT_VARIABLE headers
                ERROR_VARIABLE complaint)
if(NOT headers MATCHES "\n *([^\n]*)/cuda_runtime\\.h")
  message(FATAL_ERROR "lanesort: ${LANESORT_NVCC} cannot compile an empty file. It needs a g++ that "
                      "it supports; LANESORT_CUDA=OFF builds for the CPU only.\n${complaint}")
endif()
string(REPLACE "\\ " " " LANESORT_CUDA_INCLUDE "${CMAKE_MATCH_1}")

set(LANESORT_ARCHITECTURES "" CACHE STRING
    "GPU architectures, such as 80;90, or all; empty for those of this machine's cards, else 90")
set(architectures ${LANESORT_ARCHITECTURES})
execute_process(COMMAND ${LANESORT_NVCC} --list-gpu-arch OUTPUT_VARIABLE known)
string(REGEX MATCHALL "[0-9]+" known "${known}")
list(FILTER known EXCLUDE REGEX "^([56].|7[0-4])$")

if(architectures STREQUAL all)
  set(architectures 75 80 90 100 120)
elseif(NOT architectures)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards ERROR_QUIET)
  string(REPLACE . "" cards "${cards}")
  string(REPLACE "\n" ";" cards "${cards}")
  foreach(card IN LISTS cards)
    if(card IN_LIST known)
      list(APPEND architectures ${card})
    endif()
  endforeach()
endif()
if(NOT architectures)
  set(architectures 90) # whose PTX also serves cards that are newer than nvcc
endif()
list(REMOVE_DUPLICATES architectures)
list(SORT architectures COMPARE NATURAL)

set(LANESORT_GENCODE)
foreach(architecture IN LISTS architectures)
  if(NOT architecture IN_LIST known)
    message(FATAL_ERROR "lanesort: LANESORT_ARCHITECTURES holds ${architecture}, and must be all or "
                        "some of ${known}")
  endif()
  list(APPEND LANESORT_GENCODE -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
list(GET architectures -1 newest)
list(APPEND LANESORT_GENCODE -gencode=arch=compute_${newest},code=compute_${newest})
message(STATUS "lanesort: kernels for ${architectures} by ${LANESORT_NVCC} (CUDA ${nvcc_version})")
