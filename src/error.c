#include "error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[512];

void ls_set_message(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
}

const char *lanesort_error_message(void) { return message; }
