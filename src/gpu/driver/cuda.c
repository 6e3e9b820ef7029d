/* driver.h on the CUDA driver, which is loaded at run time so that one binary works with or without
 * a GPU. Devices, kernels and pools are set up on first use and kept for the life of the process.
 * That rests on what cuda.h says: a CUkernel has no context, its attributes are the device's, and
 * no context owns a pool's memory. Names in brackets are the entries of cuda.h that say more. */
#undef CUDA_API_PER_THREAD_DEFAULT_STREAM /* a parent project's would change what NULL means */
#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "error.h"
#include "gpu/driver/cuda_images.h"
#include "gpu/driver/driver.h"

#define TEXT(x) #x
#define EXPANDED_TEXT(x) TEXT(x)

/* ---- The driver ---- */

/* A pool keeps this much between calls; more goes back to the system at the next wait. */
enum { POOL_KEEPS_BYTES = 64 << 20 };

/* An older driver cannot capture a launch that starts early. */
enum { EARLY_START_MIN_VERSION = 12030 };

typedef struct card {
  atomic_bool described, loaded[LS_KERNEL_COUNT];
  _Atomic(CUcontext) primary;
  _Atomic(CUmemoryPool) pool;
  CUdevice device;
  ls_gpu_limits limits;
  uint32_t reaches_host_memory, has_pools;
  int ptx_version[LS_KERNEL_COUNT]; /* kernels built for 90 or later can start early */
  char name[128];
} card;

static struct {
#define LS_CUDA_FUNCTION(name) __typeof__(name) *(name);
#include "gpu/driver/cuda_functions.def"
#undef LS_CUDA_FUNCTION
} cuda;

static pthread_once_t start_once = PTHREAD_ONCE_INIT;
static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER;
static char why_not[400]; /* empty if the driver started */
static int version, card_count;
static card *cards;
static CUlibrary libraries[LS_KERNEL_COUNT];
static CUkernel kernels[LS_KERNEL_COUNT];

static const char *describe(CUresult result) {
  /* cuInit comes first, so there is one way to get this (Triton's pull request 10443). */
  if (result == CUDA_ERROR_NOT_INITIALIZED)
    return "a process forked after CUDA began cannot use it";
  const char *text = NULL;
  cuda.cuGetErrorString(result, &text);
  return text ? text : "unknown error";
}

static lanesort_status check(CUresult result, const char *doing) {
  switch (result) {
    case CUDA_SUCCESS: return LANESORT_OK;
    case CUDA_ERROR_OUT_OF_MEMORY:
      return LS_FAIL(LANESORT_ERROR_MEMORY, "out of GPU memory while %s", doing);
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return LS_FAIL(LANESORT_ERROR_NO_GPU,
                     "this lanesort has no kernels for the card: set LANESORT_ARCHITECTURES");
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return LS_FAIL(LANESORT_ERROR_NO_GPU, "the CUDA driver is too old for lanesort's kernels");
    default:
      return LS_FAIL(LANESORT_ERROR_DRIVER, "the CUDA driver failed while %s: %s (%d)", doing,
                     describe(result), (int)result);
  }
}

static void start(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) {
    (void)snprintf(why_not, sizeof why_not, "no CUDA driver: %s", dlerror());
    return;
  }
  int complete = 1;
#define LS_CUDA_FUNCTION(name) \
  complete &= (*(void **)&cuda.name = dlsym(library, EXPANDED_TEXT(name))) != NULL;
#include "gpu/driver/cuda_functions.def"
#undef LS_CUDA_FUNCTION
  if (cuda.cuDriverGetVersion && cuda.cuDriverGetVersion(&version) == CUDA_ERROR_STUB_LIBRARY) {
    (void)snprintf(why_not, sizeof why_not, "no CUDA driver: libcuda.so.1 is the toolkit's stub");
    return;
  }
  if (!complete || version / 1000 < CUDA_VERSION / 1000) {
    (void)snprintf(why_not, sizeof why_not,
                   "the CUDA driver is too old: it serves CUDA %d.%d, and this lanesort needs %d",
                   version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
    return;
  }
  CUresult result = cuda.cuInit(0);
  if (!result) result = cuda.cuDeviceGetCount(&card_count);
  if (!result && !(cards = calloc((size_t)card_count + 1, sizeof *cards)))
    result = CUDA_ERROR_OUT_OF_MEMORY;
  if (result)
    (void)snprintf(why_not, sizeof why_not, "the CUDA driver did not start: %s", describe(result));
}

