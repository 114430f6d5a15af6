"""The image suite's six pipelines in Halide, each with a schedule. Halide lists the fastest axis first."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from libraries import Array, Candidate, Input, Peer, hl, np

Expr = Any
Func = Any

warnings.filterwarnings("ignore", "The floating-point value .* as a float32 by Halide")

BINOMIAL = [1, 4, 6, 4, 1]
LANES = 8
x, y, z, c, xi, yi = (hl and hl.Var(name) for name in ("x", "y", "z", "c", "xi", "yi"))


@dataclass
class Pipeline:
    output: Func
    shape: Sequence[int]
    """In NumPy's order."""
    schedule: Callable[[], object]


def in_halide(define: Callable[..., Pipeline]) -> list[Peer]:
    """The pipeline, compiled for this processor and for the sizes of its inputs."""

    def prepare(inputs: list[Input]) -> Candidate:
        arguments = [argument.numpy() for argument in inputs]
        pipeline = define(*(hl.Buffer(value) if np.ndim(value) else hl.f32(value) for value in arguments))
        for axis, size in zip(pipeline.output.args(), pipeline.shape[::-1], strict=True):
            pipeline.output.bound(axis, 0, size)
        pipeline.schedule()
        compiled = pipeline.output.compile_to_callable([])

        def call(picture: Array, *_: Array) -> Array:
            result = np.empty(pipeline.shape, picture.dtype)
            compiled(result)
            return result

        return Candidate(call, arguments)

    return [Peer("halide", hl, prepare)]


def luma(red: Expr, green: Expr, blue: Expr) -> Expr:
    return 0.299 * red + 0.587 * green + 0.114 * blue


def mix(a: Expr, b: Expr, share: Expr) -> Expr:
    return a + (b - a) * share


def func(axes: Sequence[Expr], value: Expr) -> Func:
    f = hl.Func()
    f[tuple(axes)] = value
    return f


def total(terms: Sequence[Expr]) -> Expr:
    return sum(terms[1:], terms[0])


def in_strips(output: Func, stages: Sequence[Func], lanes: int = LANES) -> None:
    """Each thread takes strips of rows, down which the stages slide."""
    output.split(y, y, yi, 32).parallel(y).vectorize(x, lanes)
    for stage in stages:
        stage.store_at(output, y).compute_at(output, yi).vectorize(x, lanes)


def harris(picture: Func) -> Pipeline:
    g = func([x, y], luma(*(picture[x, y, channel] for channel in range(3))))
    dy = func([x, y], total([tap * (g[x + q, y + 2] - g[x + q, y]) for q, tap in enumerate([1, 2, 1])]) / 12)
    dx = func([x, y], total([tap * (g[x + 2, y + p] - g[x, y + p]) for p, tap in enumerate([1, 2, 1])]) / 12)
    xx, yy, xy = (
        total([a[x + q, y + p] * b[x + q, y + p] for p in range(3) for q in range(3)])
        for a, b in ((dx, dx), (dy, dy), (dx, dy))
    )
    output = func([x, y], xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy))
    return Pipeline(
        output, [picture.height() - 4, picture.width() - 4], lambda: in_strips(output, [g, dx, dy])
    )


def unsharp(picture: Func, taps: Func) -> Pipeline:
    extended = hl.BoundaryConditions.repeat_edge(picture)
    g = func([x, y], luma(*(extended[x, y, channel] for channel in range(3))))
    v = func([x, y], total([taps[p] * g[x, y + p - 3] for p in range(7)]))
    ratio = func([x, y], (2 * g[x, y] - total([taps[q] * v[x + q - 3, y] for q in range(7)])) / g[x, y])
    output = func([x, y, c], ratio[x, y] * picture[x, y, c])
    shape = [3, picture.height(), picture.width()]
    return Pipeline(output, shape, lambda: in_strips(output.reorder(x, c, y), [g, v, ratio]))


