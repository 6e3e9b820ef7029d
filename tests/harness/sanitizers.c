/* The sanitizers' settings, which their run-time libraries ask for by these names. A report ends in
 * abort, so that the runner names the case and goes on. */

#define EXPORTED __attribute__((visibility("default")))

/* Finding uses after return would take a second stack, of megabytes, for each of the fibers. */
EXPORTED const char *__asan_default_options(void) {
  return "abort_on_error=1:allocator_may_return_null=1:detect_stack_use_after_return=0";
}

EXPORTED const char *__ubsan_default_options(void) { return "abort_on_error=1:print_stacktrace=1"; }
