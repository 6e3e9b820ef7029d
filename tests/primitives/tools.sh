#!/bin/sh
# Usage: tools.sh ROOT SEARCH TABULATE
# The tables in the headers are those that found.txt gives, and the search still finds a best network.
set -eu
"$3" < "$1/tools/networks/found.txt" | cmp - "$1/include/lanesort/detail/network_tables.h"
"$2" 10 29 | grep '^10 29 '
