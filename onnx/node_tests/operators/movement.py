"""Operators that make, reshape, cut and join tensors."""

import itertools
import math

import numpy as np

from ..elements import ELEMS, from_onnx, literal
from ..graph import Node, operator
from ..kernel import Kernel, Value, put


def axes_of(n: Node, axes: Value | None) -> list[int]:
    """They were an attribute before they became an input."""
    return axes.ints() if axes else n.get("axes", [])


def wrapped(at: str, size: int) -> str:
    return f"({at}).rem_euclid({size})"


def clamped(at: str, size: int) -> str:
    return f"({at}).clamp(0, {size - 1})"


def reflected(at: str, size: int) -> str:
    """Mirrored in the first and last elements."""
    return f"({size - 1} - (({at}).rem_euclid({max(2 * size - 2, 1)}) - {size - 1}).abs())"


@operator("Identity", "OptionalGetElement")
def identity(k: Kernel, n: Node, x: Value) -> Value:
    return x


@operator("OptionalHasElement")
def has_element(k: Kernel, n: Node, x: Value | None = None) -> Value:
    return k.constant(x is not None)


@operator("Constant")
def constant(k: Kernel, n: Node) -> Value:
    ((name, value),) = n.attributes.items()
    return k.constant(np.asarray(value, np.float32 if "float" in name else None))


@operator("ConstantOfShape")
def constant_of_shape(k: Kernel, n: Node, shape: Value) -> Value:
    value = n.get("value", np.zeros(1, np.float32))
    return k.full(shape.ints(), ELEMS[value.dtype], value.item())


@operator("Shape")
def shape_of(k: Kernel, n: Node, x: Value) -> Value:
    return k.constant(np.array(x.shape[n.get("start", 0) : n.get("end")], np.int64))


@operator("Size")
def size_of(k: Kernel, n: Node, x: Value) -> Value:
    return k.constant(x.size)


@operator("Range")
def arange(k: Kernel, n: Node, start: Value, limit: Value, delta: Value) -> Value:
    first, last, step = (float(value.read().item()) for value in (start, limit, delta))
    count = max(math.ceil((last - first) / step), 0)
    start, delta = k.reshape(start, []), k.reshape(delta, [])
    return k.tensor([count], start.elem, lambda i: f"{start} + {i[0]} as {start.elem} * {delta}")


@operator("EyeLike")
def eye(k: Kernel, n: Node, x: Value) -> Value:
    elem = from_onnx(n["dtype"]) if n.get("dtype") else x.elem
    return k.tensor(x.shape, elem, lambda i: f"({i[1]} - {i[0]} == {n['k']}) as {elem}")


