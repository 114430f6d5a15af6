"""Checks and times PyTorch and JAX on a GPU, with the workloads of benches/peers.py, which is packed beside it.

src/peers.rs describes the requests that it reads and the replies that it writes. Its argument is `cuda` or `cpu`.
"""

from __future__ import annotations

import contextlib
import fcntl
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any

DEVICE = sys.argv[1]
os.environ["JAX_PLATFORMS"] = DEVICE
os.environ["JAX_ENABLE_X64"] = "1"
# Neither library may use TF32 for `f32`, as Morok does not, and JAX must leave memory for the others.
os.environ["JAX_DEFAULT_MATMUL_PRECISION"] = "highest"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

# Whatever the libraries print goes to stderr, away from the replies.
REPLIES = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)
np, torch, jax, peers = map(importlib.import_module, ("numpy", "torch", "jax", "peers"))
torch.backends.cudnn.allow_tf32 = False

TYPES = {"bf16": "bfloat16", "f32": "float32", "f64": "float64"}


def candidate(peer: str, name: str, dtype: str, inputs: list[Any]) -> Any:
    """The peer's form of a workload, with its arguments on the device and in their type."""
    module, prepare = peers.PEERS[peer]
    if module == "jax":
        prepared = prepare(jax, name, inputs)
        prepared.arguments = [x.astype(dtype) for x in prepared.arguments]
    else:
        prepared = prepare(torch, name, inputs)
        prepared.arguments = [x.to(DEVICE, getattr(torch, dtype)) for x in prepared.arguments]
        if DEVICE == "cuda":
            prepared.wait = lambda _: torch.cuda.synchronize()
    return prepared


@contextlib.contextmanager
def turn() -> Iterator[None]:
    """Keeps the other workloads off the GPU, as `turn` in src/bench.rs does."""
    with open(os.environ["MOROK_GPU_CHECK_TURN"], "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def on_host(results: Any) -> Any:
    if isinstance(results, tuple):
        return tuple(map(on_host, results))
    return results.double().cpu().numpy() if torch.is_tensor(results) else np.asarray(results, np.float64)


def main() -> None:
    print(file=REPLIES)
    while request := sys.stdin.buffer.readline().decode():
        name, elem, tolerance, budget, input_count, result_count = request.split()
        inputs = [peers.read_array(np, sys.stdin.buffer, "float32").copy() for _ in range(int(input_count))]
        expected = [peers.read_array(np, sys.stdin.buffer, "float64") for _ in range(int(result_count))]
        for peer in ("torch", "torch.compile", "jax"):
            outcome: float | str = "disagrees with Morok on the CPU"
            try:
                with turn():
                    prepared = candidate(peer, name, TYPES[elem], inputs)
                    results = prepared.function(*prepared.arguments)
                    seconds = peers.best_mean(prepared, float(budget))
                    results = on_host(results)
                if peers.agrees(np, results, expected, float(tolerance)):
                    outcome = seconds
            except Exception as error:  # noqa: BLE001 (one library's failure must not lose the others)
                outcome = "failed: " + " ".join(str(error).split())[:100]
            print(f"{peer}\t{outcome}", file=REPLIES)
        torch.cuda.empty_cache()
        print(file=REPLIES)


if __name__ == "__main__":
    main()