/* ---- First uses ---- */

/* Any thread's graph capture forbids some calls, which are safe here since they touch only the
 * library's own state. The relaxed mode lifts that ban
 * [cuThreadExchangeStreamCaptureMode]. Returns the thread's previous mode. */
static CUstreamCaptureMode set_capture_mode(CUstreamCaptureMode mode) {
  cuda.cuThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

/* Runs a step one thread at a time. */
static CUresult set_up(CUresult (*step)(card *, int), card *on, int argument) {
  pthread_mutex_lock(&setup_lock);
  const CUstreamCaptureMode mode = set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
  const CUresult result = step(on, argument);
  set_capture_mode(mode);
  pthread_mutex_unlock(&setup_lock);
  return result;
}

static CUresult describe_card(card *on, int index) {
  if (on->described) return CUDA_SUCCESS;
  ls_gpu_limits *limits = &on->limits;
  uint32_t major = 0, minor = 0;
  const struct {
    CUdevice_attribute attribute;
    uint32_t *value;
  } asked[] = {
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &limits->multiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &limits->block_threads},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &limits->block_shared_bytes},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &limits->grid_blocks},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &limits->shared_bytes_per_sm},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &limits->l2_bytes},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, &on->has_pools},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &on->reaches_host_memory}};
  CUresult result = cuda.cuDeviceGet(&on->device, index);
  if (!result) result = cuda.cuDeviceGetName(on->name, sizeof on->name, on->device);
  for (size_t i = 0; i < sizeof asked / sizeof *asked && !result; i++)
    result = cuda.cuDeviceGetAttribute((int *)asked[i].value, asked[i].attribute, on->device);
  limits->architecture = 10 * major + minor;
  limits->tuning = ls_tuning_for(limits);
  on->described = !result;
  return result;
}

static CUresult retain_context(card *on, int index) {
  (void)index;
  CUcontext context = on->primary;
  const CUresult result =
      context ? CUDA_SUCCESS : cuda.cuDevicePrimaryCtxRetain(&context, on->device);
  if (!result) on->primary = context;
  return result;
}

/* A library loads lazily, and asking for the function forces it [cuLibraryLoadData]. A kernel may
 * have all of a block's shared memory only if none of it is static [cuKernelSetAttribute]. */
static CUresult load_kernel(card *on, int kernel) {
  if (on->loaded[kernel]) return CUDA_SUCCESS;
  CUresult result = CUDA_SUCCESS;
  CUfunction function;
  if (!libraries[kernel])
    result =
        cuda.cuLibraryLoadData(&libraries[kernel], images[kernel], NULL, NULL, 0, NULL, NULL, 0);
  if (!result && !kernels[kernel])
    result =
        cuda.cuLibraryGetKernel(&kernels[kernel], libraries[kernel], ls_instances[kernel].name);
  if (!result) result = cuda.cuKernelGetFunction(&function, kernels[kernel]);
  if (!result)
    result =
        cuda.cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  (int)on->limits.block_shared_bytes, kernels[kernel], on->device);
  if (!result)
    result = cuda.cuKernelGetAttribute(&on->ptx_version[kernel], CU_FUNC_ATTRIBUTE_PTX_VERSION,
                                       kernels[kernel], on->device);
  on->loaded[kernel] = !result;
  return result;
}

static CUresult create_pool(card *on, int index) {
  if (on->pool) return CUDA_SUCCESS;
  const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {CU_MEM_LOCATION_TYPE_DEVICE, index}};
  cuuint64_t keep = POOL_KEEPS_BYTES;
  CUmemoryPool pool;
  const CUresult result = cuda.cuMemPoolCreate(&pool, &properties);
  if (result) return result;
  on->pool = pool;
  return cuda.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
}

/* ---- Contexts ---- */

