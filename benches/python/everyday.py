"""The references of the everyday suite, and those of its peers that are in Python."""

from __future__ import annotations

import itertools

from idioms import in_f64, windows
from libraries import (
    Array,
    Function,
    Row,
    bottleneck,
    in_numba,
    in_numpy,
    in_torch,
    nn,
    np,
    numba,
    on_numpy,
    torch,
)

TAPS = list(itertools.product(range(3), range(3)))


def einsum(subscripts: str, *operands: Array) -> Array:
    return np.einsum(subscripts, *operands, optimize=True)


def first_layer_gradient(x: Array, d: Array) -> Array:
    return einsum(
        "bijcpq,bijo->pqco", windows(np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)]), (3, 3), (1, 2)), d
    )


def first_layer_gradient_torch(x: Array, d: Array) -> Array:
    x, d = x.permute(0, 3, 1, 2), d.permute(0, 3, 1, 2)
    return torch.nn.grad.conv2d_weight(x, (d.shape[1], x.shape[1], 3, 3), d, padding=1).permute(2, 3, 1, 0)


def input_gradient(d: Array, w: Array) -> Array:
    near = windows(np.pad(d, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))
    return einsum("boijpq,ocpq->bcij", near, w[:, :, ::-1, ::-1])


def over_gaps(x: Array) -> Array:
    present = ~np.isnan(x)
    values, counts = np.where(present, x, 0), present.astype("float32")
    return (values @ values.T) / (counts @ counts.T)


def rolling_mean(x: Array, w: int) -> Array:
    return np.pad(windows(x, w, 1).mean(-1), [(0, 0), (w - 1, 0)], constant_values=np.nan)


def transposed_convolution(d: Array, w: Array) -> Array:
    batch, height, width, _ = d.shape
    padded = np.zeros((batch, 2 * height + 1, 2 * width + 1, w.shape[2]))
    for p, q in TAPS:
        padded[:, p : p + 2 * height : 2, q : q + 2 * width : 2] += d @ w[p, q].T
    return padded[:, 1:, 1:]


def transposed_convolution_torch(d: Array, w: Array) -> Array:
    d, w = d.permute(0, 3, 1, 2), w.permute(3, 2, 0, 1)
    return nn.conv_transpose2d(d, w, stride=2, padding=1, output_padding=1).permute(0, 2, 3, 1)


def dequantised(x: Array, q: Array, d: Array) -> Array:
    return x @ ((np.concatenate([q & 15, q >> 4], 2) - 8.0) * d[..., None]).reshape(len(q), -1).T


def depthwise(x: Array, w: Array) -> Array:
    return einsum(
        "cijpq,cpq->cij", windows(np.pad(x, [(0, 0), (1, 1), (1, 1)]), (3, 3), (1, 2))[:, ::2, ::2], w
    )


def forces(p: Array) -> Array:
    d = p[None] - p[:, None]
    return (d / ((d * d).sum(2, keepdims=True) + 0.01) ** 1.5).sum(1)


def grouped_product(x: Array, s: Array, q: Array, d: Array) -> Array:
    return einsum("tbk,nbk->tn", x * s[..., None], q * d[..., None])


def accumulate(g: Array, at: Array, d: Array) -> Array:
    np.add.at(g, at, d)
    return g


def overlap_add(frames: Array, hop: int) -> Array:
    count, width = frames.shape
    return np.bincount((hop * np.arange(count)[:, None] + np.arange(width)).ravel(), frames.ravel())


def overlap_add_numba(frames: Array, hop: int) -> Array:
    """Each hop of the signal collects the parts of the frames that fall on it."""
    count, width = frames.shape
    signal = np.empty((count - 1) * hop + width, frames.dtype)
    for step in numba.prange((len(signal) + hop - 1) // hop):
        start = np.int64(step) * hop
        part = signal[start : start + hop]
        part[:] = 0
        for t in range(max(0, (start - width) // hop + 1), min(count, start // hop + 1)):
            terms = frames[t, start - t * hop :]
            for k in range(min(len(part), len(terms))):
                part[k] += terms[k]
    return signal


def trailing(a: Array, k: int) -> Array:
    a[k:, k:] += 1
    return a


REFERENCES: dict[str, Function] = {
    "two_products": lambda a, b: a @ b.T + b @ a.T,
    "weight_gradient": lambda x, d: einsum("btk,btn->kn", x, d),
    "chain": lambda a, b, c: a @ b @ c,
    "triangular": lambda a, b: np.tril(a) @ b,
    "symmetric": lambda a: a @ a.T,
    "first_layer_gradient": first_layer_gradient,
    "input_gradient": input_gradient,
    "gathered_product": lambda x, at, c: x[at] @ c,
    "over_gaps": over_gaps,
    "rolling_mean": rolling_mean,
    "transposed_convolution": transposed_convolution,
    "dequantised": dequantised,
    "depthwise": depthwise,
    "decimate": lambda x, h, down: np.convolve(x, h, "same")[::down],
    "clamped": lambda x: windows(np.pad(x, [(0, 0), (3, 3)], "edge"), 7, 1).sum(-1),
    "points": lambda p, m: p @ m,
    "forces": forces,
    "rows": lambda x, at: x[at],
    "rows_f16": lambda x, at: x[at],
    "left_max": lambda x: np.maximum(x, np.pad(x[:, :-1], [(0, 0), (1, 0), (0, 0)])),
    "average": lambda x, y: np.ceil(x / 2 + y / 2),
    "byte_product": lambda a, b: a.astype("int64") @ b.astype("int64"),
    "grouped_product": grouped_product,
    "grouped_product_128": grouped_product,
    "accumulate": accumulate,
    "overlap_add": overlap_add,
    "both_sums": lambda a: (a.sum(0), a.sum(1)),
    "bias": lambda x, b: x + b,
    "bias_100": lambda x, b: x + b,
    "trailing": trailing,
    "down_columns": lambda x: x.cumsum(0),
    "found": lambda x: x.any(),
    "found_early": lambda x: x.any(),
    "squares": lambda x: x * x,
}

PEERS = {
    # NumPy gives the product of a matrix and its own transpose to `syrk`, which computes half.
    **{name: [in_numpy(REFERENCES[name])] for name in ("chain", "symmetric", "over_gaps")},
    "first_layer_gradient": in_torch(first_layer_gradient_torch),
    "input_gradient": in_torch(lambda d, w: nn.conv_transpose2d(d, w, padding=1)),
    "rolling_mean": [on_numpy("bottleneck", bottleneck, lambda x, w: bottleneck.move_mean(x, w, axis=1))],
    "transposed_convolution": in_torch(transposed_convolution_torch),
    "depthwise": in_torch(lambda x, w: nn.conv2d(x[None], w[:, None], stride=2, padding=1, groups=len(x))),
    "rows_f16": in_torch(lambda x, at: x.index_select(0, at)),
    # At this size, `f32` holds every sum exactly.
    "byte_product": in_torch(lambda a, b: torch._int_mm(a, b))
    + in_torch(lambda a, b: (a.float() @ b.float()).int(), ", in `f32`"),
    "accumulate": in_torch(lambda g, at, d: g.index_add_(0, at, d)),
    "overlap_add": [in_numba(overlap_add_numba, parallel) for parallel in (False, True)],
    "squares": in_torch(lambda x: x.pow(2.0)),
}

ROWS = {name: Row(PEERS.get(name, []), in_f64(reference)) for name, reference in REFERENCES.items()}
