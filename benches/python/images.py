"""The references of the image suite, and its peers.

Whatever is truncated to a subscript is computed in `float32`, in the order that the kernel gives.
"""

from __future__ import annotations

from collections.abc import Sequence

import pipelines
from libraries import Array, Function, Peer, Row, cv2, np, on_numpy
from pipelines import BINOMIAL, in_halide, luma, mix

ONE_LEVEL = 1.01 / 255
"""The tolerance that lets a byte be off by one."""


def correlate(x: Array, taps: Sequence[float], axis: int) -> Array:
    """The sum of the taps times each window that fits along an axis."""
    x = np.moveaxis(x, axis, 0)
    length = len(x) - len(taps) + 1
    return np.moveaxis(sum(tap * x[at : at + length] for at, tap in enumerate(taps)), 0, axis)


def separable(x: Array, down: Sequence[float], across: Sequence[float]) -> Array:
    return correlate(correlate(x, down, 0), across, 1)


def extended(x: Array, by: int) -> Array:
    """A picture with its edges repeated."""
    return np.pad(x, [(by, by)] * 2 + [(0, 0)] * (x.ndim - 2), "edge")


def harris(x: Array) -> Array:
    gray = luma(*x.astype("float64"))
    dy, dx = separable(gray, [-1, 0, 1], [1, 2, 1]) / 12, separable(gray, [1, 2, 1], [-1, 0, 1]) / 12
    xx, yy, xy = (separable(product, [1] * 3, [1] * 3) for product in (dx * dx, dy * dy, dx * dy))
    return xx * yy - xy * xy - 0.04 * (xx + yy) ** 2


def unsharp(x: Array, taps: Array) -> Array:
    gray = luma(*x.astype("float64"))
    return (2 * gray - separable(extended(gray, 3), taps, taps)) / gray * x


def iir_blur(x: Array, a: float) -> Array:
    y = x.astype("float64")
    for axis in (1, 2):
        lines = np.moveaxis(y, axis, 0)
        for ordered in (lines, lines[::-1]):
            for at in range(1, len(ordered)):
                ordered[at] = mix(ordered[at - 1], ordered[at], a)
    return y


