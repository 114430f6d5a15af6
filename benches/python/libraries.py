"""Loads the libraries that are installed, and makes a peer of a function that is written in one."""

from __future__ import annotations

import ctypes
import importlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Array = Any
"""A tensor of whichever library is being timed."""
Module = Any
Function = Callable[..., Any]

DEVICE = sys.argv[1]


def configure() -> None:
    """Sets up the process. The libraries read these settings when they are imported."""
    # Either of these would stop OpenBLAS from tuning itself to the processor.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.environ["JAX_PLATFORMS"] = DEVICE
    os.environ["JAX_ENABLE_X64"] = "1"
    # On a GPU, JAX may not use TF32 for `f32`, as Morok does not, and must leave memory for the others.
    os.environ["JAX_DEFAULT_MATMUL_PRECISION"] = "highest"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    if sys.platform == "linux" and DEVICE == "cpu":
        # JAX has no setting for its threads: it uses every core that it may run on.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[: int(os.environ.get("OMP_NUM_THREADS", len(cores)))])
        # Freed memory stays mapped, so that no peer is charged for page faults on its results.
        trim_threshold, mmap_max, arena_max = -1, -4, -8
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for option, value in ((mmap_max, 0), (trim_threshold, 2**31 - 1), (arena_max, 1)):
                mallopt(option, value)


def load(name: str) -> Module:
    """The library, or `None` if it is not installed."""
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


configure()
# Whatever the libraries print goes to stderr, away from the replies.
REPLIES = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
np, torch, jax, numba, bottleneck, cv2, hl = map(
    load, ("numpy", "torch", "jax", "numba", "bottleneck", "cv2", "halide")
)
blas, sparse = load("scipy.linalg.blas"), load("scipy.sparse")
if np is None:
    sys.exit(f"{sys.executable} has no NumPy, which every Python peer needs: see benches/requirements.txt")
nn = torch and torch.nn.functional
if cv2 and (threads := os.environ.get("OMP_NUM_THREADS")):
    cv2.setNumThreads(int(threads))
if torch:
    torch.backends.cudnn.allow_tf32 = False


@dataclass
class Input:
    values: Array
    """In `float32`, which holds each of them exactly."""
    type: str

    def numpy(self) -> Array:
        """A copy in its type, or a number if it has no axes. NumPy has no `bfloat16`."""
        array = self.values.astype("float32" if self.type == "bfloat16" else self.type)
        return array if array.shape else array.item()

    def is_size(self) -> bool:
        return self.type == "uint64" and not self.values.shape


@dataclass
class Candidate:
    function: Function
    arguments: list[Array]
    wait: Function = lambda results: results
    """Returns once the results of a call are there."""


@dataclass
class Peer:
    name: str
    library: Module
    prepare: Callable[[list[Input]], Candidate]
    tolerance: float = 0
    """What it is allowed beyond the row's own, if it is defined to round otherwise."""


@dataclass
class Row:
    peers: list[Peer]
    reference: Function | None = None
    """Gives the right results in NumPy, if the benchmark has no plain loops that do."""


def on_numpy(name: str, library: Module, function: Function, tolerance: float = 0) -> Peer:
    """A library that works on NumPy's arrays."""
    return Peer(name, library, lambda inputs: Candidate(function, [x.numpy() for x in inputs]), tolerance)


def in_numpy(function: Function) -> Peer:
    return on_numpy("numpy", np, function)


def in_jax(function: Function) -> Peer:
    """The function, compiled for its shapes and for the values of its `usize` arguments."""

    def argument(x: Input) -> Array:
        return x.numpy() if x.is_size() else jax.numpy.asarray(x.numpy()).astype(x.type)

    def prepare(inputs: list[Input]) -> Candidate:
        compiled = jax.jit(function, static_argnums=[at for at, x in enumerate(inputs) if x.is_size()])
        return Candidate(compiled, [argument(x) for x in inputs], jax.block_until_ready)

    return Peer("jax", jax, prepare)


def in_torch(function: Function, form: str = "") -> list[Peer]:
    """The function as it is, and compiled. `form` tells it from others of the same row."""

    def tensor(x: Input) -> Array:
        # PyTorch takes no unsigned subscripts.
        dtype = torch.int64 if x.type == "uint32" else getattr(torch, x.type)
        return torch.from_numpy(x.numpy()).to(DEVICE, dtype)

    def eager(inputs: list[Input]) -> Candidate:
        candidate = Candidate(function, [tensor(x) for x in inputs])
        if DEVICE == "cuda":
            candidate.wait = lambda _: torch.cuda.synchronize()
        return candidate

    def compiled(inputs: list[Input]) -> Candidate:
        torch.compiler.reset()
        candidate = eager(inputs)
        candidate.function = torch.compile(function, dynamic=False)
        return candidate

    return [Peer(f"torch{form}", torch, eager), Peer(f"torch.compile{form}", torch, compiled)]


def in_numba(function: Function, parallel: bool) -> Peer:
    def prepare(inputs: list[Input]) -> Candidate:
        compiled = numba.njit(function, parallel=parallel, fastmath=True, error_model="numpy")
        return Candidate(compiled, [x.numpy() for x in inputs])

    return Peer("numba, parallel" if parallel else "numba", numba, prepare)


def on_host(results: Any) -> list[Array]:
    """The elements of each result of a call, in `float64` and in row-major order."""
    if isinstance(results, tuple):
        return [array for result in results for array in on_host(result)]
    if torch and torch.is_tensor(results):
        results = results.double().cpu()
    return [np.asarray(results).astype("float64", order="C").ravel()]
