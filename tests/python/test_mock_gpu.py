"""The extension's GPU path, over a CUDA driver that runs nothing and notes each launch's stream.

A process has one driver, so each check runs in a new one, with this file as its program.
"""

import ctypes
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import foreign
import lanesort
import programs
from lanesort import _core

OVERRIDE = [pytest.mark.torch, pytest.mark.override]
FUNCTIONS = Path(__file__).parents[2] / "src/gpu/driver/cuda_functions.def"

# The driver's other functions only succeed. The attributes are numbered as in cuda.h.
DRIVER = """
int launches, failing_launch = -1, driver_version = 99000, load_result;
long last_stream;
int cuDriverGetVersion(int *version) { return *version = driver_version, 0; }
int cuLibraryLoadData(void) { return load_result; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuCtxGetDevice(int *device) { return *device = 0, 0; }
int cuDeviceGetAttribute(int *value, int asked) {
  return *value = asked == 1 ? 1024 : asked == 16 ? 132 : asked == 97 ? 227 << 10 : 1 << 30, 0;
}
int cuLaunchKernelEx(const long *config) {
  return last_stream = config[4], launches++ == failing_launch ? 999 : 0;
}
"""


def as_cuda_capsule(array):
    capsule = array.__dlpack__(max_version=(1, 0))
    foreign.fields_of(capsule).device_kind = 2
    return capsule


class CudaArray(foreign.Array):
    def __dlpack__(self, *, stream=None, max_version=None):
        self.library.ordered.append(stream)
        return as_cuda_capsule(self.hidden)

    def __dlpack_device__(self):
        return 2, 0


class CudaLibrary(foreign.Library):
    def __init__(self, stream):
        super().__init__(np, CudaArray)
        self.stream, self.ordered = stream, []

    def from_dlpack(self, x):
        x.__dlpack__(stream=self.stream)


def runs_on_the_stream_that_the_library_names(driver):
    for named, used in [(None, 1), (-1, 1), (1, 1), (2, 2), (2**40, 2**40)]:
        library = CudaLibrary(named)
        lanesort.sort(library.asarray(np.zeros(100_000, np.int32)))
        assert ctypes.c_long.in_dll(driver, "last_stream").value == used
        # After the library's own request come those for the keys and the output: no workspace.
        assert library.ordered == [named, used, used]


def does_not_try_again_after_a_sort_in_place_broke_off(driver):
    """None from the shortcut would have its caller run the call once more."""
    keys, workspace = np.zeros(100_000, np.int32), np.empty(1 << 22, np.uint8)
    framework = (
        as_cuda_capsule,
        lambda *_: keys.copy(),
        lambda *_: (0, workspace.ctypes.data, None),
    )

    def sort_with_its_second_launch_failing(targets):
        launches = ctypes.c_int.in_dll(driver, "launches").value
        ctypes.c_int.in_dll(driver, "failing_launch").value = launches + 1
        return _core.shortcut(framework, "sort", {"keys": keys}, {}, ("keys_out",), targets)

    assert sort_with_its_second_launch_failing(None) is None
    with pytest.raises(RuntimeError, match="launching a kernel"):
        sort_with_its_second_launch_failing((keys,))


def warns_once_and_keeps_the_order_of_ties(reason, starts_with_quantile):
    """PyTorch has no GPU here, so the override is told that its CPU tensors are on one."""
    import torch

    from lanesort._torch.memory import TensorMemory

    _core.bind_torch(b"no such library")
    TensorMemory.resources = lambda *_: (0, 0, None)
    TensorMemory.describe = lambda _, x, element: (x, element, x.data_ptr(), x.shape, x.stride(), 0)
    x = torch.arange(2049) % 3
    order = x.argsort(stable=True)
    y = torch.randn(20_000, requires_grad=True)
    quantile = y.quantile(0.3)
    with warnings.catch_warnings(record=True, action="always") as seen, lanesort.torch.override():
        if starts_with_quantile:
            assert torch.quantile(y, 0.3) == quantile
        assert torch.equal(x.sort().indices, order)
        assert torch.equal(x.topk(900, largest=False).indices, order[:900])
        assert x.kthvalue(900, keepdim=True).indices.tolist() == [order[899]]
        assert torch.equal(torch.sort(x, out=(x, x.clone())).indices, order)
        assert y.detach().quantile(0.3) == y.nanquantile(0.3) == quantile
        with pytest.raises(RuntimeError, match="out of range"):
            x.topk(2050)
    assert [each.category for each in seen] == [RuntimeWarning]
    assert reason in str(seen[0].message) and seen[0].filename == __file__


def the_override_names_an_old_driver(driver):
    ctypes.c_int.in_dll(driver, "driver_version").value = 11000
    warns_once_and_keeps_the_order_of_ties("driver is too old", starts_with_quantile=False)


def the_override_names_a_card_with_no_code(driver):
    ctypes.c_int.in_dll(driver, "load_result").value = 209
    warns_once_and_keeps_the_order_of_ties("no kernels for the card", starts_with_quantile=True)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    with pytest.raises(RuntimeError) as refusal:
        lanesort.device_name("cuda:999")
    if "CPU only" in str(refusal.value):
        pytest.skip("this is a build for the CPU only")
    names = re.findall(r"^LS_CUDA_FUNCTION\((\w+)\)", FUNCTIONS.read_text(), re.MULTILINE)
    symbols = [name + end for name in names if f"{name}(" not in DRIVER for end in ("", "_v2")]
    source = DRIVER + "".join(f"int {symbol}(void) {{ return 0; }}\n" for symbol in symbols)
    path = tmp_path_factory.mktemp("driver") / "mock.so"
    command = ["cc", "-xc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", path, "-"]
    subprocess.run(command, input=source, text=True, check=True)
    return path


@pytest.mark.parametrize(
    "check",
    [
        runs_on_the_stream_that_the_library_names,
        does_not_try_again_after_a_sort_in_place_broke_off,
        pytest.param(the_override_names_an_old_driver, marks=OVERRIDE),
        pytest.param(the_override_names_a_card_with_no_code, marks=OVERRIDE),
    ],
)
def test_a_gpu_call(driver, check, request):
    if request.node.get_closest_marker("torch"):
        if request.getfixturevalue("torch").cuda.is_available():
            pytest.skip("PyTorch loads the real driver before the mock")
        programs.run(__file__, driver, check.__name__)
    else:
        subprocess.run([sys.executable, __file__, driver, check.__name__], check=True)


if __name__ == "__main__":
    globals()[sys.argv[2]](ctypes.CDLL(sys.argv[1]))  # dlopen then finds it by its soname
