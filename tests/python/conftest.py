"""Seeds Hypothesis, provides the kinds of array, and skips what this installation cannot run."""

import functools
import gc
import importlib.util
import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("oracle", "frameworks", "torch_calls")

import frameworks  # noqa: E402
from torch_calls import CALLS  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # by default, walking the frameworks' objects takes much of a run

CPU = pytest.param("cpu", marks=pytest.mark.torch)
CUDA = pytest.param("cuda", marks=[pytest.mark.torch, pytest.mark.cuda])


@functools.cache
def has_gpu():
    import torch

    return torch.cuda.is_available()


def pytest_runtest_setup(item):
    if item.get_closest_marker("torch") and not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    if item.get_closest_marker("override") and importlib.import_module("torch").__version__ < "2.9":
        pytest.skip("the override needs PyTorch 2.9")
    if item.get_closest_marker("cuda") and not has_gpu():
        pytest.skip("there is no GPU")
    if item.get_closest_marker("cupy") and not importlib.util.find_spec("cupy"):
        pytest.skip("CuPy is not installed")
    if item.get_closest_marker("download") and os.environ.get("HF_HUB_OFFLINE") == "1":
        pytest.skip("HF_HUB_OFFLINE is set")


@pytest.fixture(scope="session", params=["numpy", CPU, CUDA])
def framework(request):
    return frameworks.NumPy() if request.param == "numpy" else frameworks.Torch(request.param)


@pytest.fixture(
    scope="session", params=["numpy", CPU, CUDA, pytest.param("cupy", marks=pytest.mark.cupy)]
)
def arrays(request):
    """As `framework`, with CuPy too, for tests that use only NumPy's own dtypes."""
    kinds = {"numpy": frameworks.NumPy, "cupy": frameworks.CuPy}
    return kinds[request.param]() if request.param in kinds else frameworks.Torch(request.param)


@pytest.fixture(scope="session", params=[CPU, CUDA])
def device(request):
    return request.param


@pytest.fixture(scope="session")
def torch():
    """A fixture, so that collecting the tests does not need PyTorch."""
    return importlib.import_module("torch")


@pytest.fixture(params=CALLS)
def call(request):
    return CALLS[request.param]


@pytest.fixture
def draw(torch, device):
    """Draws the arguments of a `call`."""

    def draw(*batch, length=8):
        x = torch.randint(-3, 4, (*batch, 3, length), device=device) / 4
        return x.requires_grad_(), torch.randint(1, 6, (*batch, 3), device=device)

    torch.manual_seed(0)
    return draw
