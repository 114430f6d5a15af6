"""The peers of the main table."""

from __future__ import annotations

import math

from libraries import Array, Function, Module, Row, in_jax, in_numpy, in_torch, jax, nn, np, torch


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


NUMPY = array_workloads(np)
"""NumPy has no convolution."""

JAX = array_workloads(jax and jax.numpy) | {
    "conv_relu": lambda x, w: jax.nn.relu(jax.lax.conv(x, w, (1, 1), "SAME"))
}

TORCH: dict[str, Function] = SHARED | {
    "gelu_chain": lambda a, b, c: nn.gelu(a * b + c, approximate="tanh"),
    "transpose": lambda a: a.T.contiguous(),
    "softmax": lambda x: x.softmax(-1),
    "layernorm": lambda x, gain, bias: nn.layer_norm(x, gain.shape, gain, bias),
    "linear_gelu": lambda x, w, bias: nn.gelu(torch.addmm(bias, x, w), approximate="tanh"),
    "attention": lambda q, k, v: nn.scaled_dot_product_attention(q, k, v, is_causal=True),
    "conv_relu": lambda x, w: nn.conv2d(x, w, padding=1).relu(),
}

ROWS = {name: Row(in_torch(function)) for name, function in TORCH.items()}
for name, function in JAX.items():
    ROWS[name].peers.append(in_jax(function))
for name, function in NUMPY.items():
    ROWS[name].peers.append(in_numpy(function))
