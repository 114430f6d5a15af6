"""What the NPBench programs need of JAX, and its own forms of some."""

from __future__ import annotations

from typing import Any

from libraries import Array, Function, jax, load
from npbench_arrays import Arrays, Programs

jnp, lax = jax and jax.numpy, jax and jax.lax


class InJax(Programs):
    xp = jnp

    def convolve(self, x: Array, w: Array) -> Array:
        return lax.conv_general_dilated(x, w, (1, 1), "VALID", dimension_numbers=("NHWC", "HWIO", "NHWC"))

    def scan(self, step: Function, state: Any, rows: Arrays, reverse: bool = False) -> Arrays:
        return lax.scan(lambda state, row: step(state, *row), state, rows, reverse=reverse)[1]

    def histogram(self, at: Array, weights: Array | None, bins: int) -> Array:
        return jnp.zeros(bins).at[at].add(1 if weights is None else weights, mode="promise_in_bounds")

    def orbits(self, re: Array, im: Array, inside: Function, bound: float, limit: int) -> Arrays:
        def step(_: Array, state: Arrays) -> Arrays:
            x, y, steps = state
            moves = inside(x * x + y * y, bound)
            return jnp.where(moves, x * x - y * y + re, x), jnp.where(moves, 2 * x * y + im, y), steps + moves

        zero = jnp.zeros_like(re)
        return lax.fori_loop(0, limit, step, (zero, zero, zero.astype("int32")))

    def crc16(self, data: Array) -> Array:
        def step(at: Array, crc: Array) -> Array:
            crc ^= data[at]
            for _ in range(8):
                crc = (crc >> 1) ^ (crc & 1) * 0x8408
            return crc

        crc = lax.fori_loop(0, len(data), step, jnp.uint32(0xFFFF)) ^ 0xFFFF
        return ((crc << 8) | (crc >> 8)) & 0xFFFF

    def spmv(self, starts: Array, columns: Array, values: Array, x: Array) -> Array:
        parts = values, columns.astype("int32"), starts.astype("int32")
        return load("jax.experimental.sparse").BCSR(parts, shape=(len(starts) - 1, len(x))) @ x
