/* The function that XLA calls for every operation on every platform. It touches no Python object,
 * since XLA calls it from threads of its own. _jax/lowering.py finds it by name. */
#include <stdio.h>

#include "call.h"

static ls_xla_error *fail(const ls_xla_frame *frame, int code, const char *cause) {
  char message[512];
  (void)snprintf(message, sizeof message, "lanesort: %s", cause);
  ls_xla_error_request request = {sizeof request, .message = message, .code = code};
  return frame->runtime->make_error(&request);
}

static ls_xla_error *error_of(const ls_xla_frame *frame, lanesort_status status) {
  if (status == LANESORT_OK) return NULL;
  int code = LS_XLA_INTERNAL;
  if (status == LANESORT_ERROR_MEMORY) code = LS_XLA_RESOURCE_EXHAUSTED;
  if (status == LANESORT_ERROR_TYPE || status == LANESORT_ERROR_ARGUMENT)
    code = LS_XLA_INVALID_ARGUMENT;
  return fail(frame, code, lanesort_error_message());
}

static lanesort_status run_parts(const ls_xla_call *call, lanesort_device device,
                                 lanesort_options options) {
  lanesort_status status = LANESORT_OK;
  for (int64_t part = 0; part < call->parts && status == LANESORT_OK; part++)
    status = ls_xla_run(call, part, device, options);
  return status;
}

/* XLA hands freed memory only to later work on its stream, so the workspace may go back as soon as
 * the kernels are queued. The ScratchAllocator of XLA's ffi.h does the same. */
static ls_xla_error *run_in_workspace(const ls_xla_frame *frame, const ls_xla_call *call,
                                      lanesort_device device, lanesort_options options) {
  ls_xla_allocate_request lent = {sizeof lent, .context = frame->context,
                                  .bytes = options.workspace_bytes, .alignment = 1};
  ls_xla_error *error = frame->runtime->allocate(&lent);
  if (error) return error;
  options.workspace = lent.memory;
  const lanesort_status status = run_parts(call, device, options);
  ls_xla_release_request returned = {sizeof returned, .context = frame->context,
                                     .bytes = lent.bytes, .memory = lent.memory};
  error = frame->runtime->release(&returned);
  return error ? error : error_of(frame, status);
}

/* XLA's ordinal is taken for CUDA's, which c_api.h does not promise. The library would refuse the
 * stream if it were not. */
static ls_xla_error *run_on_gpu(const ls_xla_frame *frame, const ls_xla_call *call) {
  ls_xla_device_request card = {sizeof card, .context = frame->context};
  ls_xla_stream_request queue = {sizeof queue, .context = frame->context};
  ls_xla_error *error = frame->runtime->get_device(&card);
  if (!error) error = frame->runtime->get_stream(&queue);
  if (error) return error;

  const lanesort_device device = lanesort_cuda(card.ordinal);
  lanesort_workspace_size size = {0};
  error = error_of(frame, ls_xla_run(call, 0, device, (lanesort_options){.query = &size}));
  if (error) return error;
  const lanesort_options options = {.stream = queue.stream, .workspace_bytes = size.bytes};
  return size.bytes ? run_in_workspace(frame, call, device, options)
                    : error_of(frame, run_parts(call, device, options));
}

/* XLA drops, without a word, a handler whose version is newer than its own or long out of date.
 * Minor versions only append to the ABI (c_api.h), so this one claims whichever the runtime has. An
 * early runtime does not show itself here, and takes 1.
 *
 * It claims no trait: a workspace that is borrowed for each run cannot be recorded in a graph. */
static void describe(const ls_xla_runtime *runtime, ls_xla_metadata *metadata) {
  const int minor = runtime ? runtime->version.minor : 1;
  metadata->version = (ls_xla_version){sizeof metadata->version, NULL, LS_XLA_MAJOR_VERSION, minor};
  metadata->traits = 0;
}

/* It is registered for the execute stage alone, the only one in which buffers may be touched
 * (c_api.h). No result is declared to alias an argument, so arguments are never written. */
LANESORT_API ls_xla_error *lanesort_xla_handler(const ls_xla_frame *frame) {
  if (frame->extension && frame->extension->kind == LS_XLA_METADATA_EXTENSION) {
    describe(frame->runtime, frame->extension->metadata);
    return NULL;
  }
  ls_xla_call call;
  const char *fault = ls_xla_read(frame, &call);
  if (fault) return fail(frame, LS_XLA_INVALID_ARGUMENT, fault);
  if (!call.parts) return NULL;
  if (call.words.on_gpu) return run_on_gpu(frame, &call);
  return error_of(frame, run_parts(&call, lanesort_cpu(), (lanesort_options){0}));
}
