/* How every layer reports a failure. */
#ifndef LS_ERROR_H
#define LS_ERROR_H

#include <lanesort.h>

/* Sets this thread's error message. */
void ls_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and gives `status`. */
#define LS_FAIL(status, ...) (ls_set_message(__VA_ARGS__), (status))

/* Returns from the caller if `call` fails. */
#define LS_TRY(call) \
  for (const lanesort_status ls_status = (call); ls_status != LANESORT_OK;) return ls_status

#endif
