#!/bin/sh
# Usage: abi.sh test|store, from the repository's root.
# The entry points alone make the ABI, so they are linked without the back ends.
set -eu

baseline=$PWD/tests/abi/lanesort.abi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Builds a copy of the sources, changed by a sed script, and describes its ABI in found.abi.
describe() {
  cp -r include src "$scratch"
  (
    cd "$scratch"
    sed -i "$1" include/lanesort.h src/api/*.c
    gcc -std=c11 -D_POSIX_C_SOURCE=200809L -g -fPIC -fvisibility=hidden -shared -Iinclude -Isrc \
      src/*.c src/api/*.c -o liblanesort.so
    abidw --exported-interfaces-only --drop-undefined-syms --no-architecture --no-comp-dir-path \
      --no-corpus-path --no-elf-needed --no-show-locs --type-id-style hash \
      --out-file found.abi liblanesort.so
  )
}

compare() { abidiff --harmless "$baseline" "$scratch/found.abi"; }

# must_catch WHAT SED_SCRIPT WORDS_OF_THE_REPORT
must_catch() {
  describe "$2"
  if compare > "$scratch/report" || ! grep -q "$3" "$scratch/report"; then
    cat "$scratch/report"
    echo "The check missed $1." >&2
    exit 1
  fi
  echo "The check catches $1."
}

describe ''
if [ "$1" = store ]; then
  cp "$scratch/found.abi" "$baseline"
  exit
fi
compare || {
  echo 'The C ABI changed. If old programs still work with it, run `make store-abi`.' >&2
  exit 1
}
echo 'The C ABI is that of the baseline.'
must_catch 'a changed struct' 's/\*starts, \*lengths;/*lengths, *starts;/' "starts' offset changed"
must_catch 'a changed enum value' 's/LANESORT_BF16 = 11/LANESORT_BF16 = 18/' "BF16' from value '11'"
must_catch 'a changed signature' 's/name, size_t size)/name, int size)/' 'lanesort_device_name'
