"""Convolutions and pools."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..elements import literal, lowest
from ..graph import Node, operator
from ..kernel import Kernel, Value, ravel, unravel


@dataclass
class Slide:
    """How a window moves along one axis."""

    rounds_up: bool
    size: int
    taps: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def span(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    @property
    def stops(self) -> int:
        room = self.before + self.size + self.after - self.span
        if not self.rounds_up:
            return room // self.stride + 1
        # No window starts beyond the last element.
        return min(-(-room // self.stride), (self.before + self.size - 1) // self.stride) + 1

    def pad_to(self, total: int, more_after: bool) -> None:
        self.before = total // 2 if more_after else total - total // 2
        self.after = total - self.before


class Window:
    """How a window moves over the axes after the batch and the channel."""

    def __init__(self, n: Node, sizes: Sequence[int], taps: Sequence[int]) -> None:
        ones, pads = [1] * len(sizes), n.get("pads", [0, 0] * len(sizes))
        columns = sizes, taps, n.get("strides", ones), n.get("dilations", ones), pads, pads[len(sizes) :]
        self.slides = [Slide(bool(n.get("ceil_mode")), *row) for row in zip(*columns)]
        self.taps = list(taps)
        if n.get("auto_pad", "").startswith("SAME"):
            for it in self.slides:
                it.pad_to(
                    max((it.size - 1) // it.stride * it.stride + it.span - it.size, 0),
                    n["auto_pad"] == "SAME_UPPER",
                )

    @property
    def stops(self) -> list[int]:
        return [slide.stops for slide in self.slides]

    def places(self, stops: Sequence[str], taps: Sequence[str]) -> list[str]:
        moves = zip(self.slides, stops, taps, strict=True)
        return [f"({stop} * {it.stride} + {tap} * {it.dilation} - {it.before})" for it, stop, tap in moves]


def with_bias(k: Kernel, y: Value, bias: Value | None) -> Value:
    return k.each(f"{y} + {k.along(bias, 1, y.rank)}") if bias else y


@operator("Conv")
def conv(k: Kernel, n: Node, x: Value, w: Value, bias: Value | None = None) -> Value:
    window = Window(n, x.shape[2:], w.shape[2:])

    def term(i: list[str], r: list[str]) -> str:
        channel = f"{i[1]} / {w.shape[0] // n['group']} * {w.shape[1]} + {r[0]}" if n["group"] > 1 else r[0]
        return f"{x.get([i[0], channel, *window.places(i[2:], r[1:])])} * {w.at([i[1], *r])}"

    shape = [x.shape[0], w.shape[0], *window.stops]
    return with_bias(
        k, k.tensor(shape, x.elem, lambda i: k.over("sum", w.shape[1:], lambda r: term(i, r))), bias
    )


@operator("ConvTranspose")
def conv_transpose(k: Kernel, n: Node, x: Value, w: Value, bias: Value | None = None) -> Value:
    window, sizes = Window(n, x.shape[2:], w.shape[2:]), []
    for axis, it in enumerate(window.slides):
        whole = it.stride * (it.size - 1) + it.span + n.get("output_padding", [0] * x.rank)[axis]
        if n.get("output_shape") or n["auto_pad"].startswith("SAME"):
            wanted = n["output_shape"][axis] if n.get("output_shape") else it.size * it.stride
            it.pad_to(whole - wanted, n["auto_pad"] == "SAME_UPPER")
        sizes.append(whole - it.before - it.after)
    inputs, outputs = x.shape[1] // n["group"], w.shape[1]

    def term(i: list[str], r: list[str]) -> str:
        channel = f"{i[1]} / {outputs} * {inputs} + {r[0]}"
        moves = [
            (f"({at} + {it.before} - {tap} * {it.dilation})", it)
            for at, tap, it in zip(i[2:], r[1:], window.slides)
        ]
        is_hit = " && ".join(f"{moved} % {it.stride} == 0" for moved, it in moves)
        element = x.get([i[0], channel, *(f"{moved} / {it.stride}" for moved, it in moves)])
        return (
            f"if {is_hit} {{ {element} * {w.at([channel, f'{i[1]} % {outputs}', *r[1:]])} }} else {{ 0.0 }}"
        )

    shape, extents = [x.shape[0], outputs * n["group"], *sizes], [inputs, *window.taps]
    return with_bias(k, k.tensor(shape, x.elem, lambda i: k.over("sum", extents, lambda r: term(i, r))), bias)


@operator("CausalConvWithState")
def causal_conv(
    k: Kernel, n: Node, x: Value, w: Value, bias: Value | None = None, past: Value | None = None
) -> list[Value]:
    dilation = n.get("dilation", 1)
    kept = (w.shape[2] - 1) * dilation
    whole = k.concat(2, [past or k.full([*x.shape[:2], kept], x.elem, 0), x])

    def term(i: list[str], tap: str) -> str:
        return f"{w.at([i[1], 0, tap])} * {whole.at([*i[:2], f'{i[2]} + {tap} * {dilation}'])}"

    y = with_bias(
        k, k.tensor(x.shape, x.elem, lambda i: k.over("sum", w.shape[2:], lambda r: term(i, r[0]))), bias
    )
    return [y if n["activation"] == "none" else k.each(f"{y}.silu()"), k.narrow(whole, 2, x.shape[2], kept)]


@operator("Col2Im")
def columns_to_image(k: Kernel, n: Node, x: Value, image: Value, block: Value) -> Value:
    window = Window(n, image.ints(), block.ints())
    channels = x.shape[1] // math.prod(window.taps)
    padded = [it.before + it.size + it.after for it in window.slides]

    def term(i: list[str]) -> tuple[list[str], str]:
        places = window.places(unravel(i[2], window.stops), unravel(i[1], window.taps))
        moved = (f"{at} + {it.before}" for at, it in zip(places, window.slides))
        return [i[0], f"{i[1]} / {math.prod(window.taps)}", *moved], x.at(i)

    y = k.scatter_add([x.shape[0], channels, *padded], x.elem, x.shape, term)
    for axis, it in enumerate(window.slides, 2):
        y = k.narrow(y, axis, it.before, it.size)
    return y


def pool(k: Kernel, form: str, x: Value, window: Window, outside: str | None = None) -> Value:
    def element(i: list[str]) -> str:
        return k.over(form, window.taps, lambda r: x.get([*i[:2], *window.places(i[2:], r)], outside))

    return k.tensor([*x.shape[:2], *window.stops], x.elem, element)


@operator("MaxPool")
def max_pool(k: Kernel, n: Node, x: Value) -> list[Value]:
    window, sizes = Window(n, x.shape[2:], n["kernel_shape"]), x.shape[2:]
    y = pool(k, "max", x, window, lowest(x.elem))

    def position(i: list[str]) -> str:
        def places(tap: str) -> list[str]:
            return window.places(i[2:], unravel(tap, window.taps))

        best = k.over(
            "argmax", [math.prod(window.taps)], lambda r: x.get([*i[:2], *places(r[0])], lowest(x.elem))
        )
        step = -1 if n["storage_order"] else 1
        return f"{{ let best = {best}; {ravel([*i[:2], *places('best')[::step]], x.shape[:2] + sizes[::step])} }}"

    return [y, k.tensor(y.shape, "i64", position)]


@operator("AveragePool")
def average_pool(k: Kernel, n: Node, x: Value) -> Value:
    window = Window(n, x.shape[2:], n["kernel_shape"])
    if n["count_include_pad"]:
        return pool(k, "mean", x, window)
    counts = pool(k, "sum", k.full([1, 1, *x.shape[2:]], x.elem, 1), window)
    return k.each(f"{pool(k, 'sum', x, window)} / {counts}")


@operator("LpPool", "GlobalLpPool")
def norm_pool(k: Kernel, n: Node, x: Value) -> Value:
    window = Window(n, x.shape[2:], n.get("kernel_shape", x.shape[2:]))
    total = pool(k, "sum", k.each(f"{x}.abs().powi({n['p']})"), window)
    return k.each(f"{total}.powf({literal(n['p'], x.elem)}.recip())")


@operator("GlobalAveragePool", "GlobalMaxPool")
def global_pool(k: Kernel, n: Node, x: Value) -> Value:
    return k.reduce("max" if "Max" in n.op else "mean", x, range(2, x.rank))


@operator("MaxUnpool")
def max_unpool(k: Kernel, n: Node, x: Value, positions: Value, wanted: Value | None = None) -> Value:
    slides = Window(n, x.shape[2:], n["kernel_shape"]).slides
    sizes = [(it.size - 1) * it.stride + it.span - it.before - it.after for it in slides]
    shape = wanted.ints() if wanted else [*x.shape[:2], *sizes]
    flat = k.scatter_add([math.prod(shape)], x.elem, x.shape, lambda i: ([positions.at(i)], x.at(i)))
    return k.reshape(flat, shape)
