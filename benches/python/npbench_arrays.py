"""The NPBench programs as operations on whole arrays, which NumPy and JAX spell alike."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from typing import Any

from libraries import Array, Function, Module, np
from workloads import softmax

Arrays = tuple[Array, ...]


class Programs(ABC):
    """A library supplies `xp` and four operations, and replaces the programs that it has a better form of."""

    xp: Module

    @abstractmethod
    def convolve(self, x: Array, w: Array) -> Array:
        """Over each window that fits, with the channels last."""

    @abstractmethod
    def scan(self, step: Function, state: Any, rows: Arrays, reverse: bool = False) -> Arrays:
        """Stacks the tuples that `step(state, *row)` gives beside each new state."""

    @abstractmethod
    def histogram(self, at: Array, weights: Array | None, bins: int) -> Array:
        """The sum of the weights, or the count, at each place."""

    @abstractmethod
    def orbits(self, re: Array, im: Array, inside: Function, bound: float, limit: int) -> Arrays:
        """Where each point's orbit is, and after how many steps, once not `inside(|z|², bound)`."""

    def arc_distance(self, t1: Array, p1: Array, t2: Array, p2: Array) -> Array:
        xp = self.xp
        h = xp.sin((t2 - t1) / 2) ** 2 + xp.cos(t1) * xp.cos(t2) * xp.sin((p2 - p1) / 2) ** 2
        return 2 * xp.arctan2(xp.sqrt(h), xp.sqrt(1 - h))

    def atax(self, a: Array, x: Array) -> Array:
        return (a @ x) @ a

    def azimint_hist(self, data: Array, radius: Array, bins: int) -> Array:
        low, high = radius.min(), radius.max()
        at = self.xp.minimum(((radius - low) * (bins / (high - low))).astype("int64"), bins - 1)
        return self.histogram(at, data, bins) / self.histogram(at, None, bins)

    def azimint_naive(self, data: Array, radius: Array, bins: int) -> Array:
        def ring(state: None, low: Array, high: Array) -> tuple[None, Arrays]:
            inside = (low <= radius) & (radius < high)
            return state, (self.xp.sum(data, where=inside) / self.xp.count_nonzero(inside),)

        top = radius.max()
        edges = self.xp.append(top * self.xp.arange(bins) / bins, top)
        return self.scan(ring, None, (edges[:-1], edges[1:]))[0]

    def bicg(self, a: Array, p: Array, r: Array) -> Arrays:
        return r @ a, a @ p

    def compute(self, x: Array, y: Array, a: int, b: int, c: int) -> Array:
        return x.clip(2, 10) * a + y * b + c

    def conv2d_bias(self, x: Array, w: Array, bias: Array) -> Array:
        return self.convolve(x, w) + bias

    def correlation(self, x: Array) -> Array:
        xp, d = self.xp, x - x.mean(0)
        s = xp.sqrt(xp.einsum("ij,ij->j", d, d) / len(x))
        d *= 1 / (len(x) ** 0.5 * xp.where(s <= 0.1, 1, s))
        return self.with_unit_diagonal(d.T @ d)

    def with_unit_diagonal(self, x: Array) -> Array:
        return self.xp.where(self.xp.eye(len(x), dtype=bool), 1, x)

    def covariance(self, x: Array) -> Array:
        d = x - x.mean(0)
        return d.T @ d * (1 / (len(x) - 1))

    covariance2 = covariance

    def deriche(self, alpha: float, x: Array) -> Array:
        e = self.xp.exp(-alpha)
        k = (1 - e) ** 2 / (1 + alpha * e - self.xp.exp(2 * alpha))
        a2, a3, a4, b1, b2 = k * e * (alpha - 1), k * e * (alpha + 1), -k * e * e, 2**-alpha, -e * e

        def forwards(state: Arrays, row: Array) -> tuple[Arrays, Arrays]:
            y, yy, x1 = state
            new = k * row + a2 * x1 + b1 * y + b2 * yy
            return (new, y, row), (new,)

        def backwards(state: Arrays, row: Array, first: Array) -> tuple[Arrays, Arrays]:
            y, yy, x1, x2 = state
            new = a3 * x1 + a4 * x2 + b1 * y + b2 * yy
            return (new, y, row, x1), (first + new,)

        for _ in range(2):
            x = x.T.copy()
            zero = self.xp.zeros(x.shape[1])
            (x,) = self.scan(backwards, (zero,) * 4, (x, *self.scan(forwards, (zero,) * 3, (x,))), True)
        return x

    def doitgen(self, a: Array, c: Array) -> Array:
        return (a.reshape(-1, len(c)) @ c).reshape(a.shape)

    def gemm(self, alpha: float, beta: float, c: Array, a: Array, b: Array) -> Array:
        c *= beta
        c += a @ b * alpha
        return c

    def gemver(self, alpha: float, beta: float, a: Array, *vectors: Array) -> Arrays:
        u1, v1, u2, v2, w, x, y, z = vectors
        a += self.rank_two(u1, v1, u2, v2)
        x += beta * (y @ a) + z
        w += alpha * (a @ x)
        return a, w, x

    def rank_two(self, u1: Array, v1: Array, u2: Array, v2: Array) -> Array:
        return u1[:, None] * v1 + u2[:, None] * v2

    def gesummv(self, alpha: float, beta: float, a: Array, b: Array, x: Array) -> Array:
        return alpha * (a @ x) + beta * (b @ x)

    def go_fast(self, a: Array) -> Array:
        return a + self.xp.tanh(a.diagonal()).sum()

    def hdiff(self, x: Array, _out: Array, coeff: Array) -> Array:
        def limit(r: Array, d: Array) -> Array:
            return r * (r * d <= 0)

        lap = 4 * x[1:-1, 1:-1] - (x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2])
        fx = limit(lap[1:, 1:-1] - lap[:-1, 1:-1], x[2:-1, 2:-2] - x[1:-2, 2:-2])
        fy = limit(lap[1:-1, 1:] - lap[1:-1, :-1], x[2:-2, 2:-1] - x[2:-2, 1:-2])
        return x[2:-2, 2:-2] - coeff * (fx[1:] - fx[:-1] + fy[:, 1:] - fy[:, :-1])

    def k2mm(self, alpha: float, beta: float, a: Array, b: Array, c: Array, d: Array) -> Array:
        return self.gemm(alpha, beta, d, a @ b, c)

    def k3mm(self, a: Array, b: Array, c: Array, d: Array) -> Array:
        return a @ b @ c @ d

    def relu(self, x: Array) -> Array:
        return self.xp.maximum(x, 0)

    def dense(self, x: Array, w1: Array, b1: Array, w2: Array, b2: Array, w3: Array, b3: Array) -> Array:
        return self.relu(self.relu(x @ w1 + b1) @ w2 + b2) @ w3 + b3

    def lenet(self, x: Array, c1: Array, b1: Array, c2: Array, b2: Array, *dense: Array) -> Array:
        for w, bias in (c1, b1), (c2, b2):
            y = self.convolve(x, w)
            y = self.xp.maximum(y[:, ::2], y[:, 1::2])
            x = self.relu(self.xp.maximum(y[:, :, ::2], y[:, :, 1::2]) + bias)
        return self.dense(x.reshape(len(x), -1), *dense)

    def plane(self, x0: float, x1: float, y0: float, y1: float, nx: int, ny: int) -> Arrays:
        xp = self.xp
        return xp.meshgrid(
            x0 + (x1 - x0) / (nx - 1) * xp.arange(nx), y0 + (y1 - y0) / (ny - 1) * xp.arange(ny)
        )

    def mandelbrot1(self, *arguments: Any) -> Arrays:
        x0, x1, y0, y1, horizon, nx, ny, limit = arguments
        re, im = self.plane(x0, x1, y0, y1, nx, ny)
        x, y, steps = self.orbits(re, im, operator.lt, horizon * horizon, limit)
        return x, y, self.xp.where(steps == limit, 0, steps - 1)

    def mandelbrot2(self, *arguments: Any) -> Arrays:
        x0, x1, y0, y1, horizon, nx, ny, limit = arguments
        re, im = self.plane(x0, x1, y0, y1, nx, ny)
        x, y, steps = self.orbits(re, im, operator.le, horizon * horizon, limit)
        escaped = x * x + y * y > horizon * horizon
        return x * escaped, y * escaped, steps * escaped

    def mlp(self, x: Array, *dense: Array) -> Array:
        return self.softmax(self.dense(x, *dense))

    def mvt(self, x1: Array, x2: Array, y1: Array, y2: Array, a: Array) -> Arrays:
        x1 += a @ y1
        x2 += y2 @ a
        return x1, x2

    def resnet(self, x: Array, c1: Array, c2: Array, c3: Array) -> Array:
        xp = self.xp

        def norm(y: Array) -> Array:
            y -= y.mean(0)
            y *= 1 / xp.sqrt(xp.sqrt((y * y).mean(0)) + 1e-5)
            return y

        # The norm of the padding is zero, so it can be added afterwards.
        y = xp.pad(self.relu(norm(xp.tensordot(x, c1[0, 0], 1))), [(0, 0), (1, 1), (1, 1), (0, 0)])
        y = self.relu(norm(self.convolve(y, c2)))
        return self.relu(norm(xp.tensordot(y, c3[0, 0], 1)) + x)

    def scattering_self_energies(self, near: Array, dh: Array, g: Array, d: Array, sigma: Array) -> Array:
        xp = self.xp
        dh, g, d = (x[..., 0] + 1j * x[..., 1] for x in (dh, g, d.sum(0)))
        hg = xp.einsum("keabrt,abits->keabirs", g[:, :, near], dh, optimize=True)
        hd = xp.einsum("abjrs,wabij->wabirs", dh, d, optimize=True)
        terms = xp.einsum("keabirt,wabits->wkears", hg, hd, optimize=True)
        total = xp.zeros_like(terms[0])
        for w, term in enumerate(terms):
            total += xp.concatenate([xp.zeros_like(term[:, :w]), term[:, : term.shape[1] - w]], 1)
        return sigma + xp.stack([total.real, total.imag], -1)

    def softmax(self, x: Array) -> Array:
        return softmax(self.xp, x)

    def lower(self, below: Array, above: Array) -> Array:
        """One matrix on and below the diagonal, and another above it."""
        # JAX 0.10 can hang or overflow its stack if it makes this mask itself.
        return self.xp.where(np.tri(len(below), dtype=bool), below, above)

    def symm(self, alpha: float, beta: float, c: Array, a: Array, b: Array) -> Array:
        return self.gemm(alpha, beta, c, self.lower(a, a.T), b)

    def syr2k(self, alpha: float, beta: float, c: Array, a: Array, b: Array) -> Array:
        half = a @ b.T
        return self.lower((half + half.T) * alpha + beta * c, c)

    def syrk(self, alpha: float, beta: float, c: Array, a: Array) -> Array:
        return self.lower(a @ a.T * alpha + beta * c, c)

    def trmm(self, alpha: float, a: Array, b: Array) -> Array:
        return (self.with_unit_diagonal(self.lower(a, 0)) * alpha).T @ b

    def vadv(self, out: Array, u: Array, w: Array, pos: Array, tens: Array, dtr: float) -> Array:
        def eliminate(state: Arrays, lower: Array, upper: Array, right: Array) -> tuple[Arrays, Arrays]:
            c, d = state
            inverse = 1 / (dtr - lower - upper - c * lower)
            state = upper * inverse, (right - d * lower) * inverse
            return state, state

        def substitute(x: Array, c: Array, d: Array) -> tuple[Array, Arrays]:
            x = d - c * x
            return x, (x,)

        xp, zero = self.xp, self.xp.zeros(u.shape[:2])
        # Each is taken between two levels, and is zero beyond the ends.
        speed = 0.125 * (w[1:, :, 1:] + w[:-1, :, 1:])
        speed, flux = (xp.pad(x, [(0, 0), (0, 0), (1, 1)]) for x in (speed, speed * xp.diff(u)))
        right = dtr * pos + tens + out - flux[..., :-1] - flux[..., 1:]
        speed, right = (xp.moveaxis(x, 2, 0).copy() for x in (speed, right))
        factors = self.scan(eliminate, (zero, zero), (-speed[:-1], speed[1:], right))
        (x,) = self.scan(substitute, zero, factors, True)
        return dtr * (xp.moveaxis(x, 0, 2) - pos)
