#!/bin/sh
# Usage: includes.sh ROOT
# Fails, and tsort names the circle, if modules of src/ and include/ include each other. A module is
# a .c file together with the header of its name.
set -eu
cd "$1"
find src include -type f | xargs grep -H '^# *include' | tr ':<>"' '    ' |
  while read -r file _ name _; do
    for header in "${file%/*}/$name" "src/$name" "include/$name"; do
      if [ -f "$header" ]; then
        echo "${file%.*} ${header%.*}"
        break
      fi
    done
  done | sed -E ':up; s|[^/ ]+/\.\./||; t up' | tsort >/dev/null