static lanesort_status enter(ls_gpu *gpu, CUcontext context) {
  LS_TRY(check(cuda.cuCtxPushCurrent(context), "entering the device's context"));
  gpu->switched = 1;
  return LANESORT_OK;
}

/* A default stream is the current context's. The thread's own serves if it is on this device. */
static lanesort_status enter_device(ls_gpu *gpu, card *on, CUcontext current) {
  CUdevice device;
  if (current && !cuda.cuCtxGetDevice(&device) && device == on->device) return LANESORT_OK;
  if (!on->primary) LS_TRY(check(set_up(retain_context, on, gpu->index), "creating a context"));
  return enter(gpu, on->primary);
}

/* Any other stream runs kernels in its own context, whatever is current [cuLaunchKernelEx].
 * cuStreamGetDevice would be shorter, but a capture forbids it (CCCL's pull request 9119). */
static lanesort_status enter_stream(ls_gpu *gpu, card *on, CUcontext current) {
  CUcontext context;
  CUdevice device;
  const CUresult result = cuda.cuStreamGetCtx(gpu->stream, &context);
  if (result == CUDA_ERROR_NOT_SUPPORTED) return enter_device(gpu, on, current);
  LS_TRY(check(result, "finding the context of options.stream"));
  if (context != current) LS_TRY(enter(gpu, context));
  LS_TRY(check(cuda.cuCtxGetDevice(&device), "finding the device of options.stream"));
  if (device == on->device) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.stream %p is not a stream of device cuda:%d",
                 gpu->stream, gpu->index);
}

/* ---- driver.h ---- */

lanesort_status ls_gpu_open(ls_gpu *gpu, int32_t index, void *stream) {
  pthread_once(&start_once, start);
  if (*why_not) return LS_FAIL(LANESORT_ERROR_NO_GPU, "%s", why_not);
  if (index >= card_count)
    return LS_FAIL(LANESORT_ERROR_NO_GPU, "no device cuda:%d: the CUDA driver sees %d", index,
                   card_count);
  /* This comes first to stop a forked child, in which `setup_lock` may be held for ever. */
  CUcontext current = NULL;
  LS_TRY(check(cuda.cuCtxGetCurrent(&current), "finding the current context"));
  card *on = &cards[index];
  if (!on->described) LS_TRY(check(set_up(describe_card, on, index), "describing the device"));
  *gpu = (ls_gpu){.limits = on->limits, .name = on->name, .index = index, .stream = stream};

  const int is_default = !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  const lanesort_status status =
      is_default ? enter_device(gpu, on, current) : enter_stream(gpu, on, current);
  if (status != LANESORT_OK) ls_gpu_close(gpu);
  return status;
}

void ls_gpu_close(const ls_gpu *gpu) {
  CUcontext context;
  if (gpu->switched) cuda.cuCtxPopCurrent(&context);
}

/* The driver gives the address by which the current context's kernels reach memory, be it managed,
 * pinned or a peer's, and INVALID_VALUE if there is none. For registered or write-combined host
 * memory, that may not be the host's address [cuPointerGetAttribute]. */
lanesort_status ls_gpu_check_memory(const ls_gpu *gpu, const char *name, const void *memory) {
  const uint32_t reaches_host_memory = cards[gpu->index].reaches_host_memory;
  if (reaches_host_memory && card_count == 1) return LANESORT_OK;
  const CUdeviceptr address = (uintptr_t)memory;
  CUdeviceptr mapped = 0;
  CUresult result =
      cuda.cuPointerGetAttribute(&mapped, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
  if (!result && (mapped == address || reaches_host_memory)) return LANESORT_OK;
  if (!result)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is at %p, which device cuda:%d reaches only as %p",
                   name, memory, gpu->index, (void *)(uintptr_t)mapped);
  if (result != CUDA_ERROR_INVALID_VALUE) return check(result, "looking up a pointer");

  /* What a graph allocates is not mapped until the graph runs. */
  CUstreamCaptureStatus capture;
  LS_TRY(check(cuda.cuStreamIsCapturing(gpu->stream, &capture), "looking at the stream"));
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE) return LANESORT_OK;

  int owner = -1;
  result = cuda.cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
  if (!result && owner >= 0 && owner != gpu->index)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "%s at %p is memory of cuda:%d, which device cuda:%d cannot reach", name, memory,
                   owner, gpu->index);
  if (reaches_host_memory) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s at %p is not memory that device cuda:%d can reach",
                 name, memory, gpu->index);
}

