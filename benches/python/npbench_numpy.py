"""What the NPBench programs need of NumPy, and its own forms of some."""

from __future__ import annotations

from typing import Any

from idioms import windows
from libraries import Array, Function, np
from npbench_arrays import Arrays, Programs


class InNumpy(Programs):
    xp = np

    def convolve(self, x: Array, w: Array) -> Array:
        return np.tensordot(windows(x, w.shape[:2], (1, 2)), w, ([4, 5, 3], [0, 1, 2]))

    def scan(self, step: Function, state: Any, rows: Arrays, reverse: bool = False) -> Arrays:
        stacks: Arrays = ()
        for at in range(len(rows[0]))[:: -1 if reverse else 1]:
            state, results = step(state, *(x[at] for x in rows))
            stacks = stacks or tuple(np.empty((len(rows[0]), *x.shape)) for x in results)
            for stack, x in zip(stacks, results, strict=True):
                stack[at] = x
        return stacks

    def histogram(self, at: Array, weights: Array | None, bins: int) -> Array:
        return np.bincount(at, weights, bins)

    def orbits(self, re: Array, im: Array, inside: Function, bound: float, limit: int) -> Arrays:
        """Each step is taken only by the points that are still inside."""
        c = (re + 1j * im).ravel()
        z, at = np.zeros_like(c), np.arange(len(c))
        ends, steps = np.empty_like(c), np.full(len(c), limit)
        for step in range(1, limit + 1):
            z *= z
            z += c
            stays = inside(z.real**2 + z.imag**2, bound)
            leaves = np.flatnonzero(~stays)
            ends[at[leaves]], steps[at[leaves]] = z[leaves], step
            z, c, at = z[stays], c[stays], at[stays]
        ends[at] = z
        return tuple(x.reshape(re.shape) for x in (ends.real, ends.imag, steps))

    def with_unit_diagonal(self, x: Array) -> Array:
        np.fill_diagonal(x, 1)
        return x

    def rank_two(self, u1: Array, v1: Array, u2: Array, v2: Array) -> Array:
        return np.stack([u1, u2], 1) @ np.stack([v1, v2])

    def crc16(self, data: Array) -> int:
        crc = 0xFFFF
        for byte in data.tobytes():
            crc ^= byte
            for _ in range(8):
                crc = (crc >> 1) ^ 0x8408 if crc & 1 else crc >> 1
        return int.from_bytes((crc ^ 0xFFFF).to_bytes(2, "little"), "big")

    def softmax(self, x: Array) -> Array:
        e = x - x.max(-1, keepdims=True)
        np.exp(e, out=e)
        e *= 1 / e.sum(-1, keepdims=True)
        return e

    def spmv(self, starts: Array, columns: Array, values: Array, x: Array) -> Array:
        # `reduceat` has no empty sums.
        y, filled = np.zeros(len(starts) - 1), starts[:-1] < starts[1:]
        y[filled] = np.add.reduceat(x.take(columns) * values, starts[:-1][filled])
        return y