def bilateral_grid(x: Array) -> Array:
    x = x.clip(0, 1)
    rows, columns = (8 * ((size - 1) // 8 + 6) for size in x.shape)
    values, (i, j) = extended(x, 28)[8 : 8 + rows, 8 : 8 + columns], np.ogrid[:rows, :columns]
    grids = np.zeros((2, rows // 8, columns // 8, 16))
    for grid, weights in zip(grids, (values, 1), strict=True):
        np.add.at(grid, (i // 8, j // 8, (values / 0.1 + 0.5).astype(int) + 2), weights)
    for axis in (1, 2, 3):
        grids = correlate(grids, BINOMIAL, axis)
    (i, j), level = np.ogrid[: x.shape[0], : x.shape[1]], x / 0.1
    z = level.astype(int)

    def plane(z: Array) -> Array:
        rows = (
            mix(grids[:, at, j // 8, z], grids[:, at, j // 8 + 1, z], j % 8 / 8)
            for at in (i // 8, i // 8 + 1)
        )
        return mix(next(rows), next(rows), i % 8 / 8)

    total, weight = mix(plane(z), plane(z + 1), level - z)
    return total / weight


def local_laplacian(x: Array, alpha: float, beta: float) -> Array:
    def down(f: Array) -> Array:
        return separable(extended(f, 1), [1, 3, 3, 1], [1, 3, 3, 1])[::2, ::2] / 64

    def up(f: Array) -> Array:
        for _ in range(2):
            at = np.arange(2 * len(f))[:, None, None]
            before, after = (
                f[np.maximum(at - 1, 0).ravel() // 2],
                f[np.minimum((at + 1) // 2, len(f) - 1).ravel()],
            )
            f = mix(after, before, (at % 2 * 2 + 1) / 4).swapaxes(0, 1)
        return f

    def blend(gray: Array, stack: Array) -> Array:
        k = (gray * 7).astype(int).clip(0, 6)
        return mix(np.take_along_axis(stack, k, 2), np.take_along_axis(stack, k + 1, 2), gray * 7 - k)

    def collapse(gray: Array, stack: Array, levels_below: int) -> Array:
        if levels_below == 0:
            return blend(gray, stack)
        coarse = down(stack)
        return up(collapse(down(gray), coarse, levels_below - 1)) + blend(gray, stack - up(coarse))

    colour = x.astype("float32") / 65535
    gray, k = luma(*colour)[..., None], np.arange(8)
    v = (gray * 7 * 256).astype(int).clip(0, 1792) / 256 - k
    stack = beta * (gray - k / 7) + k / 7 + alpha * v * np.exp(-v * v / 2)
    ratio = collapse(gray.astype("float64"), stack, 5) / (gray + 0.01)
    return np.floor((ratio[..., 0] * (colour + 0.01)).clip(0, 1) * 65535)


def rgb_ycc(x: Array) -> Array:
    matrix = np.array([[0.299, 0.587, 0.114], [0.5, -0.418688, -0.081312], [-0.168736, -0.331264, 0.5]])
    return np.floor(x @ matrix.T + [0.5, 128.5, 128.5]).clip(0, 255)


def resize(x: Array, height: int, width: int) -> Array:
    for size in (height, width):
        place = np.maximum((np.arange(size) + 0.5) * len(x) / size - 0.5, 0)
        at = place.astype(int)
        x = mix(x[at] * 1.0, x[np.minimum(at + 1, len(x) - 1)], (place - at)[:, None, None]).swapaxes(0, 1)
    return np.floor(x + 0.5)


def gauss(x: Array) -> Array:
    return (separable(extended(x, 2).astype("int32"), BINOMIAL, BINOMIAL) + 128) // 256


def dilate(x: Array) -> Array:
    return np.lib.stride_tricks.sliding_window_view(np.pad(x, 1), (3, 3)).max((2, 3))


def hwc_chw_opencv(x: Array) -> Array:
    """Several times as fast as `cv2.dnn.blobFromImage`. The weighted sum converts and scales in one pass."""
    planes = np.empty((3, *x.shape[:2]), x.dtype)
    cv2.split(x, list(planes))
    rows = planes.reshape(-1, x.shape[1])
    return cv2.addWeighted(rows, 1 / 255, rows, 0, 0, dtype=cv2.CV_32F)


def in_opencv(function: Function, tolerance: float = 0) -> list[Peer]:
    return [on_numpy("opencv", cv2, function, tolerance)]


GAUSS = Row(in_opencv(lambda x: cv2.GaussianBlur(x, (5, 5), 0, borderType=cv2.BORDER_REPLICATE)), gauss)

ROWS = {
    "harris": Row(in_halide(pipelines.harris), harris),
    "unsharp": Row(in_halide(pipelines.unsharp), unsharp),
    "blur_u16": Row(
        in_halide(pipelines.blur_u16), lambda x: correlate(correlate(x, [1] * 3, 1) // 3, [1] * 3, 0) // 3
    ),
    "iir_blur": Row(in_halide(pipelines.iir_blur), iir_blur),
    "bilateral_grid": Row(in_halide(pipelines.bilateral_grid), bilateral_grid),
    "local_laplacian": Row(in_halide(pipelines.local_laplacian), local_laplacian),
    # OpenCV's weights have 15 bits, and the kernel's have 8.
    "rgb_gray": Row(
        in_opencv(lambda x: cv2.cvtColor(x, cv2.COLOR_RGB2GRAY), ONE_LEVEL),
        lambda x: (x @ np.array([77, 150, 29]) + 128) // 256,
    ),
    "rgb_bgr": Row(in_opencv(lambda x: cv2.cvtColor(x, cv2.COLOR_RGB2BGR)), lambda x: x[..., ::-1]),
    "rgb_ycc": Row(in_opencv(lambda x: cv2.cvtColor(x, cv2.COLOR_RGB2YCrCb)), rgb_ycc),
    "hwc_chw": Row(in_opencv(hwc_chw_opencv), lambda x: x.transpose(2, 0, 1) / 255),
    "resize": Row(in_opencv(lambda x, h, w: cv2.resize(x, (w, h), interpolation=cv2.INTER_LINEAR)), resize),
    "half": Row(
        in_opencv(lambda x: cv2.resize(x, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)),
        lambda x: (separable(x.astype("int32"), [1, 1], [1, 1])[::2, ::2] + 2) // 4,
    ),
    "gauss_rgb": GAUSS,
    "gauss_gray": GAUSS,
    "dilate": Row(in_opencv(lambda x: cv2.dilate(x, None)), dilate),
    "lut": Row(in_opencv(lambda x, table: cv2.LUT(x, table)), lambda x, table: table[x]),
    "integral": Row(in_opencv(lambda x: cv2.integral(x)[1:, 1:]), lambda x: x.cumsum(1).cumsum(0)),
}
