/* The linker sends the library's dlopen and dlsym here. Each function that cuda_functions.def lists
 * needs a definition below. */
#include "faults/mock_cuda.h"

#include <cuda.h>
#include <stdio.h>
#include <string.h>

#include "faults/inject.h"
#include "harness/cards.h"

mock_driver mock;

enum { DEFAULT_SHARED_BYTES = 48 << 10, PORTABLE_CLUSTER_BLOCKS = 8 };

static int started, loads;
static int shared_bytes[LS_KERNEL_COUNT][2]; /* on each device; a kernel's handle points here */
static int named[LS_KERNEL_COUNT];           /* a library's at one of these */
static char contexts[MOCK_CONTEXTS], pools[2];

static CUresult refusal;

static int refuses(const char *name, int is_valid) {
  refusal = mock.is_forked ? CUDA_ERROR_NOT_INITIALIZED : (CUresult)mock.error;
  if (mock.is_forked || must_fail(name)) return 1;
  refusal = CUDA_ERROR_INVALID_VALUE;
  return !expect(started && is_valid, "%s was called in a wrong state, or with a bad argument",
                 name);
}

/* Opens every function but those that work before cuInit. */
#define REQUEST(valid) \
  if (refuses(__func__, !!(valid))) return refusal

static int exists(CUdevice device) { return device >= 0 && device <= mock.has_second_card; }

static const ls_gpu_limits *limits(void) { return &real_cards[mock.card].limits; }
static int architecture(void) {
  return mock.architecture ? mock.architecture : (int)limits()->architecture;
}
static int code(void) { return mock.code ? mock.code : architecture(); }
static int driver_version(void) { return mock.version ? mock.version : CUDA_VERSION; }

/* ---- Starting ---- */

CUresult cuDriverGetVersion(int *version) {
  if (must_fail(__func__)) return (CUresult)mock.error;
  if (mock.is_stub) return CUDA_ERROR_STUB_LIBRARY;
  *version = driver_version();
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "a planted fault";
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  started = 1;
  REQUEST(!flags);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  REQUEST(count);
  *count = 1 + mock.has_second_card;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index) {
  REQUEST(exists(index));
  *device = index;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  REQUEST(exists(device));
  (void)snprintf(name, (size_t)size, "a mock");
  return CUDA_SUCCESS;
}

static uint32_t attribute_of_card(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return mock.multiprocessors ? (uint32_t)mock.multiprocessors : limits()->multiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return limits()->block_threads;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return limits()->block_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return limits()->shared_bytes_per_sm;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return limits()->l2_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return limits()->grid_blocks;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return architecture() / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return architecture() % 10;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return (uint32_t)mock.reaches_host_memory;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return !mock.lacks_pools;
    default: return 0;
  }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  REQUEST(exists(device));
  *value = (int)attribute_of_card(attribute);
  return CUDA_SUCCESS;
}

/* ---- Contexts and streams ---- */

void *mock_context(int number) { return &contexts[number]; }
static int number_of(const void *context) { return (int)((const char *)context - contexts); }
static int current(void) { return mock.stack[mock.contexts - 1]; }
static int device_of(int context) { return context % 2; }

static int context_of(CUstream stream) {
  const int is_default = !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  return is_default ? current() : number_of(stream);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  REQUEST(exists(device));
  mock.retains++;
  *context = mock_context(PRIMARY_0 + device);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  REQUEST(context);
  *context = mock.contexts ? mock_context(current()) : NULL;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  REQUEST(mock.contexts);
  *device = device_of(current());
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  REQUEST(context && mock.contexts < COUNT_OF(mock.stack));
  mock.stack[mock.contexts++] = number_of(context);
  return CUDA_SUCCESS;
}

/* This and cuMemFreeAsync take effect even so: nothing could be done if they did not. */
CUresult cuCtxPopCurrent(CUcontext *context) {
  mock.contexts--;
  REQUEST(mock.contexts >= 0);
  *context = mock_context(mock.stack[mock.contexts]);
  return CUDA_SUCCESS;
}

/* It fails only for an unknown mode, so no fault is planted here. */
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  const CUstreamCaptureMode before = (CUstreamCaptureMode)mock.capture_mode;
  mock.capture_mode = (int)*mode;
  *mode = before;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  REQUEST(mock.contexts || (uintptr_t)stream > (uintptr_t)CU_STREAM_PER_THREAD);
  if (mock.hides_stream_contexts) return CUDA_ERROR_NOT_SUPPORTED;
  *context = mock_context(context_of(stream));
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  (void)stream;
  REQUEST(mock.contexts);
  *status = mock.capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  (void)stream;
  REQUEST(mock.contexts && !mock.capturing);
  mock.waits++;
  mock.is_busy = 0;
  return CUDA_SUCCESS;
}

/* ---- Kernels ---- */

static int is_relaxed(void) { return mock.capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED; }

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, CUlibraryOption *options,
                           void **values, unsigned count) {
  (void)jit_options, (void)jit_values, (void)options, (void)values;
  REQUEST(image && !jit_count && !count && is_relaxed() && loads < LS_KERNEL_COUNT);
  *library = (CUlibrary)&named[loads++];
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
  int number = 0;
  while (number < LS_KERNEL_COUNT && strcmp(ls_instances[number].name, name) != 0) number++;
  REQUEST(library && number < LS_KERNEL_COUNT);
  *(int *)library = 1;
  shared_bytes[number][0] = shared_bytes[number][1] = DEFAULT_SHARED_BYTES;
  *kernel = (CUkernel)shared_bytes[number];
  return CUDA_SUCCESS;
}

