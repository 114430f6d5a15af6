"""Checks and times the Python peers for the benchmark, which starts this script.

src/remote.rs describes the requests that it reads and the replies that it writes.
"""

from __future__ import annotations

import ctypes
import importlib
import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

Array = Any
"""A tensor of whichever library is being timed."""
Module = Any
Function = Callable[..., Any]


def configure() -> None:
    """Sets up the process. The libraries read these settings when they are imported."""
    # Either of these would stop OpenBLAS from tuning itself to the processor.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.environ["JAX_ENABLE_X64"] = "1"
    os.environ["JAX_DEFAULT_MATMUL_PRECISION"] = "highest"
    if sys.platform == "linux":
        # JAX has no setting for its threads: it uses every core that it may run on.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[: int(os.environ.get("OMP_NUM_THREADS", len(cores)))])
        # Freed memory stays mapped, so that no peer is charged for page faults on its results.
        trim_threshold, mmap_max, arena_max = -1, -4, -8
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for option, value in ((mmap_max, 0), (trim_threshold, 2**31 - 1), (arena_max, 1)):
                mallopt(option, value)


def gelu(xp: Module, x: Array) -> Array:
    return 0.5 * x * (1 + xp.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def softmax(xp: Module, x: Array) -> Array:
    e = xp.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def layernorm(xp: Module, x: Array, gain: Array, bias: Array) -> Array:
    d = x - x.mean(-1, keepdims=True)
    return d / xp.sqrt((d * d).mean(-1, keepdims=True) + 1e-5) * gain + bias


def attention(xp: Module, q: Array, k: Array, v: Array) -> Array:
    tokens, depth = q.shape[-2:]
    scores = q @ k.swapaxes(-1, -2) * (1 / math.sqrt(depth))
    return softmax(xp, xp.where(xp.tril(xp.ones((tokens, tokens), bool)), scores, -math.inf)) @ v


def blur(x: Array) -> Array:
    h = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) / 3
    return (h[:-2] + h[1:-1] + h[2:]) / 3


def nbody(p: Array, mass: Array) -> Array:
    d = p[:, None, :] - p[:, :, None]
    r2 = (d * d).sum(0) + 0.01
    return (d * (mass[None, :] / (r2 * r2**0.5))).sum(-1)


SHARED: dict[str, Function] = {
    "add": lambda a, b: a + b,
    "moments": lambda a: (a.sum(), (a * a).sum()),
    "two_writes": lambda a: (a + 1, a * 2),
    "column_sum": lambda a: a.sum(0),
    "blur": blur,
    "matvec": lambda a, x: a @ x,
    "matmul": lambda a, b: a @ b,
    "matmul_odd": lambda a, b: a @ b,
    "nearest": lambda p, c: ((p[:, None, :] - c[None, :, :]) ** 2).sum(-1).argmin(-1),
    "nbody": nbody,
}
"""The workloads that every library spells alike."""


def array_workloads(xp: Module) -> dict[str, Function]:
    return SHARED | {
        "gelu_chain": lambda a, b, c: gelu(xp, a * b + c),
        "transpose": lambda a: a.T.copy(),
        "softmax": lambda x: softmax(xp, x),
        "layernorm": lambda x, gain, bias: layernorm(xp, x, gain, bias),
        "linear_gelu": lambda x, w, bias: gelu(xp, x @ w + bias),
        "attention": lambda q, k, v: attention(xp, q, k, v),
    }


def torch_workloads(torch: Module) -> dict[str, Function]:
    nn = torch.nn.functional
    return SHARED | {
        "gelu_chain": lambda a, b, c: nn.gelu(a * b + c, approximate="tanh"),
        "transpose": lambda a: a.T.contiguous(),
        "softmax": lambda x: x.softmax(-1),
        "layernorm": lambda x, gain, bias: nn.layer_norm(x, gain.shape, gain, bias),
        "linear_gelu": lambda x, w, bias: nn.gelu(torch.addmm(bias, x, w), approximate="tanh"),
        "attention": lambda q, k, v: nn.scaled_dot_product_attention(q, k, v, is_causal=True),
        "conv_relu": lambda x, w: nn.conv2d(x, w, padding=1).relu(),
    }


def torch_others(torch: Module) -> dict[str, Function]:
    """The ten kernels beyond the main table, which only PyTorch is timed on."""
    nn = torch.nn.functional

    def covariance(x: Array) -> Array:
        d = x.T - x.T.mean(1, keepdim=True)
        return d @ d.T / (d.shape[1] - 1)

    return {
        "rms_norm": lambda x, gain: nn.rms_norm(x, gain.shape, gain, 1e-6),
        "cross_entropy": lambda logits, weights: -(logits.log_softmax(-1) * weights.abs()).sum(-1),
        "swiglu": lambda gate, x: (nn.silu(gate.T) * x).contiguous(),
        "log_sum_exp": lambda x: x.T.logsumexp(1),
        "batch_norm": lambda x: nn.batch_norm(x, None, None, training=True),
        "max_pool": lambda x: nn.max_pool2d(x, 3, 2),
        "depthwise": lambda x, w: nn.conv2d(x[None], w[:, None], padding=1, groups=len(x)),
        "cosine": lambda a, b: a @ b * (a * a).sum(1, keepdim=True).rsqrt() * (b.T * b.T).sum(1).rsqrt(),
        "covariance": covariance,
        "running_mean": lambda x: (x.T.cumsum(1) / torch.arange(1, len(x) + 1)).contiguous(),
    }


