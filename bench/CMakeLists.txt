# The target `peers` builds a library for each of the benchmark's peers whose tools are found, and
# nothing else here is ever built or fetched:
#   VQSort           Highway 1.2 or later; name its prefix in CMAKE_PREFIX_PATH
#   IPS4o            its headers, as in Debian's libips4o-dev, and OpenMP
#   those of the GPU nvcc, and pip to fetch peers/requirements.txt. They need only a driver to run.

add_custom_target(peers)
enable_language(CXX)

find_package(hwy 1.2 CONFIG QUIET)
if(hwy_FOUND)
  add_library(vqsort MODULE EXCLUDE_FROM_ALL peers/vqsort.cpp)
  target_compile_features(vqsort PRIVATE cxx_std_17)
  target_link_libraries(vqsort PRIVATE hwy::hwy_contrib hwy::hwy)
  add_dependencies(peers vqsort)
endif()

find_path(IPS4O_INCLUDE ips4o.hpp)
find_package(OpenMP QUIET COMPONENTS CXX)
if(IPS4O_INCLUDE AND OpenMP_CXX_FOUND)
  # Its headers state no version.
  execute_process(COMMAND dpkg-query --show --showformat=\${Version} libips4o-dev
                  OUTPUT_VARIABLE version ERROR_QUIET)
  add_library(ips4o MODULE EXCLUDE_FROM_ALL peers/ips4o.cpp)
  target_compile_features(ips4o PRIVATE cxx_std_17)
  target_compile_definitions(ips4o PRIVATE "PEER_VERSION=\"IPS4o ${version}\"")
  target_include_directories(ips4o SYSTEM PRIVATE ${IPS4O_INCLUDE})
  # Without OpenMP it runs on one thread, and PyTorch's own copy hides the missing symbols.
  target_link_libraries(ips4o PRIVATE OpenMP::OpenMP_CXX atomic)
  target_link_options(ips4o PRIVATE LINKER:--no-undefined)
  add_dependencies(peers ips4o)
endif()

if(NOT LANESORT_NVCC)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
set(requirements ${CMAKE_CURRENT_SOURCE_DIR}/peers/requirements.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${requirements})
file(READ ${requirements} pins)
foreach(package sglang flashinfer)
  string(REGEX MATCH "\n${package}[a-z-]*==([^\n]*)" pin "${pins}")
  set(${package}_version ${CMAKE_MATCH_1})
endforeach()

set(packages ${CMAKE_CURRENT_BINARY_DIR}/packages)
add_custom_command(OUTPUT fetched libtvm_ffi.so DEPENDS ${requirements}
  COMMAND ${Python_EXECUTABLE} -m pip install --quiet --no-deps --no-compile --only-binary=:all:
          --upgrade --target ${packages} -r ${requirements}
  COMMAND ${CMAKE_COMMAND} -E copy ${packages}/tvm_ffi/lib/libtvm_ffi.so .
  COMMAND ${CMAKE_COMMAND} -E touch fetched
  COMMENT "Fetching the peers' sources" VERBATIM)
add_custom_target(peer_sources DEPENDS fetched)

# Builds libNAME.so from peers/NAME.cu. The other arguments go to nvcc.
function(add_gpu_peer name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/peers/${name}.cu)
  add_custom_command(OUTPUT lib${name}.so DEPENDS ${source} peers/job.h ${requirements}
    COMMAND ${LANESORT_NVCC} -shared -cudart=static -O3 -DNDEBUG -Xfatbin=-compress-all
            -Xcompiler=-fPIC,-fvisibility=hidden -Xlinker=--exclude-libs,ALL,-s
            -o lib${name}.so ${source} ${ARGN}
    COMMENT "Building the peer ${name}" VERBATIM)
  add_custom_target(peer_${name} DEPENDS lib${name}.so)
  add_dependencies(peer_${name} peer_sources)
  add_dependencies(peers peer_${name})
endfunction()

set(data ${packages}/flashinfer/data)
set(cub -std=c++17 ${LANESORT_GENCODE} -I${data}/cccl/cub -I${data}/cccl/thrust
        -I${data}/cccl/libcudacxx/include)
foreach(name block_sort merge radix_sort segmented_sort top_k)
  add_gpu_peer(cub_${name} ${cub})
endforeach()
add_gpu_peer(flashinfer ${cub} -I${data}/include --use_fast_math --expt-relaxed-constexpr
             "-DPEER_VERSION=\"FlashInfer ${flashinfer_version}\"")

# These are built with SGLang's own flags, for Hopper alone.
set(jit ${packages}/sglang/kernels/jit)
set(hopper -std=c++20 --expt-relaxed-constexpr -gencode=arch=compute_90a,code=sm_90a)
foreach(name top_k moe_align)
  add_gpu_peer(sglang_${name} ${hopper} -DSGL_CUDA_ARCH=900 -I${jit}/include -I${jit}/csrc
               -I${packages}/tvm_ffi/include -L. -ltvm_ffi -Xlinker=-rpath,$ORIGIN
               "-DPEER_VERSION=\"SGLang ${sglang_version}\"")
endforeach()
set(vendor ${jit}/csrc/deep_select/vendor)
add_gpu_peer(deep_select ${hopper} --expt-extended-lambda --use_fast_math --ftz=false
             -Xptxas=--register-usage-level=10 -I${vendor} -I${vendor}/3rdparty/kerutils/include
             -I${data}/cutlass/include "-DPEER_VERSION=\"DeepSelect of SGLang ${sglang_version}\"")
