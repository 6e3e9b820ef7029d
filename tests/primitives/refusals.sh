#!/bin/sh
# Usage: refusals.sh ROOT CC
# Unsupported parameters must fail to compile, with a message that says what is wrong.
set -u
root=$1 cc=$2 failures=0

# compile HEADER PARAMETER=VALUE...; later parameters replace earlier ones.
compile() {
  header=$1
  shift
  {
    echo 'typedef struct two { int part[2]; } two; typedef struct nine { int part[9]; } nine;'
    for setting in NAME=tile KEY=float ITEMS=4 LANES=32 THREADS=64 "$@"; do
      echo "#undef LANESORT_${setting%%[=(]*}"
      [ -z "${setting#*=}" ] || echo "#define LANESORT_${setting%%=*} ${setting#*=}"
    done
    echo "#include <lanesort/$header.h>"
  } | $cc -std=c11 -pedantic-errors -fsyntax-only -DLS_EMULATOR -I"$root/include" \
    -I"$root/tests/emulator" -x c - 2>&1
}

refuses() {
  message=$1
  shift
  output=$(compile "$@") || if echo "$output" | grep -q "error.*lanesort: .*$message"; then return; fi
  echo "FAILED: $* is not refused with \"$message\""
  failures=$((failures + 1))
}

for header in thread warp block; do
  compile $header || failures=$((failures + 1))
  refuses 'ITEMS must be 1 to 64' $header ITEMS=65
done
refuses 'ITEMS must be 1 to 64' thread ITEMS=0
refuses 'define LANESORT_KEY and' thread KEY=
refuses 'needs a LANESORT_KEY_TYPE or' thread KEY=two
refuses 'needs a LANESORT_KEY_TYPE or' thread 'KEY=long double'
refuses 'as wide as' thread KEY_TYPE=LANESORT_F16
refuses 'must be a key type' thread KEY=two KEY_TYPE=LANESORT_C64
refuses 'not both' thread KEY_TYPE=LANESORT_F32 'LESS(a,b)=a<b'
refuses 'KEY must have at most 32 bytes' thread KEY=nine 'LESS(a,b)=0'
refuses 'VALUE must have at most 32 bytes' thread VALUE=nine
refuses 'AUTO or BOSE_NELSON' thread METHOD=LANESORT_METHOD_RADIX
refuses 'needs LANESORT_LANES' warp LANES=
refuses 'power of two' warp LANES=1
refuses 'power of two' warp LANES=24
refuses 'power of two' warp LANES=128
refuses 'AUTO or BITONIC' warp METHOD=LANESORT_METHOD_MERGE
refuses 'needs LANESORT_THREADS' block THREADS=
refuses 'multiple of 32' block THREADS=48
refuses 'multiple of 32' block THREADS=1056
refuses 'at most 32768 items' block THREADS=1024 ITEMS=33
refuses 'MERGE or RADIX' block METHOD=LANESORT_METHOD_BOSE_NELSON
refuses 'takes no LANESORT_LESS' block METHOD=LANESORT_METHOD_RADIX 'LESS(a,b)=a<b'
[ $failures = 0 ]