@dataclass
class Candidate:
    function: Function
    arguments: list[Array]
    wait: Function = lambda results: results
    """Returns once the results of a call are there."""


def numpy_peer(np: Module, name: str, inputs: list[Array]) -> Candidate | None:
    function = array_workloads(np).get(name)  # NumPy has no convolution.
    return Candidate(function, inputs) if function else None


def jax_peer(jax: Module, name: str, inputs: list[Array]) -> Candidate | None:
    workloads = array_workloads(jax.numpy)
    workloads["conv_relu"] = lambda x, w: jax.nn.relu(jax.lax.conv(x, w, (1, 1), "SAME"))
    if name not in workloads:
        return None
    return Candidate(jax.jit(workloads[name]), [jax.numpy.asarray(x) for x in inputs], jax.block_until_ready)


def torch_peer(torch: Module, name: str, inputs: list[Array]) -> Candidate:
    workloads = torch_workloads(torch) | torch_others(torch)
    return Candidate(workloads[name], [torch.from_numpy(x) for x in inputs])


def torch_compile_peer(torch: Module, name: str, inputs: list[Array]) -> Candidate:
    torch.compiler.reset()
    eager = torch_peer(torch, name, inputs)
    return Candidate(torch.compile(eager.function, dynamic=False), eager.arguments)


PEERS: dict[str, tuple[str, Callable[[Module, str, list[Array]], Candidate | None]]] = {
    "torch": ("torch", torch_peer),
    "torch.compile": ("torch", torch_compile_peer),
    "jax": ("jax", jax_peer),
    "numpy": ("numpy", numpy_peer),
}
"""Each peer's module, and the function that prepares a workload in it."""


def best_mean(candidate: Candidate, budget: float) -> float:
    """The best mean of the seconds that a call takes, over at least three batches of about 20 ms."""
    function, arguments = candidate.function, candidate.arguments

    def mean(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            function(*arguments)
        candidate.wait(function(*arguments))
        return (time.perf_counter() - start) / calls

    mean(1)
    batch = max(1, min(2000, int(0.02 / mean(1))))
    stop = time.perf_counter() + budget
    means: list[float] = []
    while len(means) < 3 or time.perf_counter() < stop:
        means.append(mean(batch))
    return min(means)


def agrees(np: Module, results: Any, expected: list[Array], tolerance: float) -> bool:
    got = [np.asarray(result).ravel() for result in (results if isinstance(results, tuple) else [results])]
    return [len(x) for x in got] == [len(x) for x in expected] and all(
        (abs(x - want) <= tolerance * abs(want).max()).all() for x, want in zip(got, expected, strict=True)
    )


def read_array(np: Module, pipe: IO[bytes], dtype: str) -> Array:
    shape = [int(size) for size in pipe.readline().split()]
    return np.frombuffer(pipe.read(math.prod(shape) * np.dtype(dtype).itemsize), dtype).reshape(shape)


def load(name: str) -> Module | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def main() -> None:
    configure()
    # Whatever the libraries print goes to stderr, away from the replies.
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    modules = {name: load(name) for name in ("numpy", "torch", "jax")}
    np = modules["numpy"]
    if np is None:
        sys.exit(
            f"{sys.executable} has no NumPy, which every Python peer needs: see benches/requirements.txt"
        )
    print(file=replies)

    while request := requests.readline().decode():
        name, tolerance, budget, input_count, result_count = request.split()
        dtype = "float64" if name == "moments" else "float32"
        inputs = [read_array(np, requests, "float32").astype(dtype) for _ in range(int(input_count))]
        expected = [read_array(np, requests, "float64") for _ in range(int(result_count))]
        for peer, (module, prepare) in PEERS.items():
            outcome: float | str
            try:
                if modules[module] is None:
                    outcome = f"not installed for {sys.executable}"
                elif (candidate := prepare(modules[module], name, inputs)) is None:
                    continue
                elif agrees(np, candidate.function(*candidate.arguments), expected, float(tolerance)):
                    outcome = best_mean(candidate, float(budget))
                    time.sleep(0.25)  # OpenMP and OpenBLAS keep their threads spinning for a while.
                else:
                    outcome = "disagrees with plain loops"
            except Exception as error:  # noqa: BLE001 (one library's failure must not lose the others)
                outcome = "failed: " + " ".join(str(error).split())[:100]
            print(f"{peer}\t{outcome}", file=replies)
        print(file=replies)


if __name__ == "__main__":
    main()
