"""Runs scripts in new processes, forked from one that has imported PyTorch but not lanesort.

Those imports take far longer than the scripts do, and this way are paid for once.
"""

import gc
import multiprocessing
import multiprocessing.connection
import os
import runpy
import sys

_CONTEXT = multiprocessing.get_context("forkserver")


def _run(script, arguments, environment):
    assert "lanesort" not in sys.modules
    gc.freeze()  # a collection would copy all the pages of the parent
    os.environ.update(environment)
    sys.argv = [script, *arguments]
    runpy.run_path(script, run_name="__main__")


def run_together(script, argument_lists, environment=None):
    """Runs a script once for each list of arguments, all at once. The first failure ends the rest,
    which might wait for it, and its traceback goes to stderr."""
    _CONTEXT.set_forkserver_preload(["torch._dynamo", "torch.distributed.tensor", "pytest"])
    running = [
        _CONTEXT.Process(target=_run, args=(str(script), list(map(str, each)), environment or {}))
        for each in argument_lists
    ]
    try:
        for process in running:
            process.start()
        while running:
            multiprocessing.connection.wait([process.sentinel for process in running])
            codes = [process.exitcode for process in running]
            assert not any(codes), f"{script} ended with {codes}"
            running = [each for each, code in zip(running, codes, strict=True) if code is None]
    finally:
        for process in running:
            if process.is_alive():
                process.kill()


def run(script, *arguments, **environment):
    run_together(script, [arguments], environment)
