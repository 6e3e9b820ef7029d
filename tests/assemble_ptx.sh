#!/bin/sh
# Usage: assemble_ptx.sh PTXAS FOLDER
# Fails unless every kernel's PTX assembles. cmake/nvrtc.py lowers its version, and otherwise only a
# card with no machine code of its own would find an instruction that is too new for that.
set -eu
for ptx in "$2"/*.ptx; do
  "$1" -O0 -arch="$(sed -n 's/^\.target //p' "$ptx")" -o /dev/null "$ptx"
done
