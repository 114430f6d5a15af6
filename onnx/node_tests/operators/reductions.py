"""Reductions and scans."""

from ..elements import is_half, literal, lowest, widened
from ..graph import Node, operator
from ..kernel import Kernel, Value, put
from .movement import axes_of

# What is done to each term, the reduction, and what is done to its result.
REDUCTIONS = {
    "ReduceL1": ("{}.abs()", "sum", "{}"),
    "ReduceL2": ("{}.powi(2)", "sum", "{}.sqrt()"),
    "ReduceLogSum": ("{}", "sum", "{}.ln()"),
    "ReduceMax": ("{}", "max", "{}"),
    "ReduceMean": ("{}", "mean", "{}"),
    "ReduceMin": ("{}", "min", "{}"),
    "ReduceProd": ("{}", "prod", "{}"),
    "ReduceSum": ("{}", "sum", "{}"),
    "ReduceSumSquare": ("{0} * {0}", "sum", "{}"),
}


def log_sum_exp(k: Kernel, x: Value, axes: list[int]) -> Value:
    most = k.reduce("max", x, axes)
    shift = k.each(f"select({most}.is_finite(), {most}, 0.0)")
    return k.each(f"{k.reduce('sum', k.each(f'({x} - {shift}).exp()'), axes)}.ln() + {shift}")


@operator(*REDUCTIONS, "ReduceLogSumExp")
def reduce(k: Kernel, n: Node, x: Value, axes: Value | None = None) -> Value:
    chosen = [x.axis(axis) for axis in axes_of(n, axes)]
    if not chosen and not n.get("noop_with_empty_axes"):
        chosen = list(range(x.rank))
    if n.op == "ReduceLogSumExp":
        y = log_sum_exp(k, x, chosen)
    else:
        before, form, after = REDUCTIONS[n.op]
        form = {"max": "any", "min": "all"}[form] if x.elem == "bool" else form
        y = k.each(after.format(k.reduce(form, k.each(before.format(x)), chosen)))
    return (
        y
        if n["keepdims"]
        else k.reshape(y, [size for axis, size in enumerate(y.shape) if axis not in chosen])
    )


@operator("ArgMax", "ArgMin")
def position(k: Kernel, n: Node, x: Value) -> Value:
    axis = x.axis(n["axis"])
    if n["select_last_index"]:
        y = k.each(f"{x.shape[axis] - 1} - {k.reduce(n.op.lower(), k.flip(x, axis), [axis])}")
    else:
        y = k.reduce(n.op.lower(), x, [axis])
    return y if n["keepdims"] else k.reshape(y, put(y.shape, axis))


@operator("Hardmax")
def hardmax(k: Kernel, n: Node, x: Value) -> Value:
    axis = x.axis(n["axis"])
    best = k.reduce("argmax", x, [axis])
    return k.tensor(x.shape, x.elem, lambda i: f"({best.at(put(i, axis, 0))} == {i[axis]}) as {x.elem}")


def softmax(k: Kernel, x: Value, axis: int) -> Value:
    if not is_half(x.elem):
        return k.each(f"{x}.softmax({axis})")
    # The specification's formula, each step of which rounds.
    powers = k.rounded(k.each(f"{k.rounded(k.each(f'{x} - {x}.max_keepdim({axis})'))}.exp()"))
    return k.each(f"{powers} / {k.rounded(k.reduce('sum', powers, [axis]))}")


def log_softmax(k: Kernel, x: Value, axis: int) -> Value:
    """Morok's has a small absolute error. ONNX wants a small relative one, even where the result is near zero."""
    shifted = k.each(f"{x} - {x}.max_keepdim({axis})")
    ties = k.reduce("sum", k.each(f"({shifted} == 0.0) as {x.elem}"), [axis])
    others = k.reduce("sum", k.each(f"select({shifted} == 0.0, 0.0, {shifted}.exp())"), [axis])
    return k.each(f"select({shifted} == 0.0, -({ties} - 1.0 + {others}).ln_1p(), {x}.log_softmax({axis}))")


@operator("Softmax", "LogSoftmax")
def shares(k: Kernel, n: Node, x: Value) -> Value:
    return (softmax if n.op == "Softmax" else log_softmax)(k, x, n["axis"])


@operator("CumSum", "CumProd")
def cumulative(k: Kernel, n: Node, x: Value, along: Value) -> Value:
    axis, neutral = x.axis(along.integer()), literal(n.op == "CumProd", x.elem)
    y = k.flip(x, axis) if n["reverse"] else x
    if n["exclusive"]:
        y = k.narrow(k.pad(y, put([(0, 0)] * x.rank, axis, (1, 0)), neutral), axis, 0, x.shape[axis])
    y = k.each(
        f"{y}.cumsum({axis})" if n.op == "CumSum" else f"{y}.scan_axis({axis}, {neutral}, |a, b| a * b)"
    )
    return k.flip(y, axis) if n["reverse"] else y


@operator("LogCumSumExp")
def log_cumulative(k: Kernel, n: Node, x: Value) -> Value:
    wide = k.cast(x, widened(x.elem))
    step = (
        "let most = a.maximum(b); if most.is_finite() { most + (-(a - b).abs()).exp().ln_1p() } else { most }"
    )
    return k.cast(k.each(f"{wide}.scan_axis({n['axis']}, {lowest(wide.elem)}, |a, b| {{ {step} }})"), x.elem)