lanesort_status ls_gpu_load(const ls_gpu *gpu, ls_kernel kernel) {
  card *on = &cards[gpu->index];
  if (on->loaded[kernel]) return LANESORT_OK;
  return check(set_up(load_kernel, on, (int)kernel), "loading a kernel");
}

static CUresult launch_kernel(const ls_gpu *gpu, ls_launch launch, uint32_t cluster_blocks,
                              const void *params) {
  void *arguments[] = {(void *)params};
  CUlaunchAttribute attributes[] = {
      {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
       .value.programmaticStreamSerializationAllowed = 1},
      {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {cluster_blocks, 1, 1}}};
  const CUlaunchConfig config = {launch.blocks * cluster_blocks,
                                 1,
                                 1,
                                 launch.threads,
                                 1,
                                 1,
                                 launch.shared_bytes,
                                 gpu->stream,
                                 attributes + !launch.dependent,
                                 (launch.dependent != 0) + (cluster_blocks > 1)};
  return cuda.cuLaunchKernelEx(&config, (CUfunction)kernels[launch.kernel], arguments, NULL);
}

/* Code for a card before sm_90 knows no clusters, and cannot wait for the kernel before, as one
 * that starts early must. A small share of a card may not hold a cluster [cuLaunchKernelEx]. */
lanesort_status ls_gpu_launch_clusters(const ls_gpu *gpu, ls_launch launch, uint32_t cluster_blocks,
                                       const void *params) {
  LS_TRY(ls_gpu_load(gpu, launch.kernel));
  if (cards[gpu->index].ptx_version[launch.kernel] < LS_CLUSTER_ARCHITECTURE) {
    launch.dependent = 0;
    cluster_blocks = 1;
  }
  if (version < EARLY_START_MIN_VERSION) launch.dependent = 0;
  CUresult result = launch_kernel(gpu, launch, cluster_blocks, params);
  if (result == CUDA_ERROR_INVALID_CLUSTER_SIZE) result = launch_kernel(gpu, launch, 1, params);
  return check(result, "launching a kernel");
}

/* In a capture, this and ls_gpu_free add nodes, and the graph owns the memory
 * [cuMemAllocFromPoolAsync]. Some virtual GPUs have no pools, and so no memory in stream order. */
lanesort_status ls_gpu_allocate(const ls_gpu *gpu, size_t bytes, void **memory) {
  card *on = &cards[gpu->index];
  if (!on->has_pools) {
    CUstreamCaptureStatus capture;
    LS_TRY(check(cuda.cuStreamIsCapturing(gpu->stream, &capture), "looking at the stream"));
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
      return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                     "cuda:%d has no memory pools, so a captured call needs options.workspace",
                     gpu->index);
  } else if (!on->pool) {
    LS_TRY(check(set_up(create_pool, on, gpu->index), "creating a pool, for want of a workspace"));
  }
  CUdeviceptr address;
  const CUstreamCaptureMode mode = set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
  const CUresult result = on->has_pools
                              ? cuda.cuMemAllocFromPoolAsync(&address, bytes, on->pool, gpu->stream)
                              : cuda.cuMemAlloc(&address, bytes);
  set_capture_mode(mode);
  LS_TRY(check(result, "allocating the workspace"));
  *memory = (void *)(uintptr_t)address;
  return LANESORT_OK;
}

void ls_gpu_free(const ls_gpu *gpu, void *memory) {
  const CUstreamCaptureMode mode = set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
  if (cards[gpu->index].has_pools) {
    cuda.cuMemFreeAsync((uintptr_t)memory, gpu->stream);
  } else {
    cuda.cuStreamSynchronize(gpu->stream);
    cuda.cuMemFree((uintptr_t)memory);
  }
  set_capture_mode(mode);
}