int mock_unused_libraries(void) {
  int unused = 0;
  for (int i = 0; i < loads; i++) unused += !named[i];
  return unused;
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
  REQUEST(kernel && mock.contexts && is_relaxed());
  *function = (CUfunction)kernel;
  return CUDA_SUCCESS;
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  REQUEST(kernel && exists(device) && (uint32_t)value <= limits()->block_shared_bytes);
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) ((int *)kernel)[device] = value;
  return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  REQUEST(kernel && exists(device));
  *value = attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION ? code() : 0;
  return CUDA_SUCCESS;
}

static const CUlaunchAttributeValue *find_attribute(const CUlaunchConfig *config,
                                                    CUlaunchAttributeID id) {
  for (unsigned i = 0; i < config->numAttrs; i++) {
    if (config->attrs[i].id == id) return &config->attrs[i].value;
  }
  return NULL;
}

/* The launch bound that a kernel was compiled with. */
static unsigned most_threads(const ls_instance *instance) {
  static const char *const halved[] = {"distribution_", "sample_splitters", "sample_partition",
                                       "sample_bucket", "segmented_pairs",  "ranks_keep"};
  for (int i = 0; i < COUNT_OF(halved) && code() >= 120 && instance->items > 4; i++) {
    if (strstr(instance->name, halved[i])) return 512;
  }
  return instance->threads;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra) {
  int(*allowed)[2] = (int(*)[2])function;
  const int early = !!find_attribute(config, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  const CUlaunchAttributeValue *cluster =
      find_attribute(config, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  const unsigned cluster_blocks = cluster ? cluster->clusterDim.x : 1;
  REQUEST(mock.contexts && allowed && arguments && !extra && config->gridDimX &&
          config->blockDimX - 1 < most_threads(&ls_instances[allowed - shared_bytes]) &&
          (int)config->sharedMemBytes <= (*allowed)[device_of(context_of(config->hStream))] &&
          (!config->numAttrs || code() >= 90) &&
          !(early && mock.capturing && driver_version() < 12030) &&
          cluster_blocks - 1 < PORTABLE_CLUSTER_BLOCKS && config->gridDimX % cluster_blocks == 0);
  if (cluster && mock.holds_no_cluster) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  const uint64_t facts[] = {(uint64_t)(allowed - shared_bytes), config->gridDimX, config->blockDimX,
                            config->sharedMemBytes, config->numAttrs};
  for (int i = 0; i < COUNT_OF(facts); i++)
    mock.launches.digest = random_word(&(random_bits){mock.launches.digest + facts[i]});
  mock.launches.reached[facts[0]] = 1;
  mock.launches.context = context_of(config->hStream);
  mock.launches.count++;
  mock.launches.early += early;
  mock.launches.clustered += cluster != NULL;
  mock.is_busy = 1;
  return CUDA_SUCCESS;
}

/* ---- Memory ---- */

static const CUdeviceptr workspace_address = (CUdeviceptr)1 << 46;
static CUstream allocating_stream;

/* During a capture it knows no pointer, as if the graph had allocated them all. */
CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr pointer) {
  if (mock.capturing) return CUDA_ERROR_INVALID_VALUE;
  const int asks_owner = attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
  REQUEST(mock.contexts && (asks_owner || attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER));
  if (mock.memory == PAGEABLE) return CUDA_ERROR_INVALID_VALUE;
  const int owner = mock.memory == ONLY_ON_1;
  if (asks_owner) {
    *(int *)value = owner;
    return CUDA_SUCCESS;
  }
  if (mock.memory >= ONLY_ON_0 && owner != device_of(current())) return CUDA_ERROR_INVALID_VALUE;
  *(CUdeviceptr *)value = mock.memory == REGISTERED ? pointer + 4096 : pointer;
  return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  REQUEST(exists(properties->location.id) && is_relaxed() && !mock.lacks_pools);
  mock.pools++;
  *pool = (CUmemoryPool)&pools[properties->location.id];
  return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  REQUEST(pool && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD && value);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  REQUEST(mock.contexts && bytes && is_relaxed() &&
          (char *)pool == &pools[device_of(context_of(stream))]);
  mock.allocations++;
  allocating_stream = stream;
  *address = workspace_address;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  mock.allocations--;
  REQUEST(mock.contexts && address == workspace_address && mock.allocations >= 0 &&
          stream == allocating_stream);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  REQUEST(mock.contexts && bytes && is_relaxed() && !mock.capturing);
  if (mock.is_full) return CUDA_ERROR_OUT_OF_MEMORY;
  mock.allocations++;
  *address = workspace_address;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  mock.allocations--;
  REQUEST(mock.contexts && address == workspace_address && is_relaxed() && !mock.is_busy);
  return CUDA_SUCCESS;
}

/* ---- Loading ---- */

#define TEXT(x) #x
#define EXPANDED_TEXT(x) TEXT(x)

void *__wrap_dlopen(const char *name, int flags) {
  (void)flags;
  return strcmp(name, "libcuda.so.1") != 0 || must_fail("dlopen") ? NULL : &mock;
}

void *__wrap_dlsym(void *library, const char *symbol) {
  if (library != &mock || (!mock.finds_symbols && must_fail("dlsym"))) return NULL;
#define LS_CUDA_FUNCTION(name) \
  if (!strcmp(symbol, EXPANDED_TEXT(name))) return (void *)(name);
#include "gpu/driver/cuda_functions.def"
#undef LS_CUDA_FUNCTION
  return NULL;
}
