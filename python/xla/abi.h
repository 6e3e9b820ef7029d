/* As much of the C ABI of XLA's foreign function interface as the handler uses, so that building
 * needs no JAX. A struct that XLA owns is declared only as far as its last member of use here.
 * tests/python/test_jax_abi.py holds all of this against the header in jaxlib. */
#ifndef LS_XLA_ABI_H
#define LS_XLA_ABI_H

#include <stddef.h>
#include <stdint.h>

enum { LS_XLA_MAJOR_VERSION = 0, LS_XLA_METADATA_EXTENSION = 1, LS_XLA_ARRAY_ATTRIBUTE = 1 };
enum { LS_XLA_S64 = 5 };
enum { LS_XLA_INVALID_ARGUMENT = 3, LS_XLA_RESOURCE_EXHAUSTED = 8, LS_XLA_INTERNAL = 13 };

/* Opaque. NULL means success, and XLA takes over an error that the handler returns. */
typedef struct ls_xla_error ls_xla_error;

/* ---- What XLA asks of a handler when it is registered ---- */

typedef struct ls_xla_version {
  size_t size;
  void *extension;
  int major, minor;
} ls_xla_version;

typedef struct ls_xla_metadata {
  size_t size;
  ls_xla_version version;
  uint32_t traits;
} ls_xla_metadata;

typedef struct ls_xla_extension {
  size_t size;
  int kind;
  void *next;
  ls_xla_metadata *metadata; /* only in a LS_XLA_METADATA_EXTENSION */
} ls_xla_extension;

/* ---- What a handler may ask of XLA ---- */

typedef struct ls_xla_error_request {
  size_t size;
  void *extension;
  const char *message;
  int code;
} ls_xla_error_request;

typedef struct ls_xla_stream_request {
  size_t size;
  void *extension, *context, *stream;
} ls_xla_stream_request;

typedef struct ls_xla_device_request {
  size_t size;
  void *extension, *context;
  int32_t ordinal;
} ls_xla_device_request;

typedef struct ls_xla_allocate_request {
  size_t size;
  void *extension, *context;
  size_t bytes, alignment;
  void *memory;
} ls_xla_allocate_request;

typedef struct ls_xla_release_request {
  size_t size;
  void *extension, *context;
  size_t bytes;
  void *memory;
} ls_xla_release_request;

typedef struct ls_xla_runtime {
  size_t size;
  void *extension;
  ls_xla_version version;
  void *internal;
  ls_xla_error *(*make_error)(ls_xla_error_request *);
  void *unused_1[3];
  ls_xla_error *(*get_stream)(ls_xla_stream_request *);
  void *unused_2[4];
  ls_xla_error *(*allocate)(ls_xla_allocate_request *);
  ls_xla_error *(*release)(ls_xla_release_request *);
  void *unused_3[6];
  ls_xla_error *(*get_device)(ls_xla_device_request *);
} ls_xla_runtime;

/* ---- A call ---- */

/* Dense, with the last axis fastest: the layout that jax.ffi.ffi_lowering asks for by default. */
typedef struct ls_xla_buffer {
  size_t size;
  void *extension;
  int type;
  void *data;
  int64_t rank;
  const int64_t *shape;
} ls_xla_buffer;

typedef struct ls_xla_buffers {
  size_t size;
  void *extension;
  int64_t count;
  const int *kinds;
  ls_xla_buffer *const *items;
} ls_xla_buffers;

typedef struct ls_xla_array {
  int type;
  size_t count;
  const void *data;
} ls_xla_array;

typedef struct ls_xla_attributes {
  size_t size;
  void *extension;
  int64_t count;
  const int *kinds;
  const void *names;
  void *const *items;
} ls_xla_attributes;

typedef struct ls_xla_frame {
  size_t size;
  ls_xla_extension *extension;
  const ls_xla_runtime *runtime;
  void *context;
  int stage;
  ls_xla_buffers arguments, results;
  ls_xla_attributes attributes;
} ls_xla_frame;

#endif
