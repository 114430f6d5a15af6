"""Normalisations."""

from collections.abc import Sequence

from ..elements import literal, widened
from ..graph import Node, operator
from ..kernel import Kernel, Value, put


def moments(k: Kernel, x: Value, axes: Sequence[int]) -> tuple[Value, Value]:
    """The mean and the variance."""
    mean = k.reduce("mean", x, axes)
    return mean, k.reduce("mean", k.each(f"({x} - {mean}).powi(2)"), axes)


def inverse_deviation(k: Kernel, n: Node, variance: Value) -> Value:
    return k.each(f"({variance} + {literal(n['epsilon'], variance.elem)}).rsqrt()")


def standardised(k: Kernel, n: Node, x: Value, mean: Value, variance: Value) -> Value:
    return k.each(f"({x} - {mean}) * {inverse_deviation(k, n, variance)}")


def by_channel(k: Kernel, x: Value, scale: Value, bias: Value) -> Value:
    return k.each(f"{x} * {k.along(scale, 1, x.rank)} + {k.along(bias, 1, x.rank)}")


@operator("BatchNormalization")
def batch_norm(k: Kernel, n: Node, x: Value, scale: Value, bias: Value, *running: Value) -> list[Value]:
    if not n["training_mode"]:
        return [
            by_channel(k, standardised(k, n, x, *(k.along(it, 1, x.rank) for it in running)), scale, bias)
        ]
    current, kept = moments(k, x, put(range(x.rank), 1)), literal(n["momentum"], x.elem)
    updated = (
        k.each(f"{old} * {kept} + {k.reshape(new, old.shape)} * (1.0 - {kept})")
        for old, new in zip(running, current)
    )
    return [by_channel(k, standardised(k, n, x, *current), scale, bias), *updated]


@operator("InstanceNormalization", "GroupNormalization")
def group_norm(k: Kernel, n: Node, x: Value, scale: Value, bias: Value) -> Value:
    count = n.get("num_groups", x.shape[1])
    groups = k.reshape(k.cast(x, widened(x.elem)), put(x.shape, 1, count, x.shape[1] // count))
    y = k.reshape(standardised(k, n, groups, *moments(k, groups, range(2, groups.rank))), x.shape)
    return k.cast(by_channel(k, y, k.cast(scale, y.elem), k.cast(bias, y.elem)), x.elem)


@operator("LayerNormalization")
def layer_norm(k: Kernel, n: Node, x: Value, scale: Value, bias: Value | None = None) -> list[Value]:
    mean, variance = moments(k, x, range(x.axis(n["axis"]), x.rank))
    y = k.each(f"{standardised(k, n, x, mean, variance)} * {scale}")
    return [k.each(f"{y} + {bias}") if bias else y, mean, inverse_deviation(k, n, variance)]


@operator("RMSNormalization")
def rms_norm(k: Kernel, n: Node, x: Value, scale: Value) -> Value:
    power = k.reduce("mean", k.each(f"{x} * {x}"), range(x.axis(n["axis"]), x.rank))
    return k.each(f"{x} * {inverse_deviation(k, n, power)} * {scale}")


@operator("MeanVarianceNormalization")
def mean_variance_norm(k: Kernel, n: Node, x: Value) -> Value:
    wide = k.cast(x, widened(x.elem))
    mean, variance = moments(k, wide, n["axes"] or range(x.rank))
    return k.cast(
        k.each(f"({wide} - {mean}) / ({variance}.sqrt() + {literal(n['epsilon'], wide.elem)})"), x.elem
    )


@operator("LpNormalization")
def lp_norm(k: Kernel, n: Node, x: Value) -> Value:
    total = k.reduce("sum", k.each(f"{x}.abs().powi({n['p']})"), [n["axis"]])
    norm = k.each(f"{total}.sqrt()") if n["p"] == 2 else total
    return k.each(f"select({norm} == 0.0, 0.0, {x} / {norm})")


@operator("LRN")
def local_response_norm(k: Kernel, n: Node, x: Value) -> Value:
    size, (alpha, beta, bias) = n["size"], (literal(n[name], x.elem) for name in ("alpha", "beta", "bias"))

    def squares(i: list[str]) -> str:
        return k.over(
            "sum", [size], lambda r: f"{x.get(put(i, 1, f'{i[1]} + {r[0]} - {(size - 1) // 2}'))}.powi(2)"
        )

    return k.each(f"{x} / ({bias} + {alpha} / {size}.0 * {k.tensor(x.shape, x.elem, squares)}).powf({beta})")
