#!/bin/sh
# Usage: amd.sh ROOT CLANG ARCHITECTURE LANES SHARD
# Compiles a share of the instances, and the veneer, for an AMD GPU; nothing is run. A compiler can
# succeed and emit nothing, so this looks for kernels, their warp width, and their use of registers.
set -eu
assembly=$(mktemp)
trap 'rm -f "$assembly"' EXIT

for source in instances.c veneer.cpp; do
  "$2" -x hip --cuda-device-only --offload-arch="$3" -nogpuinc -nogpulib -O2 -S -Wall -Wextra -Werror \
    -I"$1/include" -DSHARDS=9 -DSHARD="$5" -o "$assembly" "$1/tests/primitives/$source"
  kernels=$(grep -c "\.wavefront_size: *$4\$" "$assembly")
  in_registers=$(grep -c '\.private_segment_fixed_size: *0$' "$assembly")
  echo "$3: $source has $kernels kernels of $4 lanes, $in_registers of them wholly in registers"
  [ "$kernels" = "$in_registers" ]
  grep -q ds_bpermute "$assembly"
done
