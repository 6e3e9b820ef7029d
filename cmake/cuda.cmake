# Finds the kernels' compiler: NVRTC from NVIDIA's PyPI packages, which a build by pip installs, or
# else nvcc. Where there is a GPU back end, sets LANESORT_KERNEL_COMPILER (a command),
# LANESORT_CUDA_INCLUDE (the folder of cuda.h) and known_architectures. LANESORT_NVCC is left empty
# unless it serves. The library needs no more of a toolkit, so this does without FindCUDAToolkit.

function(cpu_only reason)
  message(NOTICE "lanesort: building for the CPU only, since ${reason}")
  set(LANESORT_NVCC "" PARENT_SCOPE)
endfunction()

if(NOT LANESORT_CUDA)
  cpu_only("LANESORT_CUDA is off")
  return()
endif()

if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA) # a parent project's
  set(named ${CMAKE_CUDA_COMPILER})
else()
  set(named "$ENV{CUDACXX}")
endif()
if(named)
  set(LANESORT_NVCC ${named} CACHE FILEPATH "The nvcc that compiles the kernels")
endif()
if(SKBUILD AND NOT LANESORT_NVCC) # CMAKE_PREFIX_PATH then holds the site-packages
  find_path(LANESORT_NVRTC nvfatbin/lib/libnvfatbin.so.12 PATH_SUFFIXES nvidia)
endif()
set(LANESORT_NVRTC "" CACHE PATH
    "The folder `nvidia` of the PyPI packages, to compile the kernels with its NVRTC and not nvcc")

if(LANESORT_NVRTC)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  set(LANESORT_KERNEL_COMPILER ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/nvrtc.py ${LANESORT_NVRTC})
  set(LANESORT_CUDA_INCLUDE ${LANESORT_NVRTC}/cuda_runtime/include)
  set(known_architectures 75 80 86 87 89 90 100 120)
  set(compiler_name "NVRTC in ${LANESORT_NVRTC} (CUDA 12)")
  if(NOT uses_cudart)
    set(LANESORT_NVCC "")
    return()
  endif()
endif()

find_program(LANESORT_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
             PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin nvidia/cu13/bin
             DOC "The nvcc that compiles the kernels")
if(LANESORT_NVRTC)
  return()
elseif(NOT LANESORT_NVCC)
  cpu_only("there is no nvcc")
  return()
endif()

execute_process(COMMAND ${LANESORT_NVCC} --version OUTPUT_VARIABLE banner)
if(NOT banner MATCHES "release ([0-9.]+)")
  message(FATAL_ERROR "lanesort: ${LANESORT_NVCC} does not run as nvcc")
endif()
set(nvcc_version ${CMAKE_MATCH_1})
if(nvcc_version VERSION_LESS 12.8)
  set(too_old "${LANESORT_NVCC} is of CUDA ${nvcc_version}, and 12.8 is the oldest that serves")
  if(named)
    message(FATAL_ERROR "lanesort: ${too_old}")
  endif()
  cpu_only("${too_old}")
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

execute_process(COMMAND ${LANESORT_NVCC} --list-gpu-arch OUTPUT_VARIABLE known_architectures)
string(REGEX MATCHALL "[0-9]+" known_architectures "${known_architectures}")
list(FILTER known_architectures EXCLUDE REGEX "^([56].|7[0-4])$")
set(LANESORT_KERNEL_COMPILER ${LANESORT_NVCC} -x cu -fatbin -MD -Xfatbin=-compress-all)
set(compiler_name "${LANESORT_NVCC} (CUDA ${nvcc_version})")