def blur_u16(picture: Func) -> Pipeline:
    h = func([x, y], (picture[x, y] + picture[x + 1, y] + picture[x + 2, y]) // 3)
    output = func([x, y], (h[x, y] + h[x, y + 1] + h[x, y + 2]) // 3)
    return Pipeline(
        output, [picture.height() - 2, picture.width() - 2], lambda: in_strips(output, [h], 2 * LANES)
    )


def iir_blur(picture: Func, a: Expr) -> Pipeline:
    output, stages = picture, []
    for length in (picture.height(), picture.width()):
        blurred, step = func([x, y, c], hl.undef(hl.Float(32))), hl.RDom([(1, length - 1)]).x
        back = length - 1 - step
        blurred[x, 0, c] = output[x, 0, c]
        blurred[x, step, c] = (1 - a) * blurred[x, step - 1, c] + a * output[x, step, c]
        blurred[x, back, c] = (1 - a) * blurred[x, back + 1, c] + a * blurred[x, back, c]
        output = func([x, y, c], blurred[y, x, c])
        stages.append((blurred, step, output))

    def schedule() -> None:
        for blurred, step, turned in stages:
            turned.compute_root().split(y, y, z, 4 * LANES).tile(x, z, xi, yi, LANES, LANES)
            turned.vectorize(xi).unroll(yi).parallel(y).parallel(c)
            blurred.compute_at(turned, y).update(0).vectorize(x)
            for update in (1, 2):
                blurred.update(update).reorder(x, step).vectorize(x)
            # A tile is loaded by rows, and transposed in registers.
            blurred.in_(turned).compute_at(turned, x).vectorize(x).unroll(y)

    return Pipeline(output, [3, picture.height(), picture.width()], schedule)


def bilateral_grid(picture: Func) -> Pipeline:
    cell, grid = hl.RDom([(0, 8), (0, 8)]), func([x, y, z, c], 0.0)
    value = hl.clamp(hl.BoundaryConditions.repeat_edge(picture)[8 * x + cell.x - 4, 8 * y + cell.y - 4], 0, 1)
    grid[x, y, hl.i32(hl.strict_float(value / 0.1 + 0.5)), c] += hl.select(c == 0, value, 1.0)
    taps = list(enumerate(BINOMIAL, -2))
    bz = func([x, y, z, c], total([tap * grid[x, y, z + t, c] for t, tap in taps]))
    bx = func([x, y, z, c], total([tap * bz[x + t, y, z, c] for t, tap in taps]))
    by = func([x, y, z, c], total([tap * bx[x, y + t, z, c] for t, tap in taps]))
    level = hl.clamp(picture[x, y], 0, 1) / 0.1

    def plane(z: Expr) -> Expr:
        rows = [
            mix(by[x // 8, at, z, c], by[x // 8 + 1, at, z, c], x % 8 / 8.0) for at in (y // 8, y // 8 + 1)
        ]
        return mix(rows[0], rows[1], y % 8 / 8.0)

    cube = func([x, y, c], mix(plane(hl.i32(level)), plane(hl.i32(level) + 1), level - hl.i32(level)))
    output = func([x, y], cube[x, y, 0] / cube[x, y, 1])

    def schedule() -> None:
        grid.compute_at(bz, y).vectorize(x, LANES).update().reorder(c, cell.x, cell.y, x, y).unroll(c)
        bz.compute_root().reorder(c, z, x, y).parallel(y).vectorize(x, LANES).unroll(c)
        for blurred in (bx, by):
            blurred.compute_root().reorder(c, x, y, z).parallel(z).vectorize(x, LANES).unroll(c)
        output.parallel(y, 8).vectorize(x, LANES)

    return Pipeline(output, [picture.height(), picture.width()], schedule)


def local_laplacian(picture: Func, alpha: Expr, beta: Expr) -> Pipeline:
    def edged(f: Func, level: int) -> Func:
        width, height = picture.width() >> level, picture.height() >> level
        return func([x, y, z], f[hl.clamp(x, 0, width - 1), hl.clamp(y, 0, height - 1), z])

    def pyramid(base: Func) -> tuple[list[Func], list[Func]]:
        """Its levels, and for each below the first the one above it with half the rows."""
        levels, halves, taps = [base], [], list(enumerate([1, 3, 3, 1], -1))
        for level in range(5):
            f = edged(levels[-1], level)
            halves.append(func([x, y, z], total([tap * f[x, 2 * y + t, z] for t, tap in taps])))
            levels.append(func([x, y, z], total([tap * halves[-1][2 * x + t, y, z] for t, tap in taps]) / 64))
        return levels, halves

    def up(coarse: Func, level: int, k: Expr) -> Expr:
        f, u, v = edged(coarse, level), (x % 2 * 2 + 1) / 4.0, (y % 2 * 2 + 1) / 4.0
        rows = [mix(f[(x + 1) // 2, at, k], f[(x - 1) // 2, at, k], u) for at in ((y + 1) // 2, (y - 1) // 2)]
        return mix(rows[0], rows[1], v)

    remap = func([x], alpha * (x / 256.0) * hl.exp(-(x / 256.0) * (x / 256.0) / 2))
    # What becomes a subscript must round as in the kernel.
    gray = func([x, y, z], hl.strict_float(luma(*(hl.f32(picture[x, y, at]) / 65535 for at in range(3)))))
    entry = hl.clamp(hl.i32(gray[x, y, 0] * 1792), 0, 1792)
    stack = func([x, y, z], beta * (gray[x, y, 0] - z / 7.0) + z / 7.0 + remap[entry - 256 * z])
    (grays, _), (stacks, halves) = pyramid(gray), pyramid(stack)
    collapsed: list[Func] = []
    for level in reversed(range(6)):
        place = grays[level][x, y, 0] * 7
        k = hl.clamp(hl.i32(place), 0, 6)
        low, high, below = stacks[level][x, y, k], stacks[level][x, y, k + 1], 0.0
        if collapsed:
            low, high = (
                low - up(stacks[level + 1], level + 1, k),
                high - up(stacks[level + 1], level + 1, k + 1),
            )
            below = up(collapsed[-1], level + 1, 0)
        collapsed.append(func([x, y, z], below + mix(low, high, place - k)))
    colour = collapsed[-1][x, y, 0] * (hl.f32(picture[x, y, c]) / 65535 + 0.01) / (gray[x, y, 0] + 0.01)
    output = func([x, y, c], hl.u16(hl.clamp(colour, 0, 1) * 65535))

    def schedule() -> None:
        remap.compute_root()
        for f in grays + collapsed[:-1]:
            f.compute_root().parallel(y, 8).vectorize(x, LANES)
        for f, half in zip(stacks[1:], halves, strict=True):
            f.compute_root().reorder(x, z, y).parallel(y, 8).vectorize(x, LANES)
            half.compute_at(f, z).vectorize(x, LANES)
        in_strips(output.reorder(x, c, y), collapsed[-1:])

    return Pipeline(output, [3, picture.height(), picture.width()], schedule)
