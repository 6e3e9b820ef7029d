"""Holds a CUDA stream still, so that a test of what waits for it does not depend on timing."""

import contextlib
import ctypes
import threading

PATIENCE_SECONDS = 30  # only a test that would otherwise hang waits this long


@contextlib.contextmanager
def closed(stream):
    """Work queued on the stream, given by its handle, starts only once the block ends."""
    libc, driver = ctypes.CDLL(None), ctypes.CDLL("libcuda.so.1")
    semaphore, handle = (ctypes.c_int64 * 8)(), ctypes.c_void_p(stream)
    assert libc.sem_init(semaphore, 0, 0) == 0
    assert driver.cuLaunchHostFunc(handle, libc.sem_wait, semaphore) == 0
    watchdog = threading.Timer(PATIENCE_SECONDS, libc.sem_post, [semaphore])
    watchdog.start()
    try:
        yield
    finally:
        watchdog.cancel()
        libc.sem_post(semaphore)
        driver.cuStreamSynchronize(handle)
