#!/bin/sh
# Usage: amd_width.sh ROOT CLANG
# The headers must use an AMD target's true warp width, and refuse a logical warp that may be wider.
# Newer compilers have no macro for the width, and -U makes an older one like them.
set -eu
root=$1 clang=$2

# compile LANES FLAG...
compile() {
  lanes=$1
  shift
  "$clang" -x hip --cuda-device-only -nogpuinc -nogpulib -O2 -S -I"$root/include" "$@" -o - - 2>&1 <<END
#define LANESORT_NAME row
#define LANESORT_KEY int
#define LANESORT_ITEMS 1
#define LANESORT_LANES $lanes
#include <lanesort/warp.h>
__attribute__((global)) void width(int *to) { *to = 12300 + LS_WARP; }
END
}

for macro in -DUNCHANGED -U__AMDGCN_WAVEFRONT_SIZE; do
  compile 64 $macro --offload-arch=gfx90a | grep -q 0x304c
  compile 32 $macro --offload-arch=gfx1100 | grep -q 0x302c
  compile 32 $macro --offload-arch=gfx1100 -mwavefrontsize64 | grep -q 0x304c
  compile 64 $macro --offload-arch=gfx1100 | grep -q 'error.*width of the hardware warp'
done
compile 32 --offload-arch=amdgcnspirv -emit-llvm | grep -q 'call.*llvm.amdgcn.wavefrontsize'
compile 64 --offload-arch=amdgcnspirv -emit-llvm | grep -q 'error.*width of the hardware warp'
echo "$clang: the warp width is each AMD target's own"
