/* The entry points that ask about the library and its devices. */
#include <stdio.h>

#include "api/view.h"
#include "cpu/cpu.h"
#include "error.h"
#include "gpu/driver/driver.h"

#define TEXT(x) #x
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *lanesort_version(void) {
  return VERSION(LANESORT_VERSION_MAJOR, LANESORT_VERSION_MINOR, LANESORT_VERSION_PATCH);
}

/* Loads the first `kernels` instances, and finds the device's name. */
static lanesort_status load(lanesort_device device, int kernels, const char **name) {
  LS_TRY(ls_check_device("device", device));
  if (device.kind == LANESORT_CPU) {
    *name = ls_cpu_name();
    return LANESORT_OK;
  }
  ls_gpu gpu;
  LS_TRY(ls_gpu_open(&gpu, device.index, NULL));
  *name = gpu.name;
  lanesort_status status = LANESORT_OK;
  for (int kernel = 0; kernel < kernels && status == LANESORT_OK; kernel++)
    status = ls_gpu_load(&gpu, (ls_kernel)kernel);
  ls_gpu_close(&gpu);
  return status;
}

lanesort_status lanesort_device_name(lanesort_device device, char *name, size_t size) {
  const char *found;
  LS_TRY(load(device, 1, &found)); /* one kernel shows that there is code for this card */
  if (name) (void)snprintf(name, size, "%s", found);
  return LANESORT_OK;
}

lanesort_status lanesort_preload(lanesort_device device) {
  const char *name;
  return load(device, LS_KERNEL_COUNT, &name);
}
