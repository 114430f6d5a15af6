"""Checks and times the Python peers for the benchmark and for gpu-check, which start this script.

Its arguments are `cpu` or `cuda`, then any peers that must be installed and are the only ones to be timed.
harness/src/remote.rs describes the requests that it reads and the replies that it writes.
"""

from __future__ import annotations

import contextlib
import math
import os
import sys
import time
from collections.abc import Iterator

import everyday
import images
import npbench
import workloads
from libraries import REPLIES, Array, Candidate, Input, Peer, np, on_host

ROWS = (
    workloads.ROWS
    | {f"everyday/{name}": row for name, row in everyday.ROWS.items()}
    | {f"images/{name}": row for name, row in images.ROWS.items()}
    | {f"npbench/{name}": row for name, row in npbench.ROWS.items()}
)

TYPES = {"bool": "bool", "bf16": "bfloat16"} | {
    f"{kind[0]}{bits}": f"{kind}{bits}" for kind in ("float", "int", "uint") for bits in (8, 16, 32, 64)
}
"""What the libraries call Rust's types."""


@contextlib.contextmanager
def turn() -> Iterator[None]:
    """Keeps gpu-check's other workloads off the GPU, as `turn` in its bench.rs does."""
    with contextlib.ExitStack() as files:
        if path := os.environ.get("MOROK_GPU_CHECK_TURN"):
            import fcntl

            fcntl.flock(files.enter_context(open(path, "rb")), fcntl.LOCK_EX)
        yield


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


def settle() -> None:
    """Waits for the threads of OpenMP and OpenBLAS, which spin for a while after their work."""
    time.sleep(0.25)


def agrees(got: list[Array], expected: list[Array], tolerance: float) -> bool:
    return [len(x) for x in got] == [len(x) for x in expected] and all(
        np.allclose(x, want, rtol=0, atol=tolerance * np.nanmax(abs(want)), equal_nan=True)
        for x, want in zip(got, expected, strict=True)
    )


def outcome(peer: Peer, inputs: list[Input], expected: list[Array], tolerance: float, budget: float) -> str:
    """The seconds of a call, or why there are none."""
    if peer.library is None:
        return f"not installed for {sys.executable}"
    try:
        with turn():
            candidate = peer.prepare(inputs)
            results = on_host(candidate.function(*candidate.arguments))
        if not agrees(results, expected, tolerance + peer.tolerance):
            return "disagrees with the reference"
        with turn():
            seconds = best_mean(candidate, budget)
    except Exception as error:  # noqa: BLE001 (one library's failure must not lose the others)
        return "failed: " + " ".join(str(error).split())[:100]
    settle()
    return str(seconds)


def read_array(dtype: str) -> Array:
    pipe = sys.stdin.buffer
    shape = [int(size) for size in pipe.readline().split()]
    return np.frombuffer(pipe.read(math.prod(shape) * np.dtype(dtype).itemsize), dtype).reshape(shape)


def reply(line: object = "") -> None:
    REPLIES.write(f"{line}\n".encode())
    REPLIES.flush()


def main() -> None:
    chosen = sys.argv[2:]
    peers = (peer for row in ROWS.values() for peer in row.peers)
    if absent := {peer.name for peer in peers if peer.name in chosen and peer.library is None}:
        sys.exit(f"{sys.executable} has no {', '.join(sorted(absent))}")
    reply()

    while request := sys.stdin.buffer.readline().decode():
        name, types, *timing = request.split()
        row, inputs = ROWS[name], [Input(read_array("float32"), TYPES[type]) for type in types.split(",")]
        if timing:
            tolerance, budget, result_count = timing
            expected = [read_array("float64") for _ in range(int(result_count))]
            for peer in row.peers:
                if peer.name in chosen or not chosen:
                    reply(f"{peer.name}\t{outcome(peer, inputs, expected, float(tolerance), float(budget))}")
        elif row.reference:
            for result in on_host(row.reference(*(x.numpy() for x in inputs))):
                reply(len(result))
                REPLIES.write(result.data)
            settle()
        else:
            sys.exit(f"`{name}` has no reference in NumPy")
        reply()


if __name__ == "__main__":
    main()