@operator("Reshape")
def reshape(k: Kernel, n: Node, x: Value, shape: Value) -> Value:
    sizes = [size if size or n.get("allowzero") else x.shape[axis] for axis, size in enumerate(shape.ints())]
    return k.reshape(x, [x.size // -math.prod(sizes) if size == -1 else size for size in sizes])


@operator("Flatten")
def flatten(k: Kernel, n: Node, x: Value) -> Value:
    return k.reshape(x, [math.prod(x.shape[: n["axis"]]), math.prod(x.shape[n["axis"] :])])


@operator("Squeeze")
def squeeze(k: Kernel, n: Node, x: Value, axes: Value | None = None) -> Value:
    chosen = axes_of(n, axes) or [axis for axis, size in enumerate(x.shape) if size == 1]
    for axis in sorted(map(x.axis, chosen), reverse=True):
        x = k.let(f"{x}.squeeze({axis})", put(x.shape, axis), x.elem)
    return x


@operator("Unsqueeze")
def unsqueeze(k: Kernel, n: Node, x: Value, axes: Value | None = None) -> Value:
    chosen = axes_of(n, axes)
    for axis in sorted(axis % (x.rank + len(chosen)) for axis in chosen):
        x = k.let(f"{x}.unsqueeze({axis})", [*x.shape[:axis], 1, *x.shape[axis:]], x.elem)
    return x


@operator("Transpose")
def transpose(k: Kernel, n: Node, x: Value) -> Value:
    return k.permute(x, n.get("perm", range(x.rank)[::-1]))


@operator("Expand")
def expand(k: Kernel, n: Node, x: Value, shape: Value) -> Value:
    return k.broadcast(x, np.broadcast_shapes(x.shape, shape.ints()))


@operator("Tile")
def tile(k: Kernel, n: Node, x: Value, repeats: Value) -> Value:
    shape = [size * times for size, times in zip(x.shape, repeats.ints())]
    return k.tensor(shape, x.elem, lambda i: x.at([f"{at} % {size}" for at, size in zip(i, x.shape)]))


@operator("Concat")
def concat(k: Kernel, n: Node, *parts: Value) -> Value:
    return k.concat(n["axis"], parts)


@operator("Split")
def split(k: Kernel, n: Node, x: Value, lengths: Value | None = None) -> list[Value]:
    size = x.shape[n["axis"]]
    usual = -(-size // n.outputs)
    parts = lengths.ints() if lengths else [min(usual, size - at * usual) for at in range(n.outputs)]
    starts = itertools.accumulate(parts, initial=0)
    return [k.narrow(x, n["axis"], start, length) for start, length in zip(starts, parts)]


@operator("Slice")
def cut(
    k: Kernel,
    n: Node,
    x: Value,
    starts: Value,
    ends: Value,
    axes: Value | None = None,
    steps: Value | None = None,
) -> Value:
    chosen = axes.ints() if axes else range(starts.size)
    strides = steps.ints() if steps else [1] * starts.size
    for axis, start, end, step in zip(map(x.axis, chosen), starts.ints(), ends.ints(), strides):
        size = x.shape[axis]
        taken = range(size)[start:end:step]
        first = taken.start
        if step < 0:
            x, first = k.flip(x, axis), size - 1 - first
        x = k.narrow(x, axis, first, (len(taken) - 1) * abs(step) + 1) if taken else k.narrow(x, axis, 0, 0)
        if abs(step) > 1:
            x = k.let(f"{x}.step_by({axis}, {abs(step)})", put(x.shape, axis, len(taken)), x.elem)
    return x


@operator("Pad")
def pad(
    k: Kernel, n: Node, x: Value, pads: Value, fill: Value | None = None, axes: Value | None = None
) -> Value:
    chosen, amounts = axes.ints() if axes else range(x.rank), pads.ints()
    given = dict(zip(map(x.axis, chosen), zip(amounts, amounts[len(chosen) :])))
    pairs = [given.get(axis, (0, 0)) for axis in range(x.rank)]
    shape = [before + size + after for size, (before, after) in zip(x.shape, pairs)]
    if n["mode"] == "constant":
        value = str(k.reshape(fill, [])) if fill else literal(0, x.elem)
        if min(amounts) >= 0:
            return k.pad(x, pairs, value)
        return k.tensor(
            shape, x.elem, lambda i: x.get([f"{at} - {pair[0]}" for at, pair in zip(i, pairs)], value)
        )
    for axis, (before, after) in enumerate(pairs):
        if min(before, after) < 0:
            x = k.narrow(x, axis, max(-before, 0), x.shape[axis] + min(before, 0) + min(after, 0))
    inside = {"edge": clamped, "reflect": reflected, "wrap": wrapped}[n["mode"]]

    def element(i: list[str]) -> str:
        return x.at([inside(f"{at} - {max(pair[0], 0)}", size) for at, pair, size in zip(i, pairs, x.shape)])

    return k.tensor(shape, x.elem, element)


@operator("CenterCropPad")
def center_crop_pad(k: Kernel, n: Node, x: Value, shape: Value) -> Value:
    for axis, wanted in zip(map(x.axis, n.get("axes", range(x.rank))), shape.ints()):
        spare = x.shape[axis] - wanted
        if spare >= 0:
            x = k.narrow(x, axis, spare // 2, wanted)
        else:
            pads = put([(0, 0)] * x.rank, axis, (-spare // 2, -spare - -spare // 2))
            x = k.pad(x, pads, literal(0, x.elem))
    return x


@operator("DepthToSpace")
def depth_to_space(k: Kernel, n: Node, x: Value) -> Value:
    (batch, depth, height, width), block = x.shape, n["blocksize"]
    depth //= block * block
    if n["mode"] == "DCR":
        y = k.permute(k.reshape(x, [batch, block, block, depth, height, width]), [0, 3, 4, 1, 5, 2])
    else:
        y = k.permute(k.reshape(x, [batch, depth, block, block, height, width]), [0, 1, 4, 2, 5, 3])
    return k.reshape(y, [batch, depth, height * block, width * block])


@operator("SpaceToDepth")
def space_to_depth(k: Kernel, n: Node, x: Value) -> Value:
    (batch, depth, height, width), block = x.shape, n["blocksize"]
    blocks = k.reshape(x, [batch, depth, height // block, block, width // block, block])
    y = k.permute(blocks, [0, 3, 5, 1, 2, 4] if n.get("mode", "DCR") == "DCR" else [0, 1, 3, 5, 2, 4])
    return k.reshape(y, [batch, depth * block * block, height // block, width // block])
