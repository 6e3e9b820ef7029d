/* The last part of every instance: forgets its parameters, so that another may follow. */
#undef LANESORT_NAME
#undef LANESORT_KEY
#undef LANESORT_KEY_TYPE
#undef LANESORT_LESS
#undef LANESORT_VALUE
#undef LANESORT_ITEMS
#undef LANESORT_LANES
#undef LANESORT_THREADS
#undef LANESORT_METHOD
#undef LANESORT_STABLE

#undef LS_TEAM
#undef LS_FUNCTION
#undef LS_KEY_BYTES
#undef LS_KEY_IS
#undef LS_LESS
#undef LS_HAS_STORAGE
#undef LS_NAN_RULE
