# Turns LANESORT_ARCHITECTURES into the compiler's flags, LANESORT_GENCODE. Sets LANESORT_CARDS to
# the architectures of this machine's cards.

set(LANESORT_ARCHITECTURES "$ENV{LANESORT_ARCHITECTURES}" CACHE STRING
    "GPU architectures, such as 75-virtual;80;90, or all; empty for those of this machine's cards")

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                OUTPUT_VARIABLE listing ERROR_QUIET)
string(REPLACE . "" listing "${listing}")
string(REPLACE "\n" ";" listing "${listing}")
set(LANESORT_CARDS)
foreach(card IN LISTS listing)
  if(card IN_LIST known_architectures)
    list(APPEND LANESORT_CARDS ${card})
  endif()
endforeach()

if(LANESORT_ARCHITECTURES STREQUAL all)
  set(architectures 75 80 90 90-virtual 100 120) # the PTX serves sm_110, and cards to come
elseif(LANESORT_ARCHITECTURES)
  set(architectures ${LANESORT_ARCHITECTURES})
elseif(LANESORT_CARDS)
  set(architectures ${LANESORT_CARDS})
else()
  set(architectures 75-virtual 90) # every card, in a third of the time that `all` takes
endif()
list(REMOVE_DUPLICATES architectures)
list(SORT architectures COMPARE NATURAL)

set(LANESORT_GENCODE)
foreach(architecture IN LISTS architectures)
  string(REGEX REPLACE "-virtual$" "" number ${architecture})
  if(NOT number IN_LIST known_architectures)
    message(FATAL_ERROR "lanesort: LANESORT_ARCHITECTURES holds ${architecture}, and must be all or "
                        "some of ${known_architectures}, each with or without -virtual")
  elseif(number STREQUAL architecture)
    list(APPEND LANESORT_GENCODE -gencode=arch=compute_${number},code=sm_${number})
  else()
    list(APPEND LANESORT_GENCODE -gencode=arch=compute_${number},code=compute_${number})
  endif()
endforeach()
if(NOT 90-virtual IN_LIST architectures) # no kernel uses a later instruction
  list(APPEND LANESORT_GENCODE -gencode=arch=compute_${number},code=compute_${number}) # the newest
endif()
list(REMOVE_DUPLICATES LANESORT_GENCODE)
message(STATUS "lanesort: kernels for ${architectures} by ${compiler_name}")
